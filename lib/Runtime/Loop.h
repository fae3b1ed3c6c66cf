// How the items of one parallel loop are shared among threads.

#ifndef TENSOR_OPT_LIB_RUNTIME_LOOP_H
#define TENSOR_OPT_LIB_RUNTIME_LOOP_H

#include "tensor-opt-c/Runtime.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace mlir::tx::runtime {

/// Two lines, since CPUs fetch them in pairs.
inline constexpr size_t kUnsharedAlignment = 128;

/// The part of a loop that is meant for one thread, and that no one has begun.
class alignas(kUnsharedAlignment) Share {
public:
  struct alignas(8) Range {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  void assign(Range range) { left.store(range, std::memory_order_relaxed); }

  /// A quarter of what is left, so that all threads finish close together.
  Range take(bool fromEnd) {
    Range all = left.load(std::memory_order_relaxed);
    while (all.begin != all.end) {
      uint32_t size = (all.end - all.begin + 3) / 4;
      uint32_t cut = fromEnd ? all.end - size : all.begin + size;
      Range head{all.begin, cut}, tail{cut, all.end};
      if (left.compare_exchange_weak(all, fromEnd ? head : tail,
                                     std::memory_order_relaxed))
        return fromEnd ? tail : head;
    }
    return all;
  }

private:
  std::atomic<Range> left;
};

/// A thread gets the same contiguous share of every loop, so what it wrote in
/// the last kernel or call is in its own cache. Once done, it takes from the
/// ends of the other shares.
class Loop {
public:
  /// Shares are counted in grains, of which each gets at most this many.
  static constexpr int64_t kMaxGrainsPerShare = 32;

  Loop(TxTask task, void *closure, int64_t count, int64_t grains,
       std::span<Share> shares)
      : task(task), closure(closure), grainSize(count / grains),
        longGrains(count % grains), shares(shares) {
    auto getStart = [&](size_t k) -> uint32_t {
      return grains * k / shares.size();
    };
    for (size_t k = 0; k < shares.size(); ++k)
      shares[k].assign({getStart(k), getStart(k + 1)});
  }

  size_t getThreadCount() const { return shares.size(); }

  /// Returns when every item has been begun by some thread.
  void work(size_t worker) const {
    for (size_t step = 0; step < shares.size(); ++step) {
      Share &share = shares[(worker + step) % shares.size()];
      for (Share::Range range = share.take(step != 0); range.begin != range.end;
           range = share.take(step != 0))
        task(closure, getFirstItem(range.begin), getFirstItem(range.end),
             static_cast<int64_t>(worker));
    }
  }

private:
  int64_t getFirstItem(int64_t grain) const {
    return grain * grainSize + std::min(grain, longGrains);
  }

  TxTask task;
  void *closure;
  int64_t grainSize;
  /// The first grains, which have one item more.
  int64_t longGrains;
  std::span<Share> shares;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_LOOP_H
