// Blocks of the driver's memory, and the pool that divides them.

#include "VulkanMemory.h"

#include <algorithm>
#include <iterator>

namespace mlir::tx::runtime::vulkan {

static constexpr uint64_t kArenaBytes = uint64_t(64) << 20;
static constexpr uint64_t kMaxIdleArenaBytes = uint64_t(2) << 30;
/// So that a block of threads starts on a cache line.
static constexpr uint64_t kRegionAlignment = 256;

static std::string describeDeviceShortage(const Context &context,
                                          uint64_t bytes) {
  return "out of memory: cannot allocate " + std::to_string(bytes) +
         " bytes on the Vulkan device '" + context.properties.deviceName + "'";
}

/// Vulkan lists a plain and fast type before any that has more properties.
static std::optional<uint32_t> findMemoryType(const Context &context,
                                              uint32_t allowed,
                                              VkMemoryPropertyFlags wanted) {
  for (uint32_t type = 0; type < context.memory.memoryTypeCount; ++type)
    if ((allowed >> type & 1) &&
        (context.memory.memoryTypes[type].propertyFlags & wanted) == wanted)
      return type;
  return std::nullopt;
}

Failure Block::allocate(uint64_t size, Side side) {
  const Instance &api = context.api;
  auto checkStep = [&](VkResult result) -> Failure {
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
      return describeDeviceShortage(context, size);
    return check(result, "allocate " + std::to_string(size) + " bytes");
  };
  bool isOnDevice = side == Side::Device;
  auto info =
      describe<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = bytes = size;
  info.usage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (isOnDevice)
    info.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                  VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  if (Failure failure = checkStep(
          createObject(api.vkCreateBuffer, context.device, info, buffer)))
    return failure;

  VkMemoryRequirements needs;
  api.vkGetBufferMemoryRequirements(context.device, buffer, &needs);
  // The host reads uncached memory very slowly.
  std::optional<uint32_t> type =
      findMemoryType(context, needs.memoryTypeBits,
                     isOnDevice ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                : VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  if (!type && !isOnDevice)
    type = findMemoryType(context, needs.memoryTypeBits,
                          VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
  if (!type)
    return context.blame("has no memory for buffers");
  uint32_t heap = context.memory.memoryTypes[*type].heapIndex;
  if (needs.size > context.memory.memoryHeaps[heap].size)
    return describeDeviceShortage(context, size);

  auto flags = describe<VkMemoryAllocateFlagsInfo>(
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = isOnDevice ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0;
  auto request = describe<VkMemoryAllocateInfo>(
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
  request.allocationSize = needs.size;
  request.memoryTypeIndex = *type;
  VkResult result =
      createObject(api.vkAllocateMemory, context.device, request, memory);
  if (result == VK_SUCCESS)
    result = api.vkBindBufferMemory(context.device, buffer, memory, 0);
  if (result == VK_SUCCESS && !isOnDevice)
    result =
        api.vkMapMemory(context.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
  if (result == VK_SUCCESS && isOnDevice) {
    VkBufferDeviceAddressInfo query = {
        VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
    address = api.vkGetBufferDeviceAddress(context.device, &query);
  }
  return checkStep(result);
}

Block::~Block() {
  context.api.vkDestroyBuffer(context.device, buffer, nullptr);
  context.api.vkFreeMemory(context.device, memory, nullptr);
}

Failure Pool::allocate(uint64_t bytes, DeviceAddress &address) {
  uint64_t limit =
      context.maxAllocationBytes / kRegionAlignment * kRegionAlignment;
  if (bytes > limit)
    return describeDeviceShortage(context, bytes) +
           ", whose largest buffer has " + std::to_string(limit);
  bytes = (bytes + kRegionAlignment - 1) / kRegionAlignment * kRegionAlignment;
  std::scoped_lock lock(mutex);
  if (takeGap(bytes, address))
    return {};
  if (addArena(std::max(bytes, kArenaBytes))) {
    trim(0);
    if (Failure failure = addArena(bytes))
      return failure;
  }
  takeGap(bytes, address);
  return {};
}

/// Takes the start of the smallest gap that will do.
bool Pool::takeGap(uint64_t bytes, DeviceAddress &address) {
  Arena *best = nullptr;
  uint64_t start = 0, length = UINT64_MAX;
  for (auto &[base, arena] : arenas) {
    // A small buffer that lives long must not pin a large arena.
    if (arena->bytes > kArenaBytes && arena->bytes / 4 > bytes)
      continue;
    for (auto [offset, size] : arena->gaps) {
      if (size >= bytes && size < length) {
        best = arena.get();
        start = offset;
        length = size;
      }
    }
  }
  if (!best)
    return false;
  best->gaps.erase(start);
  if (length > bytes)
    best->gaps[start + bytes] = length - bytes;
  best->taken[start] = bytes;
  address = best->address + start;
  return true;
}

Failure Pool::addArena(uint64_t bytes) {
  auto arena = std::make_unique<Arena>(context);
  if (Failure failure = arena->allocate(bytes, Block::Side::Device))
    return failure;
  arena->gaps[0] = bytes;
  DeviceAddress base = arena->address;
  arenas[base] = std::move(arena);
  return {};
}

Pool::Arena &Pool::findArena(DeviceAddress address) {
  return *std::prev(arenas.upper_bound(address))->second;
}

Region Pool::locate(DeviceAddress address) {
  std::scoped_lock lock(mutex);
  Arena &arena = findArena(address);
  uint64_t offset = address - arena.address;
  return {arena.buffer, offset, arena.taken.at(offset)};
}

void Pool::release(DeviceAddress address) {
  std::scoped_lock lock(mutex);
  Arena &arena = findArena(address);
  auto gap =
      arena.gaps.insert(arena.taken.extract(address - arena.address)).position;
  auto absorbNext = [&](auto first) {
    auto second = std::next(first);
    if (second == arena.gaps.end() ||
        first->first + first->second != second->first)
      return;
    first->second += second->second;
    arena.gaps.erase(second);
  };
  absorbNext(gap);
  if (gap != arena.gaps.begin())
    absorbNext(std::prev(gap));
  if (arena.taken.empty())
    trim(kMaxIdleArenaBytes);
}

void Pool::trim(uint64_t maxIdleBytes) {
  uint64_t idleBytes = 0;
  std::erase_if(arenas, [&](const auto &entry) {
    const Arena &arena = *entry.second;
    if (!arena.taken.empty())
      return false;
    if (idleBytes + arena.bytes > maxIdleBytes)
      return true;
    idleBytes += arena.bytes;
    return false;
  });
}

} // namespace mlir::tx::runtime::vulkan
