// What a GPU may do and lavapipe does not, put in by replacing the driver's
// functions.

#include "Runtime/Gpu/Residents.h"
#include "Runtime/Gpu/Vulkan/VulkanDevice.h"
#include "Runtime/GpuExecutor.h"
#include "VulkanFixture.h"

#include <bit>
#include <cstring>
#include <new>
#include <numeric>

using namespace mlir::tx::runtime;

namespace {
class VulkanHardwareTest : public VulkanFixture {
protected:
  /// The functions of the device that `queue` keeps open.
  static vulkan::Instance &getDriver() {
    std::shared_ptr<vulkan::Device> device;
    expectSuccess(vulkan::Device::get(0, device));
    return device->context.api;
  }
};
} // namespace

TEST_F(VulkanHardwareTest, TransfersThroughMemoryThatIsNotCoherent) {
  static PFN_vkMapMemory map;
  static void *memory;
  static std::vector<char> cache;
  vulkan::Instance &driver = getDriver();
  map = driver.vkMapMemory;
  driver.vkMapMemory = [](VkDevice device, VkDeviceMemory mapped,
                          VkDeviceSize offset, VkDeviceSize size,
                          VkMemoryMapFlags flags, void **data) {
    EXPECT_TRUE(cache.empty()) << "only the staging buffer may be mapped";
    cache.resize(vulkan::Batch::kStagingBytes);
    *data = cache.data();
    return map(device, mapped, offset, size, flags, &memory);
  };
  driver.vkFlushMappedMemoryRanges = [](VkDevice, uint32_t,
                                        const VkMappedMemoryRange *) {
    std::memcpy(memory, cache.data(), cache.size());
    return VK_SUCCESS;
  };
  driver.vkInvalidateMappedMemoryRanges = [](VkDevice, uint32_t,
                                             const VkMappedMemoryRange *) {
    std::memcpy(cache.data(), memory, cache.size());
    return VK_SUCCESS;
  };

  std::unique_ptr<Queue> own;
  expectSuccess(openVulkanQueue(0, own));
  std::vector<uint32_t> values(3 << 20);
  std::iota(values.begin(), values.end(), 1);
  DeviceAddress address = uploadValues(*own, values);
  EXPECT_TRUE(downloadValues<uint32_t>(*own, address, values.size()) == values);
  cache = {};
}

TEST_F(VulkanHardwareTest, IgnoresWhatAFailedAllocationLeavesBehind) {
  vulkan::Instance &driver = getDriver();
  PFN_vkAllocateMemory allocate = driver.vkAllocateMemory;
  driver.vkAllocateMemory = [](VkDevice, const VkMemoryAllocateInfo *,
                               const VkAllocationCallbacks *,
                               VkDeviceMemory *memory) {
    *memory = std::bit_cast<VkDeviceMemory>(uint64_t(0xbad0));
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  };
  DeviceAddress address = 0;
  EXPECT_TRUE(mentions(queue->allocate(1024, address),
                       "out of memory: cannot allocate 1024 bytes"));
  driver.vkAllocateMemory = allocate;
  address = uploadValues<int>(*queue, {7});
  EXPECT_EQ(downloadValues<int>(*queue, address, 1)[0], 7);
}

TEST_F(VulkanHardwareTest, ReplacesALostDeviceAndItsConstants) {
  ResidentsByDevice residents;
  auto host = std::make_shared<MemoryPool>();
  TxPlacement placement = {};
  int constant = 7;
  auto readConstant = [&](Queue &own) {
    DeviceAddress address = 0;
    expectSuccess(residents.get(0, own)->getConstant(
        {host, own, placement}, &constant, sizeof(constant), address));
    return downloadValues<int>(own, address, 1)[0];
  };
  EXPECT_EQ(readConstant(*queue), 7);

  getDriver().vkQueueSubmit = [](VkQueue, uint32_t, const VkSubmitInfo *,
                                 VkFence) { return VK_ERROR_DEVICE_LOST; };
  uploadValues<int>(*queue, {1});
  EXPECT_TRUE(mentions(queue->wait(), "the device was lost"));

  std::unique_ptr<Queue> next;
  expectSuccess(openVulkanQueue(0, next));
  EXPECT_EQ(readConstant(*next), 7);
}

TEST_F(VulkanHardwareTest, ThrowsNothingThroughGeneratedCode) {
  getDriver().vkCreateShaderModule =
      [](VkDevice, const VkShaderModuleCreateInfo *,
         const VkAllocationCallbacks *,
         VkShaderModule *) -> VkResult { throw std::bad_alloc(); };
  TxEntry entry = [](TxContext *base, const TxBuffer *, TxBuffer *) noexcept {
    static constexpr uint32_t kEmptyModule[] = {0x07230203, 0x10500, 0, 1, 0};
    static constexpr TxGpuKernel kKernel = {"k", "", 1};
    static constexpr TxGpuProgram kProgram = {
        kEmptyModule, sizeof(kEmptyModule), &kKernel, 1, nullptr, 0};
    auto *context = reinterpret_cast<TxGpuContext *>(base);
    return context->launch(context, &kProgram, 0, 1, nullptr);
  };
  Runtime runtime(TxHost{});
  EXPECT_EQ(GpuExecutor(GpuApi::Vulkan, entry).call(runtime, {}, {}).error,
            "out of memory");
}
