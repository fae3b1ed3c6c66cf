// Turns a frozen TensorFlow graph into `tx` ops.

#ifndef TENSOR_OPT_IMPORT_TENSORFLOW_H
#define TENSOR_OPT_IMPORT_TENSORFLOW_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Import/Options.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::tx {

/// Imports a serialized `GraphDef` as the function `@main`, or emits one error
/// and returns null. Its arguments are the placeholders in file order, and its
/// results are `options.outputs`. Loads the dialects that it needs.
OwningOpRef<ModuleOp> importGraphDef(llvm::MemoryBufferRef graph,
                                     MLIRContext *context,
                                     const ImportOptions &options = {});

} // namespace mlir::tx

#endif // TENSOR_OPT_IMPORT_TENSORFLOW_H
