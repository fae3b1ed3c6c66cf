// Vulkan's loader, which is opened at run time, and an instance of it.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANINSTANCE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANINSTANCE_H

#include "Runtime/Gpu/Queue.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <mutex>
#include <string_view>
#include <vector>

namespace mlir::tx::runtime::vulkan {

#define TX_VULKAN_FUNCTIONS(X)                                                 \
  X(vkDestroyInstance)                                                         \
  X(vkAllocateCommandBuffers)                                                  \
  X(vkAllocateMemory)                                                          \
  X(vkBeginCommandBuffer)                                                      \
  X(vkBindBufferMemory)                                                        \
  X(vkCmdBindPipeline)                                                         \
  X(vkCmdCopyBuffer)                                                           \
  X(vkCmdDispatch)                                                             \
  X(vkCmdPipelineBarrier)                                                      \
  X(vkCmdPushConstants)                                                        \
  X(vkCreateBuffer)                                                            \
  X(vkCreateCommandPool)                                                       \
  X(vkCreateComputePipelines)                                                  \
  X(vkCreateDevice)                                                            \
  X(vkCreateFence)                                                             \
  X(vkCreatePipelineLayout)                                                    \
  X(vkCreateShaderModule)                                                      \
  X(vkDestroyBuffer)                                                           \
  X(vkDestroyCommandPool)                                                      \
  X(vkDestroyDevice)                                                           \
  X(vkDestroyFence)                                                            \
  X(vkDestroyPipeline)                                                         \
  X(vkDestroyPipelineLayout)                                                   \
  X(vkDestroyShaderModule)                                                     \
  X(vkEndCommandBuffer)                                                        \
  X(vkEnumerateDeviceExtensionProperties)                                      \
  X(vkEnumeratePhysicalDevices)                                                \
  X(vkFlushMappedMemoryRanges)                                                 \
  X(vkFreeMemory)                                                              \
  X(vkGetBufferDeviceAddress)                                                  \
  X(vkGetBufferMemoryRequirements)                                             \
  X(vkGetDeviceQueue)                                                          \
  X(vkGetPhysicalDeviceFeatures2)                                              \
  X(vkGetPhysicalDeviceMemoryProperties)                                       \
  X(vkGetPhysicalDeviceProperties)                                             \
  X(vkGetPhysicalDeviceProperties2)                                            \
  X(vkGetPhysicalDeviceQueueFamilyProperties)                                  \
  X(vkInvalidateMappedMemoryRanges)                                            \
  X(vkMapMemory)                                                               \
  X(vkQueueSubmit)                                                             \
  X(vkResetCommandPool)                                                        \
  X(vkResetFences)                                                             \
  X(vkWaitForFences)

/// Vulkan's structures begin with their type, and most other fields stay zero.
template <typename Struct>
Struct describe(VkStructureType type, void *next = nullptr) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
  Struct info = {};
  info.sType = type;
  info.pNext = next;
  return info;
}

/// Leaves `object` alone after a failure, when the driver's output is
/// undefined, so that a destructor may pass it on.
template <typename Function, typename Parent, typename Info, typename Object>
VkResult createObject(Function create, Parent parent, const Info &info,
                      Object &object) {
  Object created = VK_NULL_HANDLE;
  VkResult result = create(parent, &info, nullptr, &created);
  if (result == VK_SUCCESS)
    object = created;
  return result;
}

/// Fails with "Vulkan cannot `action`", unless `result` is a success.
Failure check(VkResult result, std::string_view action);

/// The functions are members, under their own names.
class Instance {
public:
  Instance() = default;
  Instance(const Instance &) = delete;
  Instance &operator=(const Instance &) = delete;
  ~Instance();

  /// With `TX_VULKAN_VALIDATE=1`, under the validation layer.
  Failure open();

  /// Discrete GPUs first, and software last.
  Failure listDevices(std::vector<VkPhysicalDevice> &devices) const;

  /// What the validation layer has said since the last call.
  Failure takeComplaints();

  // NOLINTBEGIN(readability-identifier-naming)
#define TX_VULKAN_DECLARE(name) PFN_##name name = nullptr;
  TX_VULKAN_FUNCTIONS(TX_VULKAN_DECLARE)
#undef TX_VULKAN_DECLARE
  // NOLINTEND(readability-identifier-naming)

private:
  Failure create(bool validates);
  Failure listen();

  PFN_vkGetInstanceProcAddr getFunction = nullptr;
  VkInstance handle = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  std::mutex complaintMutex;
  Failure complaints;
};

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANINSTANCE_H
