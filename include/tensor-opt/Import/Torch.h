// Turns a graph of ATen ops into `tx` ops.

#ifndef TENSOR_OPT_IMPORT_TORCH_H
#define TENSOR_OPT_IMPORT_TORCH_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Import/Options.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::tx {

/// Imports a graph, in the JSON form that the Python package writes, as the
/// function `@main`, or emits one error and returns null. The graph refers to
/// `constants` by position. Loads the dialects that it needs.
OwningOpRef<ModuleOp> importTorch(llvm::MemoryBufferRef graph,
                                  ArrayRef<Tensor> constants,
                                  MLIRContext *context,
                                  const ImportOptions &options = {});

/// The ops that `importTorch` converts, sorted, under names such as `aten.add`
/// that stand for all overloads.
SmallVector<StringRef> getTorchOps();

} // namespace mlir::tx

#endif // TENSOR_OPT_IMPORT_TORCH_H
