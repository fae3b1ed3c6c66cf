// What the schedules assume of a CPU's caches.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_CACHES_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_CACHES_H

#include <cstdint>

namespace mlir::tx {

inline constexpr int64_t kCacheLineBytes = 64;
/// A prefetch this far ahead covers the latency of memory.
inline constexpr int64_t kBytesAhead = 4096;
/// A smaller buffer is likely to be in the second cache already.
inline constexpr int64_t kCachedBytes = 256 << 10;

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_CACHES_H
