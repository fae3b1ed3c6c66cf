// An open Vulkan device, with the memory and the command buffers that its calls
// take turns to use.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKANDEVICE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKANDEVICE_H

#include "VulkanInstance.h"
#include "VulkanShader.h"

#include <map>

namespace mlir::tx::runtime::vulkan {

/// The driver's device, and what it can do. Constant once it is open.
struct Context {
  Context() = default;
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  Failure open(int32_t ordinal);
  /// Completes a sentence about the device.
  std::string blame(std::string_view fault) const;

  Instance api;
  VkDevice device = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  VkQueue queue = VK_NULL_HANDLE;
  /// That of every kernel.
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  uint64_t maxAllocationBytes = 0;
  ShaderFeatures features;
};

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

/// What one call records its work in.
struct Batch {
  static constexpr uint64_t kStagingBytes = uint64_t(8) << 20;

  explicit Batch(const Context &context) : context(context), staging(context) {}
  Batch(const Batch &) = delete;
  Batch &operator=(const Batch &) = delete;
  ~Batch();

  Failure create();

  const Context &context;
  VkCommandPool commandPool = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
  /// Every transfer passes through it.
  Block staging;
};

/// Lives as long as a model, a constant or a call holds it. Thread-safe.
class Device {
public:
  /// The open device, if anyone still holds it; otherwise a new one.
  static Failure get(int32_t ordinal, std::shared_ptr<Device> &device);

  Failure takeBatch(std::unique_ptr<Batch> &batch);
  /// Its commands must not be pending.
  void returnBatch(std::unique_ptr<Batch> batch);
  /// Submits the commands, and waits for them.
  Failure run(Batch &batch);

  Context context;
  Pool pool{context};

private:
  /// Guards the context's queue too.
  std::mutex mutex;
  std::vector<std::unique_ptr<Batch>> idleBatches;
};

/// False in the child of a fork, where the driver's threads are gone, and at
/// exit, when its data may be. Whatever is dropped then is left alone.
bool isDriverAlive();

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKANDEVICE_H
