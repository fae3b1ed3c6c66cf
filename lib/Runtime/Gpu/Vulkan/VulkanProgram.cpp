// The pipelines of a program's kernels on one device.

#include "VulkanProgram.h"

#include <algorithm>
#include <cstddef>

namespace mlir::tx::runtime::vulkan {

Failure VulkanProgram::load() {
  Context &context = device->context;
  words.resize(program.codeBytes / sizeof(uint32_t));
  std::copy_n(static_cast<const std::byte *>(program.code),
              words.size() * sizeof(uint32_t),
              reinterpret_cast<std::byte *>(words.data()));
  if (Failure failure = adaptShader(words, context.features))
    return context.blame(*failure);
  return {};
}

Failure VulkanProgram::compile(const TxGpuKernel &kernel,
                               VkPipeline &pipeline) {
  Context &context = device->context;
  std::vector<uint32_t> code = isolateKernel(words, kernel.name);
  auto source = describe<VkShaderModuleCreateInfo>(
      VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  source.codeSize = code.size() * sizeof(uint32_t);
  source.pCode = code.data();

  auto info = describe<VkComputePipelineCreateInfo>(
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.pName = kernel.name;
  info.layout = context.layout;
  VkResult result = context.api.vkCreateShaderModule(
      context.device, &source, nullptr, &info.stage.module);
  if (result == VK_SUCCESS) {
    result = context.api.vkCreateComputePipelines(
        context.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
    context.api.vkDestroyShaderModule(context.device, info.stage.module,
                                      nullptr);
  }
  if (Failure complaints = context.api.takeComplaints())
    return complaints;
  return check(result, std::string("compile the kernel ") + kernel.name);
}

Failure VulkanProgram::getPipeline(int64_t kernel, VkPipeline &pipeline) {
  std::scoped_lock lock(mutex);
  pipeline = pipelines[kernel];
  if (pipeline)
    return {};
  Context &context = device->context;
  const TxGpuKernel &source = program.kernels[kernel];
  const VkPhysicalDeviceLimits &limits = context.properties.limits;
  int64_t maxThreads = std::min(limits.maxComputeWorkGroupInvocations,
                                limits.maxComputeWorkGroupSize[0]);
  if (source.threads > maxThreads)
    return context.blame("has " + std::to_string(maxThreads) +
                         " threads in a block, but this model needs " +
                         std::to_string(source.threads));

  Failure failure = compile(source, pipelines[kernel]);
  pipeline = pipelines[kernel];
  return failure;
}

VulkanProgram::~VulkanProgram() {
  if (!isDriverAlive())
    return;
  const Context &context = device->context;
  for (VkPipeline pipeline : pipelines)
    context.api.vkDestroyPipeline(context.device, pipeline, nullptr);
}

} // namespace mlir::tx::runtime::vulkan
