// The thread pool covers every item once, whoever calls it and from where.

#include "Runtime/ThreadPool.h"

#include "gtest/gtest.h"
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <latch>
#include <limits>
#include <sched.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace mlir::tx::runtime;

static constexpr int64_t kCostly = ThreadPool::kMinWakeCost;

template <typename Body>
static void parallelFor(ThreadPool &pool, int64_t count, int64_t cost,
                        Body body) {
  TxTask task = [](void *closure, int64_t begin, int64_t end, int64_t worker) {
    (*static_cast<Body *>(closure))(begin, end, worker);
  };
  pool.parallelFor(task, &body, count, cost);
}

static bool coversEachItemOnce(ThreadPool &pool, int64_t count, int64_t cost) {
  std::vector<int> visits(count);
  parallelFor(pool, count, cost, [&](int64_t begin, int64_t end, int64_t) {
    for (int64_t i = begin; i < end; ++i)
      ++visits.at(i);
  });
  return visits == std::vector<int>(count, 1);
}

/// Holds each thread in its task until all have one, so it returns only if the
/// pool has them all. Gives how often each worker number was seen.
static std::vector<int> meetAllWorkers(ThreadPool &pool) {
  std::vector<int> seen(pool.getThreadCount());
  std::latch all(pool.getThreadCount());
  parallelFor(pool, pool.getThreadCount(), kCostly,
              [&](int64_t, int64_t, int64_t worker) {
                ++seen.at(worker);
                all.arrive_and_wait();
              });
  return seen;
}

TEST(ThreadPool, CoversEachItemOnce) {
  for (unsigned threads : {1, 2, 5, 64}) {
    ThreadPool pool(threads);
    for (int64_t count : {0, 1, 2, 7, 1000, 100'003})
      for (int64_t cost : {int64_t(0), int64_t(1), int64_t(300), kCostly,
                           std::numeric_limits<int64_t>::max()})
        EXPECT_TRUE(coversEachItemOnce(pool, count, cost))
            << threads << " threads, " << count << " items of cost " << cost;
  }
}

TEST(ThreadPool, GivesEachThreadItsOwnWorkerNumber) {
  ThreadPool pool(4);
  for (int round = 0; round < 20; ++round)
    EXPECT_EQ(meetAllWorkers(pool), std::vector<int>(4, 1));
}

TEST(ThreadPool, RunsSmallLoopsAsOneChunkOnTheCaller) {
  ThreadPool pool(4);
  std::vector<std::thread::id> runners;
  parallelFor(pool, 1000, 10, [&](int64_t, int64_t, int64_t) {
    runners.push_back(std::this_thread::get_id());
  });
  EXPECT_EQ(runners, std::vector{std::this_thread::get_id()});
}

TEST(ThreadPool, SplitsLargeLoopsIntoSeveralChunksPerThread) {
  ThreadPool pool(2);
  std::atomic<int> chunks = 0;
  parallelFor(pool, 1'000'000, 100,
              [&](int64_t, int64_t, int64_t) { ++chunks; });
  EXPECT_GE(chunks, 8);
  EXPECT_LE(chunks, 32);
}

TEST(ThreadPool, UsesNoMoreThreadsThanALoopPaysFor) {
  ThreadPool pool(16);
  for (int round = 0; round < 50; ++round) {
    EXPECT_TRUE(coversEachItemOnce(pool, 16, kCostly));
    parallelFor(pool, 300, ThreadPool::kMinShareCost / 100,
                [](int64_t, int64_t, int64_t worker) { EXPECT_LT(worker, 3); });
  }
}

TEST(ThreadPool, StartsEachThreadOnItsOwnShare) {
  ThreadPool pool(4);
  std::vector<int64_t> starts(4, -1);
  std::latch all(4);
  parallelFor(pool, 1280, kCostly, [&](int64_t begin, int64_t, int64_t worker) {
    if (starts.at(worker) >= 0)
      return;
    starts[worker] = begin;
    all.arrive_and_wait();
  });
  EXPECT_EQ(starts, (std::vector<int64_t>{0, 320, 640, 960}));
}

TEST(ThreadPool, TakesOverTheShareOfAThreadThatIsHeldUp) {
  ThreadPool pool(2);
  std::latch visits(1000);
  std::atomic<int64_t> byCaller = 0;
  parallelFor(pool, 1000, kCostly,
              [&](int64_t begin, int64_t end, int64_t worker) {
                visits.count_down(end - begin);
                if (worker == 0)
                  byCaller += end - begin;
                else
                  visits.wait();
              });
  EXPECT_GT(byCaller, 800);
}

TEST(ThreadPool, KeepsItsThreadsOffTheCallersCpu) {
  cpu_set_t callers, workers;
  ASSERT_EQ(sched_getaffinity(0, sizeof(callers), &callers), 0);
  ThreadPool pool(2);
  std::latch both(2);
  parallelFor(pool, 2, kCostly, [&](int64_t, int64_t, int64_t worker) {
    if (worker == 1)
      sched_getaffinity(0, sizeof(workers), &workers);
    both.arrive_and_wait();
  });
  EXPECT_EQ(CPU_COUNT(&workers), std::max(1, CPU_COUNT(&callers) - 1));
  CPU_OR(&workers, &workers, &callers);
  EXPECT_TRUE(CPU_EQUAL(&workers, &callers));
}

TEST(ThreadPool, ServesConcurrentCallers) {
  ThreadPool pool(3);
  std::vector<std::jthread> callers(4);
  for (std::jthread &caller : callers)
    caller = std::jthread([&] {
      for (int round = 0; round < 500; ++round)
        EXPECT_TRUE(coversEachItemOnce(pool, 100, kCostly));
    });
}

TEST(ThreadPool, HasAllItsThreadsInAChildForkedDuringALoop) {
  auto pool = std::make_unique<ThreadPool>(3);
  std::latch started(3), forked(1);
  std::jthread caller([&] {
    parallelFor(*pool, 3, kCostly, [&](int64_t, int64_t, int64_t) {
      started.count_down();
      forked.wait();
    });
  });
  started.wait();
  pid_t child = fork();
  if (child == 0) {
    bool works = meetAllWorkers(*pool) == std::vector<int>(3, 1);
    pool.reset();
    std::_Exit(works ? 0 : 1);
  }
  forked.count_down();
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(ThreadPool, CanBeDestroyedUnusedInAForkedChild) {
  auto pool = std::make_unique<ThreadPool>(3);
  meetAllWorkers(*pool);
  pid_t child = fork();
  if (child == 0) {
    pool.reset();
    std::_Exit(0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}
