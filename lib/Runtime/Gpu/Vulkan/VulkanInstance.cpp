// Opens the loader, ranks its devices, and listens to the validation layer.

#include "VulkanInstance.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <utility>

namespace mlir::tx::runtime::vulkan {

#define TX_VULKAN_FIND(name)                                                   \
  reinterpret_cast<PFN_##name>(getFunction(handle, #name))

static std::string describeVulkanResult(VkResult result) {
  switch (result) {
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return "the host is out of memory";
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return "the device is out of memory";
  case VK_ERROR_DEVICE_LOST:
    return "the device was lost, as when a kernel exceeds the driver's time "
           "limit";
  case VK_ERROR_INCOMPATIBLE_DRIVER:
    return "no driver for Vulkan 1.2 is installed";
  case VK_ERROR_INITIALIZATION_FAILED:
    return "the driver failed to initialize";
  case VK_ERROR_LAYER_NOT_PRESENT:
    return "the validation layer is not installed";
  default:
    return "error " + std::to_string(result);
  }
}

Failure check(VkResult result, std::string_view action) {
  if (result >= VK_SUCCESS)
    return {};
  return "Vulkan cannot " + std::string(action) + ": " +
         describeVulkanResult(result);
}

Instance::~Instance() {
  if (messenger)
    TX_VULKAN_FIND(vkDestroyDebugUtilsMessengerEXT)(handle, messenger, nullptr);
  if (vkDestroyInstance)
    vkDestroyInstance(handle, nullptr);
  // No call is left to report them.
  if (complaints)
    std::fprintf(stderr, "%s\n", complaints->c_str());
}

/// TensorFlow exports an LLVM without symbol versions, which Mesa's drivers
/// would call in place of their own. So they are loaded first, and bound deep.
static void shieldMesaFromForeignLlvm() {
  Dl_info owner;
  void *symbol = dlsym(RTLD_DEFAULT, "_ZN4llvm4errsEv");
  if (!symbol || !dladdr(symbol, &owner) ||
      std::strstr(owner.dli_fname, "libLLVM"))
    return;
  for (const char *driver : {"libvulkan_lvp.so", "libvulkan_radeon.so"})
    dlopen(driver, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
}

Failure Instance::open() {
  shieldMesaFromForeignLlvm();
  // Never closed, since drivers leave handlers behind.
  void *library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library)
    getFunction = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(library, "vkGetInstanceProcAddr"));
  if (!getFunction)
    return std::string("cannot load Vulkan's loader: ") + dlerror();

  const char *setting = std::getenv("TX_VULKAN_VALIDATE");
  bool validates = setting && std::string_view(setting) == "1";
  if (Failure failure = create(validates))
    return failure;
#define TX_VULKAN_LOAD(name)                                                   \
  name = TX_VULKAN_FIND(name);                                                 \
  if (!(name))                                                                 \
    return "Vulkan's loader is older than 1.2: it lacks " #name;
  TX_VULKAN_FUNCTIONS(TX_VULKAN_LOAD)
#undef TX_VULKAN_LOAD
  return validates ? listen() : Failure();
}

Failure Instance::create(bool validates) {
  auto application =
      describe<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "tensor-opt";
  application.apiVersion = VK_API_VERSION_1_2;
  auto info =
      describe<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;

  const char *layer = "VK_LAYER_KHRONOS_validation";
  std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                           VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  auto enabled = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  auto disabled = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  VkValidationFeaturesEXT checks = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                    nullptr,
                                    1,
                                    &enabled,
                                    1,
                                    &disabled};
  if (validates) {
    info.pNext = &checks;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
  }
  return check(TX_VULKAN_FIND(vkCreateInstance)(&info, nullptr, &handle),
               "start");
}

Failure Instance::listen() {
  auto info = describe<VkDebugUtilsMessengerCreateInfoEXT>(
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  info.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  info.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
  info.pUserData = this;
  info.pfnUserCallback = [](VkDebugUtilsMessageSeverityFlagBitsEXT,
                            VkDebugUtilsMessageTypeFlagsEXT,
                            const VkDebugUtilsMessengerCallbackDataEXT *message,
                            void *data) -> VkBool32 {
    auto &self = *static_cast<Instance *>(data);
    std::scoped_lock lock(self.complaintMutex);
    self.complaints =
        self.complaints.value_or("Vulkan's validation layer reports:") + "\n" +
        message->pMessage;
    // Keeps the faulty call from the driver.
    return VK_TRUE;
  };
  return check(createObject(TX_VULKAN_FIND(vkCreateDebugUtilsMessengerEXT),
                            handle, info, messenger),
               "listen to the validation layer");
}

Failure Instance::takeComplaints() {
  std::scoped_lock lock(complaintMutex);
  return std::exchange(complaints, std::nullopt);
}

Failure Instance::listDevices(std::vector<VkPhysicalDevice> &devices) const {
  uint32_t count = 0;
  // Drivers that find no hardware fail, where they could list nothing.
  if (vkEnumeratePhysicalDevices(handle, &count, nullptr) < VK_SUCCESS ||
      count == 0)
    return "there is no Vulkan device";
  devices.resize(count);
  if (Failure failure =
          check(vkEnumeratePhysicalDevices(handle, &count, devices.data()),
                "list its devices"))
    return failure;
  devices.resize(count);

  static constexpr std::array kOrder = {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                        VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                        VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
                                        VK_PHYSICAL_DEVICE_TYPE_OTHER};
  std::multimap<const VkPhysicalDeviceType *, VkPhysicalDevice> ranked;
  for (VkPhysicalDevice device : devices) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    ranked.emplace(std::ranges::find(kOrder, properties.deviceType), device);
  }
  devices.clear();
  for (auto [rank, device] : ranked)
    devices.push_back(device);
  return {};
}

} // namespace mlir::tx::runtime::vulkan
