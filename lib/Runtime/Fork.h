// What keeps the runtime usable in the child of a fork.

#ifndef TENSOR_OPT_LIB_RUNTIME_FORK_H
#define TENSOR_OPT_LIB_RUNTIME_FORK_H

#include <cstdint>
#include <mutex>

namespace mlir::tx::runtime {

/// The one lock of all pools' bookkeeping. `fork` waits for it, so a child
/// never inherits it locked, nor a pool that is half updated.
[[nodiscard]] std::unique_lock<std::mutex> lockPools();

/// Differs between a process and each of its descendants. Needs the lock.
uint64_t getForkDepth();

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_FORK_H
