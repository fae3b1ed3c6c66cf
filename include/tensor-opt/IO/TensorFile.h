// Tensors in files, whose extension decides the format. A stream such as
// `/dev/stdout` is `.npy`. Errors name the file.

#ifndef TENSOR_OPT_IO_TENSORFILE_H
#define TENSOR_OPT_IO_TENSORFILE_H

#include "tensor-opt/IO/Image.h"
#include "tensor-opt/Reference/Tensor.h"

#include <string>

namespace mlir::tx {

bool isImageFile(llvm::StringRef path);

llvm::Expected<Tensor> readTensorFile(llvm::StringRef path,
                                      const ImageTarget &target = {});

/// Finds what would fail `writeTensorFiles` whatever the tensors are, so that
/// a caller can say so before it computes them.
llvm::Error checkOutputPaths(llvm::ArrayRef<std::string> paths);

/// Writes each tensor to its path. No path is touched until all are written in
/// full.
llvm::Error writeTensorFiles(llvm::ArrayRef<std::string> paths,
                             llvm::ArrayRef<Tensor> tensors);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_TENSORFILE_H
