// What stays on the devices between the calls of one entry point.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_RESIDENTS_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_RESIDENTS_H

#include "Buffer.h"

#include <map>
#include <mutex>
#include <utility>

namespace mlir::tx::runtime {

/// Of one device. Thread-safe. The first call to need a thing puts it there.
class Residents {
public:
  explicit Residents(std::shared_ptr<void> device)
      : device(std::move(device)) {}

  bool isOn(const std::shared_ptr<void> &other) const {
    return device == other;
  }
  /// `code` is the same in all calls.
  Failure getProgram(Queue &queue, const TxGpuProgram &code,
                     LoadedProgram *&loaded);
  Failure getConstant(const Memories &memories, void *data, uint64_t bytes,
                      DeviceAddress &address);

private:
  const std::shared_ptr<void> device;
  std::mutex mutex;
  std::unique_ptr<LoadedProgram> program;
  std::map<std::pair<const void *, uint64_t>, std::shared_ptr<void>> constants;
};

/// Thread-safe.
class ResidentsByDevice {
public:
  /// Those of the queue's device. They start anew if it replaces a lost one.
  std::shared_ptr<Residents> get(int32_t ordinal, Queue &queue);

private:
  std::mutex mutex;
  std::map<int32_t, std::shared_ptr<Residents>> byOrdinal;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_RESIDENTS_H
