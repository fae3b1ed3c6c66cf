// Frees what was dropped, once no stream can use it.

#include "CudaGarbage.h"

#include "Runtime/Fork.h"

#include <algorithm>
#include <new>
#include <utility>

namespace mlir::tx::runtime::cuda {

/// Beyond either, garbage is worth waiting for the device.
static constexpr uint64_t kMaxGarbageBytes = uint64_t(256) << 20;
static constexpr size_t kMaxGarbageCount = 256;

static void freeItems(const Api &api, std::span<const Garbage::Item> items,
                      Stream stream) {
  // An error here is sticky, so the call's next step reports it.
  for (const Garbage::Item &item : items) {
    if (item.module)
      api.unloadModule(item.module);
    else
      api.release(item.memory, stream);
  }
}

void Garbage::add(Item item) {
  auto lock = lockPools();
  if (shared.erase(item.memory))
    item.stream.reset();
  try {
    items.push_back(item);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
    // A destructor has called, so the item is left on the device.
  }
}

void Garbage::markShared(Pointer memory) {
  auto lock = lockPools();
  shared.insert(memory);
}

bool Garbage::isEmpty() const {
  auto lock = lockPools();
  return items.empty();
}

void Garbage::collect(const Api &api, Stream stream,
                      std::optional<StreamId> id) {
  auto lock = lockPools();
  auto own = std::ranges::partition(
      items, [&](const Item &item) { return !id || item.stream != id; });
  std::vector<Item> taken(own.begin(), own.end());
  items.erase(own.begin(), own.end());
  uint64_t bytes = 0;
  for (const Item &item : items)
    bytes += item.bytes;
  bool isMuchLeft = bytes > kMaxGarbageBytes || items.size() > kMaxGarbageCount;
  lock.unlock();

  freeItems(api, taken, stream);
  if (isMuchLeft)
    collectAll(api, stream);
}

bool Garbage::collectAll(const Api &api, Stream stream) {
  auto lock = lockPools();
  std::vector<Item> taken = std::exchange(items, {});
  lock.unlock();
  if (api.synchronizeContext() == kSuccess) {
    freeItems(api, taken, stream);
    return true;
  }
  lock.lock();
  items.insert(items.end(), taken.begin(), taken.end());
  return false;
}

} // namespace mlir::tx::runtime::cuda
