// The threads behind `TxContext::parallelFor`.

#ifndef TENSOR_OPT_LIB_RUNTIME_THREADPOOL_H
#define TENSOR_OPT_LIB_RUNTIME_THREADPOOL_H

#include "tensor-opt-c/Library.h"
#include "tensor-opt-c/Runtime.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

namespace mlir::tx::runtime {

/// Starts its threads with the first loop that needs them, and again in the
/// child of a fork. Idle threads spin for a moment, then sleep.
class ThreadPool {
public:
  /// The scalar operations for which it pays to call on one more thread: if it
  /// is spinning, and if it is asleep.
  static constexpr int64_t kMinShareCost = 100'000;
  static constexpr int64_t kMinWakeCost = 500'000;

  /// `threadCount` includes the caller; 0 takes every CPU that the process may
  /// use.
  explicit ThreadPool(unsigned threadCount);
  /// If `host` has a `parallelFor`, passes each loop on to that.
  explicit ThreadPool(const TxHost &host);
  ~ThreadPool();

  unsigned getThreadCount() const { return threadCount; }

  /// See `TxContext::parallelFor`. The caller is worker 0. A loop gets as
  /// many threads as its cost pays for, and none besides the caller if they are
  /// busy with another caller's loop.
  void parallelFor(TxTask task, void *closure, int64_t count, int64_t cost);

private:
  class Crew;

  /// The threads of this process, for the caller alone; null if they are busy,
  /// or there is no memory for them.
  Crew *reserveCrew();
  void abandonInheritedCrew();

  unsigned threadCount;
  TxHost host = {};
  std::unique_ptr<Crew> crew;
  /// Of the last loop that was large enough for spinning threads.
  std::atomic<std::chrono::steady_clock::time_point> lastLoopEnd;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_THREADPOOL_H
