// Blocks of the driver's memory, and the pool that divides them.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANMEMORY_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANMEMORY_H

#include "VulkanContext.h"

#include <map>

namespace mlir::tx::runtime::vulkan {

/// One allocation of the driver's, and the buffer that covers it.
struct Block {
  enum class Side : uint8_t { Device, Host };

  explicit Block(const Context &context) : context(context) {}
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block();

  Failure allocate(uint64_t size, Side side);

  const Context &context;
  uint64_t bytes = 0;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  /// The one for its side is set.
  DeviceAddress address = 0;
  void *mapped = nullptr;
};

/// A part of a block.
struct Region {
  VkBuffer buffer;
  uint64_t offset;
  uint64_t bytes;
};

/// Cuts device memory from large blocks, because a driver's allocations are
/// slow and may be as few as 4096. Thread-safe.
class Pool {
public:
  explicit Pool(const Context &context) : context(context) {}

  Failure allocate(uint64_t bytes, DeviceAddress &address);
  /// No work may use the memory any more.
  void release(DeviceAddress address);
  /// The allocation at `address`, which may be longer than was asked.
  Region locate(DeviceAddress address);

private:
  struct Arena : Block {
    using Block::Block;
    /// Sizes by offset. No two gaps touch.
    std::map<uint64_t, uint64_t> gaps, taken;
  };

  bool takeGap(uint64_t bytes, DeviceAddress &address);
  Failure addArena(uint64_t bytes);
  Arena &findArena(DeviceAddress address);
  void trim(uint64_t maxIdleBytes);

  const Context &context;
  std::mutex mutex;
  std::map<DeviceAddress, std::unique_ptr<Arena>> arenas;
};

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANMEMORY_H
