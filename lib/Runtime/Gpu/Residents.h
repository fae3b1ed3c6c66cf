// What stays on the devices between the calls of one entry point.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_RESIDENTS_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_RESIDENTS_H

#include "Buffer.h"

#include <map>
#include <mutex>
#include <tuple>

namespace mlir::tx::runtime {

/// Thread-safe. The first call to need a thing on a device puts it there.
class Residents {
public:
  void retainDevice(const Memories &memories);
  Failure getProgram(const Memories &memories, const TxGpuProgram &program,
                     LoadedProgram *&loaded);
  Failure getConstant(const Memories &memories, void *data, uint64_t bytes,
                      DeviceAddress &address);

private:
  struct Constant {
    DeviceAddress address = 0;
    std::shared_ptr<void> memory;
  };

  std::mutex mutex;
  /// Each key begins with the device's ordinal.
  std::map<int32_t, std::shared_ptr<void>> devices;
  std::map<std::tuple<int32_t, const TxGpuProgram *>,
           std::unique_ptr<LoadedProgram>>
      programs;
  std::map<std::tuple<int32_t, const void *, uint64_t>, Constant> constants;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_RESIDENTS_H
