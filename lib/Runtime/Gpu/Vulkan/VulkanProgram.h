// The pipelines of a program's kernels on one device.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANPROGRAM_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANPROGRAM_H

#include "VulkanDevice.h"

#include <utility>

namespace mlir::tx::runtime::vulkan {

/// A kernel is compiled at its first launch, since many never have one.
class VulkanProgram : public LoadedProgram {
public:
  VulkanProgram(std::shared_ptr<Device> device, const TxGpuProgram &program)
      : device(std::move(device)), program(program),
        pipelines(program.kernelCount) {}
  ~VulkanProgram() override;

  Failure load();
  Failure getPipeline(int64_t kernel, VkPipeline &pipeline);

private:
  Failure compile(const TxGpuKernel &kernel, VkPipeline &pipeline);

  std::shared_ptr<Device> device;
  const TxGpuProgram &program;
  /// The module of all kernels, as the device can take it.
  std::vector<uint32_t> words;
  std::mutex mutex;
  std::vector<VkPipeline> pipelines;
};

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANPROGRAM_H
