// Errors that name their file.

#ifndef TENSOR_OPT_LIB_SUPPORT_ATPATH_H
#define TENSOR_OPT_LIB_SUPPORT_ATPATH_H

#include "llvm/Support/Error.h"

namespace mlir::tx {

inline llvm::Error atPath(llvm::StringRef path, llvm::Error error) {
  return llvm::createStringError(path + ": " + toString(std::move(error)));
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_ATPATH_H
