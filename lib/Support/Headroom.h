// Whether the process is about to run out of memory.

#ifndef TENSOR_OPT_LIB_SUPPORT_HEADROOM_H
#define TENSOR_OPT_LIB_SUPPORT_HEADROOM_H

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

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_HEADROOM_H
