// A logical device of Vulkan's, with the features that kernels use.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANCONTEXT_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANCONTEXT_H

#include "VulkanInstance.h"
#include "VulkanShader.h"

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

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANCONTEXT_H
