// A bounded cache of blocks in front of the system's allocator.

#include "MemoryPool.h"

#include "Fork.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <sys/mman.h>
#include <unistd.h>

namespace mlir::tx::runtime {

static constexpr size_t kHugePageSize = size_t(2) << 20;

/// An overcommitting system grants more than this, and later kills the process
/// that writes to it.
static uint64_t getPhysicalMemory() {
  // A forked child might inherit the guard of an initializer locked.
  static constinit std::atomic<uint64_t> bytes = 0;
  if (bytes == 0)
    bytes =
        static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

static size_t getAlignment(size_t bytes) {
  return bytes >= kHugePageSize ? kHugePageSize : MemoryPool::kAlignment;
}

static MemoryPool::Block allocateFresh(size_t capacity) {
  size_t alignment = getAlignment(capacity);
  void *data = nullptr;
  if (posix_memalign(&data, alignment, capacity) != 0)
    return {};
#ifdef MADV_HUGEPAGE
  // Only advice, so a refusal does not matter.
  if (alignment == kHugePageSize)
    madvise(data, capacity, MADV_HUGEPAGE);
#endif
  return {data, capacity};
}

MemoryPool::MemoryPool(size_t maxIdleBytes) : maxIdleBytes(maxIdleBytes) {
  idle.reserve(kMaxIdleBlocks);
}

MemoryPool::MemoryPool(const TxHost &host) : MemoryPool() { this->host = host; }

MemoryPool::~MemoryPool() { freeIdle(); }

MemoryPool::Block MemoryPool::allocate(uint64_t bytes) {
  if (bytes > getPhysicalMemory())
    return {};
  if (host.allocate) {
    void *data = host.allocate(host.userData, &bytes);
    return {data, bytes};
  }
  size_t alignment = getAlignment(bytes);
  size_t capacity =
      (std::max<size_t>(bytes, 1) + alignment - 1) / alignment * alignment;
  if (Block block = takeIdle(capacity); block.data)
    return block;
  std::free(takeOutgrown(capacity).data);
  if (Block block = allocateFresh(capacity); block.data)
    return block;
  freeIdle();
  return allocateFresh(capacity);
}

void MemoryPool::release(Block block) {
  if (host.release)
    return host.release(host.userData, block.data, block.capacity);
  if (block.capacity > maxIdleBytes) {
    std::free(block.data);
    return;
  }
  // Unmapping is slow, so it happens outside the lock.
  while (void *evicted = keepOrEvict(block).data)
    std::free(evicted);
}

size_t MemoryPool::getIdleBytes() const {
  auto lock = lockPools();
  return idleBytes;
}

/// The smallest block that is at most twice too large. Of equal ones the last
/// released is likeliest to be in cache.
MemoryPool::Block MemoryPool::takeIdle(size_t capacity) {
  auto lock = lockPools();
  auto best = idle.end();
  size_t limit = 2 * capacity;
  for (auto block = idle.begin(); block != idle.end(); ++block) {
    if (block->capacity >= capacity && block->capacity <= limit) {
      best = block;
      limit = block->capacity;
    }
  }
  return remove(best);
}

/// A large block whose requests one of `capacity` can serve in its place.
/// Inputs that keep growing would otherwise leave a workspace behind for each
/// size.
MemoryPool::Block MemoryPool::takeOutgrown(size_t capacity) {
  auto lock = lockPools();
  return remove(std::ranges::find_if(idle, [&](Block block) {
    return block.capacity >= std::max(kHugePageSize, capacity / 2) &&
           block.capacity < capacity;
  }));
}

MemoryPool::Block MemoryPool::takeOldest() {
  auto lock = lockPools();
  return remove(idle.begin());
}

/// Keeps `block` if there is room, and otherwise gives up the oldest one.
MemoryPool::Block MemoryPool::keepOrEvict(Block block) {
  auto lock = lockPools();
  if (idle.size() == kMaxIdleBlocks ||
      idleBytes + block.capacity > maxIdleBytes)
    return remove(idle.begin());
  idle.push_back(block);
  idleBytes += block.capacity;
  return {};
}

MemoryPool::Block MemoryPool::remove(std::vector<Block>::iterator position) {
  if (position == idle.end())
    return {};
  Block block = *position;
  idle.erase(position);
  idleBytes -= block.capacity;
  return block;
}

void MemoryPool::freeIdle() {
  while (void *data = takeOldest().data)
    std::free(data);
}

} // namespace mlir::tx::runtime
