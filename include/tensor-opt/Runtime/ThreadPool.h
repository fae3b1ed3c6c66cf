// The threads behind `TxContext::parallelFor`.

#ifndef TENSOR_OPT_RUNTIME_THREADPOOL_H
#define TENSOR_OPT_RUNTIME_THREADPOOL_H

#include "tensor-opt-c/Runtime.h"

#include <cstdint>
#include <memory>

namespace mlir::tx::runtime {

/// Starts its threads with the first loop that needs them, and again in the
/// child of a fork. Idle threads spin for a moment, then sleep.
class ThreadPool {
public:
  /// Waking a thread costs about as much as this many scalar operations.
  static constexpr int64_t kMinParallelCost = 100'000;

  /// `threadCount` includes the caller; 0 takes every CPU that the process may
  /// use.
  explicit ThreadPool(unsigned threadCount);
  ~ThreadPool();

  unsigned getThreadCount() const { return threadCount; }

  /// See `TxContext::parallelFor`. The caller is worker 0. It works alone if
  /// the loop is small, or if the threads are busy with another caller's loop.
  void parallelFor(TxTask task, void *closure, int64_t count, int64_t cost);

private:
  class Crew;

  /// The threads of this process, for the caller alone; null if they are busy.
  Crew *reserveCrew();
  void abandonInheritedCrew();

  unsigned threadCount;
  std::unique_ptr<Crew> crew;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_RUNTIME_THREADPOOL_H
