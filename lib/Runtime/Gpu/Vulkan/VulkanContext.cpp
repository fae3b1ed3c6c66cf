// Picks a physical device, finds out what it can do, and opens it.

#include "VulkanContext.h"
#include "Runtime/VulkanAbi.h"

#include <algorithm>

namespace mlir::tx::runtime::vulkan {

namespace {
/// Vulkan's features, chained.
struct FeatureChain {
  FeatureChain() = default;
  FeatureChain(const FeatureChain &) = delete;
  FeatureChain &operator=(const FeatureChain &) = delete;

  VkPhysicalDeviceVulkan12Features v12 = describe<decltype(v12)>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  VkPhysicalDeviceVulkan11Features v11 = describe<decltype(v11)>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12);
  VkPhysicalDeviceFeatures2 v10 = describe<decltype(v10)>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11);
};
} // namespace

static bool hasExtension(const Context &context, VkPhysicalDevice physical,
                         std::string_view name) {
  auto list = context.api.vkEnumerateDeviceExtensionProperties;
  uint32_t count = 0;
  if (list(physical, nullptr, &count, nullptr) < VK_SUCCESS)
    return false;
  std::vector<VkExtensionProperties> extensions(count);
  return list(physical, nullptr, &count, extensions.data()) >= VK_SUCCESS &&
         std::ranges::any_of(extensions,
                             [&](const VkExtensionProperties &each) {
                               return each.extensionName == name;
                             });
}

/// Enables no more than kernels use: robust accesses, for one, cost time.
static Failure chooseFeatures(Context &context, VkPhysicalDevice physical,
                              FeatureChain &enabled) {
  FeatureChain offered;
  context.api.vkGetPhysicalDeviceFeatures2(physical, &offered.v10);
#define TX_VULKAN_ENABLE(feature) (enabled.feature = offered.feature)
  bool hasAddresses = TX_VULKAN_ENABLE(v12.bufferDeviceAddress);
  bool hasInt64 = TX_VULKAN_ENABLE(v10.features.shaderInt64);
  if (!hasAddresses)
    return context.blame("lacks the feature bufferDeviceAddress");
  if (!hasInt64)
    return context.blame("lacks the feature shaderInt64");
  ShaderFeatures &features = context.features;
  features.int8 = TX_VULKAN_ENABLE(v12.shaderInt8);
  features.int16 = TX_VULKAN_ENABLE(v10.features.shaderInt16);
  features.float64 = TX_VULKAN_ENABLE(v10.features.shaderFloat64);
  features.storage8 = TX_VULKAN_ENABLE(v12.storageBuffer8BitAccess);
  features.storage16 = TX_VULKAN_ENABLE(v11.storageBuffer16BitAccess);
#undef TX_VULKAN_ENABLE
  return {};
}

static Failure readLimits(Context &context, VkPhysicalDevice physical) {
  context.api.vkGetPhysicalDeviceProperties(physical, &context.properties);
  uint32_t version = context.properties.apiVersion;
  if (version < VK_API_VERSION_1_2)
    return context.blame("supports Vulkan 1." +
                         std::to_string(VK_API_VERSION_MINOR(version)) +
                         ", but 1.2 is needed");
  uint32_t sharedBytes = context.properties.limits.maxComputeSharedMemorySize;
  if (sharedBytes < kVulkanSharedBytes)
    return context.blame("has " + std::to_string(sharedBytes) +
                         " bytes of workgroup memory, but " +
                         std::to_string(kVulkanSharedBytes) + " are needed");

  auto v12 = describe<VkPhysicalDeviceVulkan12Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  auto v11 = describe<VkPhysicalDeviceVulkan11Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v12);
  auto buffers = describe<VkPhysicalDeviceMaintenance4PropertiesKHR>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES_KHR);
  buffers.maxBufferSize = UINT64_MAX;
  if (hasExtension(context, physical, VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
    v12.pNext = &buffers;
  auto all = describe<VkPhysicalDeviceProperties2>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11);
  context.api.vkGetPhysicalDeviceProperties2(physical, &all);
  context.api.vkGetPhysicalDeviceMemoryProperties(physical, &context.memory);
  context.maxAllocationBytes =
      std::min(v11.maxMemoryAllocationSize, buffers.maxBufferSize);
  context.features.keepsDenormals = {v12.shaderDenormPreserveFloat32 != 0,
                                     v12.shaderDenormPreserveFloat64 != 0};
  context.features.keepsSpecialValues = {
      v12.shaderSignedZeroInfNanPreserveFloat32 != 0,
      v12.shaderSignedZeroInfNanPreserveFloat64 != 0};
  context.features.roundsToNearest = {v12.shaderRoundingModeRTEFloat32 != 0,
                                      v12.shaderRoundingModeRTEFloat64 != 0};
  return {};
}

/// Prefers a family without graphics, whose work does not stall the desktop.
static Failure chooseQueueFamily(Context &context, VkPhysicalDevice physical) {
  uint32_t count = 0;
  context.api.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count,
                                                       nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  context.api.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count,
                                                       families.data());
  for (VkQueueFlags avoided : {VkQueueFlags(VK_QUEUE_GRAPHICS_BIT), 0U}) {
    for (uint32_t family = 0; family < count; ++family) {
      VkQueueFlags flags = families[family].queueFlags;
      if ((flags & VK_QUEUE_COMPUTE_BIT) && !(flags & avoided)) {
        context.queueFamily = family;
        return {};
      }
    }
  }
  return context.blame("has no queue for computing");
}

static Failure createDevice(Context &context, VkPhysicalDevice physical) {
  FeatureChain enabled;
  if (Failure failure = chooseFeatures(context, physical, enabled))
    return failure;
  if (Failure failure = chooseQueueFamily(context, physical))
    return failure;
  float priority = 0.5F;
  auto queue = describe<VkDeviceQueueCreateInfo>(
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = context.queueFamily;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto info = describe<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                           &enabled.v10);
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  // A device that has this extension may not be opened without it.
  const char *subset = "VK_KHR_portability_subset";
  info.enabledExtensionCount = hasExtension(context, physical, subset) ? 1 : 0;
  info.ppEnabledExtensionNames = &subset;
  return check(
      createObject(context.api.vkCreateDevice, physical, info, context.device),
      "open its device");
}

Failure Context::open(int32_t ordinal) {
  std::vector<VkPhysicalDevice> devices;
  if (Failure failure = api.open())
    return failure;
  if (Failure failure = api.listDevices(devices))
    return failure;
  if (ordinal < 0 || ordinal >= std::ssize(devices))
    return "there is no Vulkan device " + std::to_string(ordinal) +
           ": the drivers have " + std::to_string(devices.size());
  if (Failure failure = readLimits(*this, devices[ordinal]))
    return failure;
  if (Failure failure = createDevice(*this, devices[ordinal]))
    return failure;
  api.vkGetDeviceQueue(device, queueFamily, 0, &queue);

  VkPushConstantRange words = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               kVulkanPushedWords * sizeof(uint64_t)};
  auto info = describe<VkPipelineLayoutCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  info.pushConstantRangeCount = 1;
  info.pPushConstantRanges = &words;
  return check(createObject(api.vkCreatePipelineLayout, device, info, layout),
               "describe the kernels' parameters");
}

Context::~Context() {
  if (!device)
    return;
  api.vkDestroyPipelineLayout(device, layout, nullptr);
  api.vkDestroyDevice(device, nullptr);
}

std::string Context::blame(std::string_view fault) const {
  return "the Vulkan device '" + std::string(properties.deviceName) + "' " +
         std::string(fault);
}

} // namespace mlir::tx::runtime::vulkan
