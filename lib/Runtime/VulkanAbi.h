// What the compiler's SPIR-V and the Vulkan runtime agree on.

#ifndef TENSOR_OPT_LIB_RUNTIME_VULKANABI_H
#define TENSOR_OPT_LIB_RUNTIME_VULKANABI_H

#include <cstdint>

namespace mlir::tx::runtime {

/// The 64-bit push constants that every device has. If a kernel has more
/// parameters, the last of these is the address of the rest.
inline constexpr int64_t kVulkanPushedWords = 16;

/// The workgroup memory that a kernel may take, and that a device must have.
inline constexpr int64_t kVulkanSharedBytes = 32768;

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_VULKANABI_H
