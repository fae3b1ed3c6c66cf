// The life of a device, and the submission of its batches.

#include "VulkanDevice.h"

#include "Runtime/Fork.h"

#include <atomic>
#include <cstdlib>

namespace mlir::tx::runtime::vulkan {

/// That of the process which has called the driver. Needs `lockPools`.
static std::optional<uint64_t> driverForkDepth;
static std::atomic<bool> isExiting = false;

bool isDriverAlive() {
  auto lock = lockPools();
  return !isExiting && driverForkDepth == getForkDepth();
}

Failure Device::get(int32_t ordinal, std::shared_ptr<Device> &device) {
  {
    auto lock = lockPools();
    if (driverForkDepth.value_or(getForkDepth()) != getForkDepth())
      return "Vulkan cannot be used in the child of a fork, once the parent "
             "has used it: spawn the process instead";
    driverForkDepth = getForkDepth();
  }
  static std::mutex openMutex;
  static std::map<int32_t, std::weak_ptr<Device>> devices;
  std::scoped_lock lock(openMutex);
  if (isExiting)
    return "Vulkan cannot be used while the process exits";
  device = devices[ordinal].lock();
  if (device && !device->isLost)
    return {};

  auto fresh = std::make_unique<Device>();
  if (Failure failure = fresh->context.open(ordinal))
    return failure;
  // Registered after the driver's own handlers, so it runs before them.
  [[maybe_unused]] static const int kRegistered = std::atexit([] {
    std::scoped_lock lock(openMutex);
    isExiting = true;
  });
  device.reset(fresh.release(), [](Device *last) {
    if (isDriverAlive())
      delete last;
  });
  devices[ordinal] = device;
  return {};
}

Failure Batch::create() {
  const Instance &api = context.api;
  VkCommandPoolCreateInfo poolInfo = {
      VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
      VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, context.queueFamily};
  VkResult result = createObject(api.vkCreateCommandPool, context.device,
                                 poolInfo, commandPool);
  VkCommandBufferAllocateInfo bufferInfo = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, commandPool,
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  if (result == VK_SUCCESS)
    result =
        api.vkAllocateCommandBuffers(context.device, &bufferInfo, &commands);
  auto fenceInfo =
      describe<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
  if (result == VK_SUCCESS)
    result = createObject(api.vkCreateFence, context.device, fenceInfo, fence);
  if (Failure failure = check(result, "create a command buffer"))
    return failure;
  return staging.allocate(kStagingBytes, Block::Side::Host);
}

Batch::~Batch() {
  context.api.vkDestroyFence(context.device, fence, nullptr);
  context.api.vkDestroyCommandPool(context.device, commandPool, nullptr);
}

Failure Device::takeBatch(std::unique_ptr<Batch> &batch) {
  {
    std::scoped_lock lock(mutex);
    if (!idleBatches.empty()) {
      batch = std::move(idleBatches.back());
      idleBatches.pop_back();
      return {};
    }
  }
  auto fresh = std::make_unique<Batch>(context);
  if (Failure failure = fresh->create())
    return failure;
  batch = std::move(fresh);
  return {};
}

void Device::returnBatch(std::unique_ptr<Batch> batch) {
  std::scoped_lock lock(mutex);
  idleBatches.push_back(std::move(batch));
}

Failure Device::run(Batch &batch) {
  const Instance &api = context.api;
  // Flushing and invalidating do nothing to coherent memory.
  VkMappedMemoryRange staged = {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr,
                                batch.staging.memory, 0, VK_WHOLE_SIZE};
  auto info = describe<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &batch.commands;

  VkResult result = api.vkEndCommandBuffer(batch.commands);
  if (result == VK_SUCCESS)
    result = api.vkResetFences(context.device, 1, &batch.fence);
  if (result == VK_SUCCESS)
    result = api.vkFlushMappedMemoryRanges(context.device, 1, &staged);
  if (result == VK_SUCCESS) {
    std::scoped_lock lock(mutex);
    result = api.vkQueueSubmit(context.queue, 1, &info, batch.fence);
  }
  if (result == VK_SUCCESS)
    result = api.vkWaitForFences(context.device, 1, &batch.fence, VK_TRUE,
                                 UINT64_MAX);
  if (result == VK_SUCCESS)
    result = api.vkInvalidateMappedMemoryRanges(context.device, 1, &staged);
  if (result == VK_ERROR_DEVICE_LOST)
    isLost = true;
  if (Failure complaints = context.api.takeComplaints())
    return complaints;
  return check(result, "run the kernels");
}

} // namespace mlir::tx::runtime::vulkan
