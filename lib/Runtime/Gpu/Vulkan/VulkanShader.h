// Fits a SPIR-V module to what one device can do.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANSHADER_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANSHADER_H

#include "Runtime/Gpu/Queue.h"

#include <string_view>
#include <vector>

namespace mlir::tx::runtime::vulkan {

/// What a device may lack, and only some programs need.
struct ShaderFeatures {
  bool int8 = false, int16 = false, float64 = false;
  bool storage8 = false, storage16 = false;

  struct FloatControl {
    bool onFloat32 = false, onFloat64 = false;
  };
  FloatControl keepsDenormals, keepsSpecialValues, roundsToNearest;
};

/// Drops the float controls that the device lacks. Fails if it lacks any other
/// capability, with a text that continues the device's name.
Failure adaptShader(std::vector<uint32_t> &words,
                    const ShaderFeatures &features);

/// A module of one kernel of `words`, which `adaptShader` has accepted. Drivers
/// parse a whole module for each pipeline, and some count all of its workgroup
/// memory against the limit for one kernel.
std::vector<uint32_t> isolateKernel(std::span<const uint32_t> words,
                                    std::string_view name);

} // namespace mlir::tx::runtime::vulkan

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_VULKAN_VULKANSHADER_H
