// Lazy allocation, and coherence between the host and the device.

#include "Buffer.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace mlir::tx::runtime {

/// Kernels access this many bytes at once.
static constexpr uint64_t kDeviceAlignment = 16;

/// Even an empty buffer has room for the element that a failed check leaves a
/// kernel to read.
static uint64_t getCapacity(uint64_t bytes) {
  return (std::max<uint64_t>(bytes, 1) + kDeviceAlignment - 1) /
         kDeviceAlignment * kDeviceAlignment;
}

static std::string describeShortage(uint64_t bytes) {
  return "out of memory: cannot allocate " + std::to_string(bytes) + " bytes";
}

Buffer::~Buffer() {
  if (block.data)
    memories.host->release(block);
  if (origin == Origin::Queue)
    memories.queue.release(device);
  else if (origin == Origin::Allocator)
    memories.placement.allocator->release(owner);
}

void Buffer::borrowOutput(Side side, void *data) {
  if (bytes == 0)
    return;
  if (side == Side::Host)
    host = data;
  else if (toAddress(data) % kDeviceAlignment == 0)
    device = toAddress(data);
}

Failure Buffer::borrowInput(Side side, void *data) {
  if (bytes == 0)
    return {};
  borrowOutput(side, data);
  (side == Side::Host ? isCurrentOnHost : isCurrentOnDevice) = true;
  if (side == Side::Host || device)
    return {};
  if (Failure failure = allocateOnDevice())
    return failure;
  return memories.queue.copy(device, toAddress(data), bytes);
}

Failure Buffer::deliverOutput(Side side, void *data) {
  if (bytes == 0)
    return {};
  if (Failure failure = use(side, /*writes=*/false))
    return failure;
  if (side == Side::Host || device == toAddress(data))
    return {};
  return memories.queue.copy(toAddress(data), device, bytes);
}

std::string Buffer::blame(const std::string &shortage) const {
  return source ? source + (": " + shortage) : shortage;
}

Failure Buffer::allocateOnDevice() {
  if (bytes > std::numeric_limits<int64_t>::max() - kDeviceAlignment)
    return blame(describeShortage(bytes));
  if (const TxDeviceAllocator *allocator = memories.placement.allocator) {
    device = toAddress(allocator->allocate(memories.placement.ordinal,
                                           getCapacity(bytes), &owner));
    if (!device)
      return blame(describeShortage(bytes) + " from the caller's allocator");
    origin = Origin::Allocator;
    return {};
  }
  if (Failure failure = memories.queue.allocate(getCapacity(bytes), device))
    return blame(*failure);
  origin = Origin::Queue;
  return {};
}

Failure Buffer::updateDevice() {
  if (Failure failure = device ? Failure() : allocateOnDevice())
    return failure;
  if (isCurrentOnDevice || !isCurrentOnHost || bytes == 0)
    return {};
  isCurrentOnDevice = true;
  return memories.queue.upload(device, host, bytes);
}

Failure Buffer::updateHost() {
  if (!host) {
    block = memories.host->allocate(bytes);
    if (!block.data)
      return blame(describeShortage(bytes));
    host = block.data;
  }
  if (!isNewerOnDevice() || bytes == 0)
    return {};
  isCurrentOnHost = true;
  return memories.queue.download(host, device, 0, bytes);
}

Failure Buffer::use(Side side, bool writes) {
  if (Failure failure = side == Side::Host ? updateHost() : updateDevice())
    return failure;
  if (writes) {
    isCurrentOnHost = side == Side::Host;
    isCurrentOnDevice = side == Side::Device;
  }
  return {};
}

Failure Buffer::read(uint64_t offset, uint64_t count, void *target) {
  if (count == 0)
    return {};
  // Host code that reads one element of a shape soon reads the next, and the
  // wait costs far more than the bytes.
  constexpr uint64_t kMaxWholeBytes = 4096;
  if (isNewerOnDevice() && bytes > kMaxWholeBytes)
    return memories.queue.download(target, device, offset, count);
  if (Failure failure = updateHost())
    return failure;
  std::memcpy(target, static_cast<const char *>(host) + offset, count);
  return {};
}

std::shared_ptr<void> Buffer::detach(Side side, Queue::Users users) {
  if (side == Side::Host)
    return {host, [pool = memories.host, kept = std::exchange(block, {})](
                      void *) { pool->release(kept); }};
  if (std::exchange(origin, Origin::Borrowed) == Origin::Queue)
    return memories.queue.detach(device, getCapacity(bytes), users);
  return {std::shared_ptr<void>(owner, memories.placement.allocator->release),
          toPointer(device)};
}

} // namespace mlir::tx::runtime
