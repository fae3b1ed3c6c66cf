// A pool of our own: OpenMP aborts beside PyTorch's copy of it, and the other
// ready pools hang after a fork.

#include "ThreadPool.h"

#include "Fork.h"
#include "Loop.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <pthread.h>
#include <sched.h>
#include <span>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace mlir::tx::runtime {

using Clock = std::chrono::steady_clock;

/// Bridges the gap between a model's loops, yet soon leaves the CPUs to others.
static constexpr std::chrono::microseconds kSpinTime(200);

/// The start of a spin, which makes no system call.
static constexpr std::chrono::microseconds kBusyTime(20);

/// Taking a grain costs about a hundredth of this many scalar operations.
static constexpr int64_t kMinGrainCost = 25'000;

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
  Clock::time_point start = Clock::now();
  uint32_t value;
  while ((value = word.load()) == old) {
    Clock::duration waited = Clock::now() - start;
    if (waited > kSpinTime)
      word.wait(old);
    else if (waited > kBusyTime)
      // The awaited thread may need this very CPU.
      std::this_thread::yield();
  }
  return value;
}

namespace {
/// The thread that started a loop.
struct Caller {
  pthread_t thread = pthread_self();
#ifdef __linux__
  int cpu = sched_getcpu();
#endif
};

/// Keeps a thread off the caller's CPU. A scheduler that saves idle CPUs wakes
/// it there and leaves it there, and the two then take turns.
class Placement {
public:
  void avoid([[maybe_unused]] const Caller &caller,
             [[maybe_unused]] pthread_t thread) {
#ifdef __linux__
    cpu_set_t cpus;
    if (std::exchange(avoidedCpu, caller.cpu) == caller.cpu ||
        pthread_getaffinity_np(caller.thread, sizeof(cpus), &cpus) != 0)
      return;
    CPU_CLR(caller.cpu, &cpus);
    // Fails if the caller has no other CPU; the thread then keeps its own.
    pthread_setaffinity_np(thread, sizeof(cpus), &cpus);
#endif
  }

private:
  [[maybe_unused]] int avoidedCpu = -1;
};
} // namespace

/// The threads besides the caller. They join a loop if they wake in time; the
/// caller waits only for those that did.
class ThreadPool::Crew {
public:
  explicit Crew(unsigned threadCount)
      : workers(threadCount), shares(threadCount) {
    // If the system refuses a thread, the others do its share.
    for (; size < threadCount; ++size) {
      Worker &worker = workers[size];
      worker.crew = this;
      if (pthread_create(&worker.thread, nullptr, &Crew::serve, &worker) != 0)
        break;
    }
  }

  ~Crew() {
    stopping = true;
    std::span<Worker> started = std::span(workers).subspan(1, size - 1);
    for (Worker &worker : started)
      worker.wake();
    for (Worker &worker : started)
      pthread_join(worker.thread, nullptr);
  }

  /// The threads of an inherited crew exist only in the parent process.
  bool isInherited() const { return forkDepth != getForkDepth(); }

  bool tryReserve() { return !reserved.exchange(true); }

  /// One for each of `threads`, or for as many as there are.
  std::span<Share> getShares(size_t threads) {
    return std::span(shares).first(std::min(threads, size));
  }

  /// Runs `loop` to its end, and ends the reservation.
  void run(const Loop &loop) {
    Job job{loop, {}};
    current = &job;
    work(job, 0);
    current = nullptr;
    for (uint32_t left = joined; left != 0;)
      left = awaitChange(joined, left);
    reserved = false;
  }

private:
  struct Job {
    Loop loop;
    Caller caller;
  };

  struct alignas(kUnsharedAlignment) Worker {
    void wake() {
      ++wakeCount;
      wakeCount.notify_one();
    }

    Crew *crew = nullptr;
    pthread_t thread = {};
    Placement placement;
    std::atomic<uint32_t> wakeCount = 0;
  };

  /// Each thread wakes two more, since one would take long to wake them all.
  void work(const Job &job, size_t index) {
    for (size_t next : {2 * index + 1, 2 * index + 2}) {
      if (next >= job.loop.getThreadCount())
        break;
      workers[next].placement.avoid(job.caller, workers[next].thread);
      workers[next].wake();
    }
    job.loop.work(index);
  }

  static void *serve(void *self) {
    Worker &worker = *static_cast<Worker *>(self);
    Crew &crew = *worker.crew;
    size_t index = &worker - crew.workers.data();
    for (uint32_t seen = 0;;) {
      seen = awaitChange(worker.wakeCount, seen);
      if (crew.stopping)
        return nullptr;
      // Joining before looking keeps the job alive while this thread has it.
      ++crew.joined;
      // It may have been woken for an earlier and larger one.
      if (const Job *job = crew.current;
          job && index < job->loop.getThreadCount())
        crew.work(*job, index);
      if (--crew.joined == 0)
        crew.joined.notify_one();
    }
  }

  const uint64_t forkDepth = getForkDepth();
  /// The first stands for the caller.
  std::vector<Worker> workers;
  std::vector<Share> shares;
  size_t size = 1;
  std::atomic<bool> stopping = false;
  alignas(kUnsharedAlignment) std::atomic<const Job *> current = nullptr;
  std::atomic<uint32_t> joined = 0;
  std::atomic<bool> reserved = false;
};

ThreadPool::ThreadPool(unsigned threadCount)
    : threadCount(threadCount ? threadCount : countUsableCpus()) {}

ThreadPool::ThreadPool(const TxHost &host)
    : threadCount(host.threads ? host.threads : countUsableCpus()), host(host) {
}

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
  try {
    if (!crew)
      crew = std::make_unique<Crew>(threadCount);
  } catch (const std::bad_alloc &) {
    return nullptr;
  }
  return crew->tryReserve() ? crew.get() : nullptr;
}

void ThreadPool::parallelFor(TxTask task, void *closure, int64_t count,
                             int64_t cost) {
  if (count <= 0)
    return;
  if (host.parallelFor)
    return host.parallelFor(host.userData, task, closure, count, cost);
  // How many parts of `partCost` the items make; `count * cost` may overflow.
  auto countParts = [&](int64_t partCost, int64_t limit) {
    int64_t items = (partCost - 1) / std::max<int64_t>(1, cost) + 1;
    return std::min(count / items, limit);
  };
  if (countParts(kMinShareCost, threadCount) < 2)
    return task(closure, 0, count, 0);

  // In a run of loops the threads are awake, or will be for the next.
  bool followsLoop = Clock::now() - lastLoopEnd.load() < kSpinTime;
  int64_t threads =
      countParts(followsLoop ? kMinShareCost : kMinWakeCost, threadCount);
  if (Crew *helpers = threads > 1 ? reserveCrew() : nullptr) {
    int64_t grains =
        countParts(kMinGrainCost, threads * Loop::kMaxGrainsPerShare);
    helpers->run({task, closure, count, grains, helpers->getShares(threads)});
  } else {
    task(closure, 0, count, 0);
  }
  lastLoopEnd = Clock::now();
}

} // namespace mlir::tx::runtime
