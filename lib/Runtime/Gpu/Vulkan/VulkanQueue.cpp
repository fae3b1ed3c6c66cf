// Records the work of one call in a command buffer, which is submitted only
// when the host needs a result.

#include "Runtime/VulkanAbi.h"
#include "VulkanDevice.h"
#include "VulkanProgram.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

namespace mlir::tx::runtime::vulkan {

/// Beyond either, a batch is submitted.
static constexpr int64_t kMaxBatchCommands = 1024;
static constexpr uint64_t kMaxRetiredBytes = uint64_t(256) << 20;

namespace {
class VulkanQueue : public Queue {
public:
  VulkanQueue(std::shared_ptr<Device> open, std::unique_ptr<Batch> batch)
      : device(std::move(open)), context(device->context), api(context.api),
        batch(std::move(batch)) {}
  ~VulkanQueue() override {
    restart();
    device->returnBatch(std::move(batch));
  }

  std::shared_ptr<void> retainDevice() override { return device; }
  Failure load(const TxGpuProgram &program,
               std::unique_ptr<LoadedProgram> &loaded) override {
    auto fresh = std::make_unique<VulkanProgram>(device, program);
    if (Failure failure = fresh->load())
      return failure;
    loaded = std::move(fresh);
    return {};
  }

  Failure allocate(uint64_t bytes, DeviceAddress &address) override;
  void release(DeviceAddress address) override;
  std::shared_ptr<void> detach(DeviceAddress address, uint64_t bytes,
                               Users users) override;
  Failure upload(DeviceAddress target, const void *source,
                 uint64_t bytes) override;
  Failure download(void *target, DeviceAddress source, uint64_t offset,
                   uint64_t bytes) override;
  Failure copy(DeviceAddress target, DeviceAddress source,
               uint64_t bytes) override;
  bool mayCutLoops() const override {
    return context.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  }
  int64_t getMaxBlocks() const override {
    return std::min<int64_t>(
        context.properties.limits.maxComputeWorkGroupCount[0], INT32_MAX);
  }
  Failure launch(LoadedProgram &program, int64_t kernel, int64_t blocks,
                 std::span<uint64_t> words) override;
  Failure wait() override;

private:
  Failure beginCommand();
  void recordBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses);
  Failure recordCopy(Region target, Region source, uint64_t bytes);
  Failure stage(uint64_t bytes, Region &region);
  std::byte *getMapped(Region staged) const {
    return static_cast<std::byte *>(batch->staging.mapped) + staged.offset;
  }
  void restart();

  std::shared_ptr<Device> device;
  const Context &context;
  const Instance &api;
  std::unique_ptr<Batch> batch;
  int64_t commandCount = 0;
  uint64_t stagedBytes = 0;
  /// By size, what has been released but may be used by recorded commands.
  /// Later commands can reuse it, but other calls' might overtake those.
  std::multimap<uint64_t, DeviceAddress> retired;
  uint64_t retiredBytes = 0;
};
} // namespace

Failure VulkanQueue::allocate(uint64_t bytes, DeviceAddress &address) {
  auto fit = retired.lower_bound(bytes);
  if (fit != retired.end() &&
      fit->first / 2 <= std::max<uint64_t>(bytes, 256)) {
    address = fit->second;
    retiredBytes -= fit->first;
    retired.erase(fit);
    return {};
  }
  if (retiredBytes <= kMaxRetiredBytes &&
      !device->pool.allocate(bytes, address))
    return {};
  if (Failure failure = wait())
    return failure;
  return device->pool.allocate(bytes, address);
}

void VulkanQueue::release(DeviceAddress address) {
  uint64_t bytes = device->pool.locate(address).bytes;
  try {
    retired.emplace(bytes, address);
    retiredBytes += bytes;
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
    // A destructor has called, so the memory stays until the device closes.
  }
}

std::shared_ptr<void> VulkanQueue::detach(DeviceAddress address, uint64_t,
                                          Users) {
  return {toPointer(address), [device = device](void *memory) {
            if (isDriverAlive())
              device->pool.release(toAddress(memory));
          }};
}

/// Orders the next command after all earlier ones, of other batches too.
Failure VulkanQueue::beginCommand() {
  if (commandCount == 0) {
    auto info = describe<VkCommandBufferBeginInfo>(
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    if (Failure failure =
            check(api.vkBeginCommandBuffer(batch->commands, &info),
                  "record commands"))
      return failure;
  }
  ++commandCount;
  recordBarrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                    VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  return {};
}

void VulkanQueue::recordBarrier(VkPipelineStageFlags stages,
                                VkAccessFlags accesses) {
  VkMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
      VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT, accesses};
  api.vkCmdPipelineBarrier(batch->commands,
                           VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                               VK_PIPELINE_STAGE_TRANSFER_BIT,
                           stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

Failure VulkanQueue::recordCopy(Region target, Region source, uint64_t bytes) {
  if (Failure failure = beginCommand())
    return failure;
  VkBufferCopy range = {source.offset, target.offset, bytes};
  api.vkCmdCopyBuffer(batch->commands, source.buffer, target.buffer, 1, &range);
  return {};
}

/// Reserves staging memory for `bytes`, or for as many as it can ever hold.
Failure VulkanQueue::stage(uint64_t bytes, Region &region) {
  bytes = std::min(bytes, Batch::kStagingBytes);
  if (stagedBytes + bytes > Batch::kStagingBytes)
    if (Failure failure = wait())
      return failure;
  region = {batch->staging.buffer, stagedBytes, bytes};
  stagedBytes += (bytes + 15) / 16 * 16;
  return {};
}

Failure VulkanQueue::upload(DeviceAddress target, const void *source,
                            uint64_t bytes) {
  Region place = device->pool.locate(target), staged = {};
  for (uint64_t done = 0; done < bytes; done += staged.bytes) {
    if (Failure failure = stage(bytes - done, staged))
      return failure;
    std::memcpy(getMapped(staged),
                static_cast<const std::byte *>(source) + done, staged.bytes);
    if (Failure failure = recordCopy(place, staged, staged.bytes))
      return failure;
    place.offset += staged.bytes;
  }
  return {};
}

Failure VulkanQueue::download(void *target, DeviceAddress source,
                              uint64_t offset, uint64_t bytes) {
  Region place = device->pool.locate(source), staged = {};
  place.offset += offset;
  for (uint64_t done = 0; done < bytes; done += staged.bytes) {
    if (Failure failure = stage(bytes - done, staged))
      return failure;
    if (Failure failure = recordCopy(staged, place, staged.bytes))
      return failure;
    recordBarrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    if (Failure failure = wait())
      return failure;
    std::memcpy(static_cast<std::byte *>(target) + done, getMapped(staged),
                staged.bytes);
    place.offset += staged.bytes;
  }
  return {};
}

Failure VulkanQueue::copy(DeviceAddress target, DeviceAddress source,
                          uint64_t bytes) {
  return recordCopy(device->pool.locate(target), device->pool.locate(source),
                    bytes);
}

Failure VulkanQueue::launch(LoadedProgram &program, int64_t kernel,
                            int64_t blocks, std::span<uint64_t> words) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  if (Failure failure =
          static_cast<VulkanProgram &>(program).getPipeline(kernel, pipeline))
    return failure;

  std::array<uint64_t, kVulkanPushedWords> pushed = {};
  std::copy_n(words.begin(), std::min(words.size(), pushed.size()),
              pushed.begin());
  bool overflows = words.size() > pushed.size();
  Failure failure;
  if (overflows) {
    std::span rest = words.subspan(pushed.size() - 1);
    failure = allocate(rest.size_bytes(), pushed.back());
    if (failure)
      return failure;
    failure = upload(pushed.back(), rest.data(), rest.size_bytes());
  }
  if (!failure)
    failure = beginCommand();
  if (overflows)
    release(pushed.back());
  if (failure)
    return failure;

  api.vkCmdBindPipeline(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        pipeline);
  api.vkCmdPushConstants(batch->commands, context.layout,
                         VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pushed),
                         pushed.data());
  api.vkCmdDispatch(batch->commands, blocks, 1, 1);
  return commandCount < kMaxBatchCommands ? Failure() : wait();
}

Failure VulkanQueue::wait() {
  Failure failure = commandCount == 0 ? Failure() : device->run(*batch);
  restart();
  return failure;
}

/// Forgets the recorded commands, whether or not they have run.
void VulkanQueue::restart() {
  if (commandCount != 0)
    api.vkResetCommandPool(context.device, batch->commandPool, 0);
  for (auto [bytes, address] : retired)
    device->pool.release(address);
  retired.clear();
  retiredBytes = stagedBytes = 0;
  commandCount = 0;
}

} // namespace mlir::tx::runtime::vulkan

namespace mlir::tx::runtime {

Failure openVulkanQueue(int32_t ordinal, std::unique_ptr<Queue> &queue) {
  std::shared_ptr<vulkan::Device> device;
  std::unique_ptr<vulkan::Batch> batch;
  if (Failure failure = vulkan::Device::get(ordinal, device))
    return failure;
  if (Failure failure = device->takeBatch(batch))
    return failure;
  queue = std::make_unique<vulkan::VulkanQueue>(std::move(device),
                                                std::move(batch));
  return {};
}

} // namespace mlir::tx::runtime
