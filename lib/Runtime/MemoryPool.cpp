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

MemoryPool::~MemoryPool() { trim(0); }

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
  trim(0);
  return allocateFresh(capacity);
}

void MemoryPool::release(Block block) {
  if (host.release)
    return host.release(host.userData, block.data, block.capacity);
  if (block.capacity > maxIdleBytes) {
    std::free(block.data);
    return;
  }
  {
    auto lock = lockPools();
    idle.push_back(block);
    idleBytes += block.capacity;
  }
  trim(maxIdleBytes);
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
  if (best == idle.end())
    return {};
  Block block = *best;
  idle.erase(best);
  idleBytes -= block.capacity;
  return block;
}

/// A large block whose requests one of `capacity` can serve in its place.
/// Inputs that keep growing would otherwise leave a workspace behind for each
/// size.
MemoryPool::Block MemoryPool::takeOutgrown(size_t capacity) {
  auto lock = lockPools();
  auto found = std::ranges::find_if(idle, [&](Block block) {
    return block.capacity >= std::max(kHugePageSize, capacity / 2) &&
           block.capacity < capacity;
  });
  if (found == idle.end())
    return {};
  Block block = *found;
  idle.erase(found);
  idleBytes -= block.capacity;
  return block;
}

void MemoryPool::trim(size_t maxBytes) {
  std::vector<Block> evicted;
  {
    auto lock = lockPools();
    while (idleBytes > maxBytes || idle.size() > kMaxIdleBlocks) {
      evicted.push_back(idle.front());
      idleBytes -= idle.front().capacity;
      idle.erase(idle.begin());
    }
  }
  // Unmapping is slow, so it happens outside the lock.
  for (Block block : evicted)
    std::free(block.data);
}

} // namespace mlir::tx::runtime
