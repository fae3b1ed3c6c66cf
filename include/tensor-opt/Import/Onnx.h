// Turns an ONNX model into `tx` ops.

#ifndef TENSOR_OPT_IMPORT_ONNX_H
#define TENSOR_OPT_IMPORT_ONNX_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Import/ExternalData.h"
#include "tensor-opt/Import/Options.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::tx {

/// Imports a serialized `ModelProto` as the function `@main`, or emits one
/// error and returns null. The buffer's identifier is the model's path, beside
/// which external data is looked for unless it is among `files`. Loads the
/// dialects that it needs.
OwningOpRef<ModuleOp> importOnnx(llvm::MemoryBufferRef model,
                                 MLIRContext *context,
                                 const ImportOptions &options = {},
                                 const ExternalFiles &files = {});

} // namespace mlir::tx

#endif // TENSOR_OPT_IMPORT_ONNX_H
