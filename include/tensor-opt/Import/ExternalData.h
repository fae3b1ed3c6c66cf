// The files beside an ONNX model that hold its tensors.

#ifndef TENSOR_OPT_IMPORT_EXTERNALDATA_H
#define TENSOR_OPT_IMPORT_EXTERNALDATA_H

#include "llvm/Support/MemoryBuffer.h"

#include <map>
#include <memory>
#include <string>

namespace mlir::tx {

/// The contents of each file, by the model's name for it. Null if it is unread.
using ExternalFiles =
    std::map<std::string, std::shared_ptr<const llvm::MemoryBuffer>>;

/// Copies every file that `model` names. A fault is left to the import, which
/// may never come upon it.
ExternalFiles readExternalFiles(llvm::MemoryBufferRef model);

} // namespace mlir::tx

#endif // TENSOR_OPT_IMPORT_EXTERNALDATA_H
