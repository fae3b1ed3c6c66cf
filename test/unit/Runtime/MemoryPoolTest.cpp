// The memory pool aligns, reuses and stays within its limits.

#include "Runtime/MemoryPool.h"

#include "gtest/gtest.h"
#include <cstring>
#include <limits>

using namespace mlir::tx::runtime;

TEST(MemoryPool, GivesAlignedWritableBlocks) {
  MemoryPool pool;
  for (size_t bytes : {0, 1, 64, 65, 4097, (2 << 20) - 1, 5'000'000}) {
    MemoryPool::Block block = pool.allocate(bytes);
    ASSERT_NE(block.data, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data) % 64, 0U);
    EXPECT_GE(block.capacity, bytes);
    std::memset(block.data, 1, block.capacity);
    pool.release(block);
  }
}

TEST(MemoryPool, ReusesTheBestFit) {
  MemoryPool pool;
  MemoryPool::Block tight = pool.allocate(1024), loose = pool.allocate(1536);
  pool.release(tight);
  pool.release(loose);
  MemoryPool::Block first = pool.allocate(1000), second = pool.allocate(1000);
  EXPECT_EQ(first.data, tight.data);
  EXPECT_EQ(second.data, loose.data);
  EXPECT_EQ(pool.getIdleBytes(), 0U);
  pool.release(first);
  pool.release(second);
}

TEST(MemoryPool, DoesNotSpendALargeBlockOnASmallRequest) {
  MemoryPool pool;
  pool.release(pool.allocate(1 << 20));
  MemoryPool::Block small = pool.allocate(64);
  EXPECT_EQ(pool.getIdleBytes(), 1U << 20);
  pool.release(small);
}

TEST(MemoryPool, GivesUpLargeBlocksThatRequestsOutgrow) {
  MemoryPool pool;
  for (size_t megabytes = 2; megabytes <= 40; megabytes += 2)
    pool.release(pool.allocate(megabytes << 20));
  EXPECT_EQ(pool.getIdleBytes(), 40U << 20);
}

TEST(MemoryPool, KeepsLargeBlocksThatAreNeededTogether) {
  MemoryPool pool;
  for (int call = 0; call < 3; ++call) {
    MemoryPool::Block small = pool.allocate(4 << 20);
    pool.release(pool.allocate(6 << 20));
    pool.release(small);
    EXPECT_EQ(pool.getIdleBytes(), 10U << 20);
  }
}

TEST(MemoryPool, EvictsTheOldestBeyondItsLimit) {
  MemoryPool pool(4096);
  for (size_t bytes : {1024, 1536, 2048})
    pool.release(pool.allocate(bytes));
  EXPECT_EQ(pool.getIdleBytes(), 1536U + 2048U);
  pool.release(pool.allocate(8192));
  EXPECT_EQ(pool.getIdleBytes(), 1536U + 2048U);
}

TEST(MemoryPool, KeepsABoundedNumberOfBlocks) {
  MemoryPool pool;
  std::vector<MemoryPool::Block> blocks(2 * MemoryPool::kMaxIdleBlocks);
  for (MemoryPool::Block &block : blocks)
    block = pool.allocate(64);
  for (MemoryPool::Block block : blocks)
    pool.release(block);
  EXPECT_EQ(pool.getIdleBytes(), 64 * MemoryPool::kMaxIdleBlocks);
}

TEST(MemoryPool, RefusesHugeRequests) {
  MemoryPool pool;
  for (uint64_t bytes : {uint64_t(1) << 46, uint64_t(1) << 63,
                         std::numeric_limits<uint64_t>::max()})
    EXPECT_EQ(pool.allocate(bytes).data, nullptr);
}
