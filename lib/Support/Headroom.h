// Whether the process is about to run out of memory. MLIR and LLVM survive the
// refusal of one large block, but not a heap that is full.

#ifndef TENSOR_OPT_LIB_SUPPORT_HEADROOM_H
#define TENSOR_OPT_LIB_SUPPORT_HEADROOM_H

#include "llvm/Support/Error.h"

#include <cstddef>
#include <sys/mman.h>

namespace mlir::tx {

/// Whether the system would grant `bytes` more. Touches no page, and is safe in
/// a signal handler.
inline bool hasHeadroom(size_t bytes) {
  void *probe = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (probe == MAP_FAILED)
    return false;
  munmap(probe, bytes);
  return true;
}

/// Enough to import or to lower one op, and to unwind after an error.
inline constexpr size_t kMarginMegabytes = 32;

/// Fails unless the margin is spare, and `more` bytes.
inline llvm::Error checkMemoryMargin(size_t more = 0) {
  size_t megabytes = kMarginMegabytes + (more >> 20);
  if (hasHeadroom(megabytes << 20))
    return llvm::Error::success();
  return llvm::createStringError(
      "out of memory: the compiler needs %zu MB to spare", megabytes);
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_HEADROOM_H
