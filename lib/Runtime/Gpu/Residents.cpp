// Loads programs and uploads constants, once for each device.

#include "Residents.h"

namespace mlir::tx::runtime {

void Residents::retainDevice(const Memories &memories) {
  if (std::shared_ptr<void> device = memories.queue.retainDevice()) {
    std::scoped_lock lock(mutex);
    devices[memories.placement.ordinal] = std::move(device);
  }
}

Failure Residents::getProgram(const Memories &memories,
                              const TxGpuProgram &program,
                              LoadedProgram *&loaded) {
  std::scoped_lock lock(mutex);
  std::unique_ptr<LoadedProgram> &kept =
      programs[{memories.placement.ordinal, &program}];
  if (!kept) {
    std::unique_ptr<LoadedProgram> fresh;
    if (Failure failure = memories.queue.load(program, fresh))
      return failure;
    kept = std::move(fresh);
  }
  loaded = kept.get();
  return {};
}

Failure Residents::getConstant(const Memories &memories, void *data,
                               uint64_t bytes, DeviceAddress &address) {
  std::scoped_lock lock(mutex);
  Constant &kept = constants[{memories.placement.ordinal, data, bytes}];
  if (!kept.address) {
    // The caller's allocator serves one stream, but a constant serves all.
    TxPlacement placement = memories.placement;
    placement.allocator = nullptr;
    Memories own{memories.host, memories.queue, placement};
    Buffer buffer(own, bytes);
    Failure failure = buffer.borrowInput(Buffer::Side::Host, data);
    if (!failure)
      failure = buffer.use(Buffer::Side::Device, /*writes=*/false);
    if (!failure)
      failure = memories.queue.wait();
    if (failure)
      return failure;
    kept = {buffer.getDeviceAddress(),
            buffer.detach(Buffer::Side::Device, Queue::Users::AnyStream)};
  }
  address = kept.address;
  return {};
}

} // namespace mlir::tx::runtime
