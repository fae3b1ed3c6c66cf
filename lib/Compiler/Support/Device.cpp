// The devices' names.

#include "tensor-opt/Compiler/Device.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace mlir::tx {

static constexpr std::array kDeviceNames = {"cpu", "cuda", "vulkan",
                                            "interpreter"};

llvm::Expected<Device> parseDevice(llvm::StringRef name) {
  for (auto [index, known] : llvm::enumerate(kDeviceNames))
    if (name == known)
      return static_cast<Device>(index);
  return llvm::createStringError(
      "device '" + name +
      "' is unknown: expected cpu, cuda, vulkan or interpreter");
}

const char *getName(Device device) {
  return kDeviceNames[static_cast<size_t>(device)];
}

} // namespace mlir::tx
