// What can run a model.

#ifndef TENSOR_OPT_COMPILER_DEVICE_H
#define TENSOR_OPT_COMPILER_DEVICE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>

namespace mlir::tx {

enum class Device : uint8_t { Cpu, Cuda, Vulkan, Interpreter };

llvm::Expected<Device> parseDevice(llvm::StringRef name);

/// What `parseDevice` takes.
const char *getName(Device device);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_DEVICE_H
