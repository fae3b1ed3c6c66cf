// An open Vulkan device, with the memory and the command buffers that its calls
// take turns to use.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANDEVICE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANDEVICE_H

#include "VulkanContext.h"
#include "VulkanMemory.h"

#include <atomic>

namespace mlir::tx::runtime::vulkan {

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
  /// The open device, if anyone still holds it and it is not lost; otherwise a
  /// new one.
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
  std::atomic<bool> isLost = false;
};

/// False in the child of a fork, where the driver's threads are gone, and at
/// exit, when its data may be. Whatever is dropped then is left alone.
bool isDriverAlive();

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANDEVICE_H
