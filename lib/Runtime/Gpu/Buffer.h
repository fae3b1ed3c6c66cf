// What a handle stands for: elements on the host, on the device, or on both.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_BUFFER_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_BUFFER_H

#include "Queue.h"
#include "Runtime/MemoryPool.h"

#include "tensor-opt-c/Tensor.h"

namespace mlir::tx::runtime {

/// Where the buffers of one call get their memory.
struct Memories {
  const std::shared_ptr<MemoryPool> &host;
  Queue &queue;
  const TxPlacement &placement;
};

/// Each side gets memory when it first uses the buffer, and a copy whenever the
/// other side has written since. Aligned as `TxContext::allocate` promises.
class alignas(MemoryPool::kAlignment) Buffer {
public:
  enum class Side : uint8_t { Host, Device };

  /// `source`, if any, names the op to blame for a lack of memory.
  Buffer(const Memories &memories, uint64_t bytes, const char *source = nullptr)
      : memories(memories), bytes(bytes), source(source) {}
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  uint64_t getBytes() const { return bytes; }
  void *getHostAddress() const { return host; }
  DeviceAddress getDeviceAddress() const { return device; }

  /// Makes the caller's `data` the memory of `side`, or its source if kernels
  /// cannot use it as it is.
  Failure borrowInput(Side side, void *data);
  /// The same for an output, whose elements arrive by `deliverOutput`.
  void borrowOutput(Side side, void *data);
  Failure deliverOutput(Side side, void *data);

  /// Gives `side` the current elements.
  Failure use(Side side, bool writes);
  Failure read(uint64_t offset, uint64_t count, void *target);

  /// Hands over the memory that `use` has found for `side`.
  std::shared_ptr<void> detach(Side side,
                               Queue::Users users = Queue::Users::ThisStream);

private:
  enum class Origin : uint8_t { Borrowed, Queue, Allocator };

  bool isNewerOnDevice() const { return isCurrentOnDevice && !isCurrentOnHost; }
  Failure updateHost();
  Failure updateDevice();
  Failure allocateOnDevice();
  std::string blame(const std::string &shortage) const;

  const Memories &memories;
  uint64_t bytes;
  const char *source;
  void *host = nullptr;
  /// Empty if `host` is borrowed.
  MemoryPool::Block block;
  DeviceAddress device = 0;
  Origin origin = Origin::Borrowed;
  /// For the caller's allocator.
  void *owner = nullptr;
  /// Neither holds before the first write.
  bool isCurrentOnHost = false;
  bool isCurrentOnDevice = false;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_BUFFER_H
