// Loads programs and uploads constants, once for each device.

#include "Residents.h"

namespace mlir::tx::runtime {

std::shared_ptr<Residents> ResidentsByDevice::get(int32_t ordinal,
                                                  Queue &queue) {
  std::shared_ptr<void> device = queue.retainDevice();
  std::scoped_lock lock(mutex);
  std::shared_ptr<Residents> &kept = byOrdinal[ordinal];
  if (!kept || !kept->isOn(device))
    kept = std::make_shared<Residents>(std::move(device));
  return kept;
}

Failure Residents::getProgram(Queue &queue, const TxGpuProgram &code,
                              LoadedProgram *&loaded) {
  std::scoped_lock lock(mutex);
  Failure failure = program ? Failure() : queue.load(code, program);
  loaded = program.get();
  return failure;
}

Failure Residents::getConstant(const Memories &memories, void *data,
                               uint64_t bytes, DeviceAddress &address) {
  std::scoped_lock lock(mutex);
  std::shared_ptr<void> &kept = constants[{data, bytes}];
  if (!kept) {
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
    kept = buffer.detach(Buffer::Side::Device, Queue::Users::AnyStream);
  }
  address = toAddress(kept.get());
  return {};
}

} // namespace mlir::tx::runtime
