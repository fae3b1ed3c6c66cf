// A copy of bytes that is never null.

#ifndef TENSOR_OPT_LIB_SUPPORT_COPYTOBUFFER_H
#define TENSOR_OPT_LIB_SUPPORT_COPYTOBUFFER_H

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tx {

/// Runs out of memory as a container does, unlike `getMemBufferCopy`.
inline std::unique_ptr<llvm::MemoryBuffer>
copyToBuffer(llvm::StringRef bytes, llvm::StringRef name = "") {
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(bytes, name);
  if (!buffer)
    llvm::report_bad_alloc_error("cannot copy a buffer");
  return buffer;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_COPYTOBUFFER_H
