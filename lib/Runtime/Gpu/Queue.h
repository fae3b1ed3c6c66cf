// What the runtime needs of a GPU's driver.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPU_QUEUE_H
#define TENSOR_OPT_LIB_RUNTIME_GPU_QUEUE_H

#include "tensor-opt-c/Gpu.h"

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace mlir::tx::runtime {

/// Why something failed; empty on success.
using Failure = std::optional<std::string>;

/// As a kernel sees it.
using DeviceAddress = uint64_t;

inline DeviceAddress toAddress(const void *pointer) {
  return std::bit_cast<DeviceAddress>(pointer);
}
inline void *toPointer(DeviceAddress address) {
  return std::bit_cast<void *>(address);
}

/// A program that one device has loaded. Any thread may destroy it, at any
/// time outside a call of that program: also at exit, and after a fork.
class LoadedProgram {
public:
  virtual ~LoadedProgram() = default;
};

/// The work of one call, which takes effect in order. It stays on the thread
/// that opened it, and may be destroyed with work undone after a failure.
/// No size or count is 0.
class Queue {
public:
  virtual ~Queue() = default;

  /// Keeps the device open between calls, and tells it from one that was lost.
  /// Null if it outlives every model.
  virtual std::shared_ptr<void> retainDevice() { return nullptr; }

  /// The result serves every queue of the device. `program` outlives it.
  virtual Failure load(const TxGpuProgram &program,
                       std::unique_ptr<LoadedProgram> &loaded) = 0;

  /// `bytes` is a multiple of 16, and so is `address`.
  virtual Failure allocate(uint64_t bytes, DeviceAddress &address) = 0;
  /// Work that is queued already may still use the memory.
  virtual void release(DeviceAddress address) = 0;

  /// Who goes on to use detached memory.
  enum class Users : uint8_t { ThisStream, AnyStream };
  /// Instead of `release`: the memory lives as long as the result, which may be
  /// dropped whenever a `LoadedProgram` may.
  virtual std::shared_ptr<void> detach(DeviceAddress address, uint64_t bytes,
                                       Users users) = 0;

  /// `target` is a whole allocation. `source` may change once this returns.
  virtual Failure upload(DeviceAddress target, const void *source,
                         uint64_t bytes) = 0;
  /// Waits for the bytes, which start `offset` bytes into an allocation.
  virtual Failure download(void *target, DeviceAddress source, uint64_t offset,
                           uint64_t bytes) = 0;
  /// Between whole allocations.
  virtual Failure copy(DeviceAddress target, DeviceAddress source,
                       uint64_t bytes) = 0;

  /// Whether a kernel with no checks may still report `TX_GPU_LOOPS_CUT`.
  virtual bool mayCutLoops() const { return false; }
  virtual int64_t getMaxBlocks() const = 0;
  /// `words` are all of the kernel's parameters, the two implied ones included.
  virtual Failure launch(LoadedProgram &program, int64_t kernel, int64_t blocks,
                         std::span<uint64_t> words) = 0;

  /// Returns when all work so far is done. A call that downloads nothing may
  /// end without it.
  virtual Failure wait() = 0;
};

/// Each loads its driver and opens the device at first use. Thread-safe. They
/// fail in the child of a fork whose parent had loaded the driver.
Failure openCudaQueue(int32_t ordinal, void *stream,
                      std::unique_ptr<Queue> &queue);
Failure openVulkanQueue(int32_t ordinal, std::unique_ptr<Queue> &queue);

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_GPU_QUEUE_H
