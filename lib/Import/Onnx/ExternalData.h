// Finds the bytes of a tensor that is stored outside its model.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_EXTERNALDATA_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_EXTERNALDATA_H

#include "Proto.h"

#include "tensor-opt/Import/ExternalData.h"

namespace mlir::tx::onnx {

/// Makes the `rawData` of each external tensor its whole file, if that is among
/// `files`, and otherwise clears it.
void attachExternalFiles(ModelProto &model, const ExternalFiles &files);

/// From the attached file, or else from the folder of `modelPath`, and then
/// `buffer` keeps the bytes alive. Without a length they end after `numBytes`.
llvm::Expected<StringRef>
readExternal(const TensorProto &proto, StringRef modelPath, uint64_t numBytes,
             std::unique_ptr<llvm::MemoryBuffer> &buffer);

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_EXTERNALDATA_H
