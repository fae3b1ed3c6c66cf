// A pool of our own: OpenMP aborts beside PyTorch's copy of it, and the other
// ready pools hang after a fork.

#include "tensor-opt/Runtime/ThreadPool.h"

#include "Fork.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <pthread.h>
#include <sched.h>
#include <thread>
#include <tuple>
#include <vector>

namespace mlir::tx::runtime {

/// Bridges the gap between a model's loops, yet soon leaves the CPUs to others.
static constexpr std::chrono::microseconds kSpinTime(200);

/// The smallest chunk is this fraction of a thread's share of the loop.
static constexpr int64_t kMaxChunksPerThread = 16;

static unsigned countUsableCpus() {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
    return CPU_COUNT(&cpus);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// Returns the value of `word` once it is not `old`.
static uint32_t awaitChange(const std::atomic<uint32_t> &word, uint32_t old) {
  auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  uint32_t value;
  while ((value = word.load()) == old) {
    // Yielding, not pausing: the awaited thread may need this very CPU.
    if (std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    else
      word.wait(old);
  }
  return value;
}

namespace {
/// A loop in progress. Its chunks shrink as it nears its end: the large ones
/// keep rows in cache, and the small ones let all threads finish together.
struct Loop {
  void work(int64_t worker) {
    int64_t begin = next.load(std::memory_order_relaxed);
    while (begin < count) {
      int64_t left = count - begin;
      int64_t size = std::min(left, std::max(minChunk, left / (2 * threads)));
      if (!next.compare_exchange_weak(begin, begin + size,
                                      std::memory_order_relaxed))
        continue;
      task(closure, begin, begin + size, worker);
      begin = next.load(std::memory_order_relaxed);
    }
  }

  TxTask task;
  void *closure;
  int64_t count;
  int64_t threads;
  int64_t minChunk;
  std::atomic<int64_t> next = 0;
};
} // namespace

/// The threads besides the caller. They join a loop if they wake in time; the
/// caller waits only for those that did.
class ThreadPool::Crew {
public:
  explicit Crew(unsigned size) {
    // If the system refuses a thread, the others do its share.
    pthread_t thread;
    while (threads.size() < size &&
           pthread_create(&thread, nullptr, &Crew::serve, this) == 0)
      threads.push_back(thread);
  }

  ~Crew() {
    stopping = true;
    wakeAll();
    for (pthread_t thread : threads)
      pthread_join(thread, nullptr);
  }

  /// The threads of an inherited crew exist only in the parent process.
  bool isInherited() const { return forkDepth != getForkDepth(); }

  bool tryReserve() { return !reserved.exchange(true); }

  /// Runs `loop` to its end, and ends the reservation.
  void run(Loop &loop) {
    current = &loop;
    wakeAll();
    loop.work(0);
    current = nullptr;
    for (uint32_t left = joined; left != 0;)
      left = awaitChange(joined, left);
    reserved = false;
  }

private:
  static void *serve(void *self) {
    Crew &crew = *static_cast<Crew *>(self);
    int64_t worker = ++crew.lastWorker;
    for (uint32_t seen = 0;;) {
      seen = awaitChange(crew.epoch, seen);
      if (crew.stopping)
        return nullptr;
      // Joining before looking keeps the loop alive while this thread has it.
      ++crew.joined;
      if (Loop *loop = crew.current)
        loop->work(worker);
      if (--crew.joined == 0)
        crew.joined.notify_one();
    }
  }

  void wakeAll() {
    ++epoch;
    epoch.notify_all();
  }

  const uint64_t forkDepth = getForkDepth();
  std::vector<pthread_t> threads;
  std::atomic<Loop *> current = nullptr;
  std::atomic<uint32_t> epoch = 0;
  std::atomic<uint32_t> joined = 0;
  std::atomic<int64_t> lastWorker = 0;
  std::atomic<bool> reserved = false;
  std::atomic<bool> stopping = false;
};

ThreadPool::ThreadPool(unsigned threadCount)
    : threadCount(threadCount ? threadCount : countUsableCpus()) {}

ThreadPool::~ThreadPool() {
  auto lock = lockPools();
  abandonInheritedCrew();
}

void ThreadPool::abandonInheritedCrew() {
  // Destroying it would wait for threads that are not there.
  if (crew && crew->isInherited())
    std::ignore = crew.release();
}

ThreadPool::Crew *ThreadPool::reserveCrew() {
  auto lock = lockPools();
  abandonInheritedCrew();
  if (!crew)
    crew = std::make_unique<Crew>(threadCount - 1);
  return crew->tryReserve() ? crew.get() : nullptr;
}

void ThreadPool::parallelFor(TxTask task, void *closure, int64_t count,
                             int64_t cost) {
  if (count <= 0)
    return;
  // A quotient, since `count * cost` may overflow.
  int64_t maxInlineCount =
      std::max<int64_t>(1, kMinParallelCost / std::max<int64_t>(1, cost));
  Crew *helpers =
      threadCount > 1 && count > maxInlineCount ? reserveCrew() : nullptr;
  if (!helpers) {
    task(closure, 0, count, 0);
    return;
  }
  int64_t minChunk = std::max({int64_t(1), maxInlineCount / 4,
                               count / (threadCount * kMaxChunksPerThread)});
  Loop loop{task, closure, count, threadCount, minChunk};
  helpers->run(loop);
}

} // namespace mlir::tx::runtime
