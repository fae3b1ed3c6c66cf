// Runs the host code of a GPU model. Does not depend on LLVM.

#ifndef TENSOR_OPT_LIB_RUNTIME_GPUEXECUTOR_H
#define TENSOR_OPT_LIB_RUNTIME_GPUEXECUTOR_H

#include "Runtime.h"

#include "tensor-opt-c/Tensor.h"

#include <cstdint>

namespace mlir::tx::runtime {

class ResidentsByDevice;

enum class GpuApi : uint8_t { Cuda, Vulkan };

/// A `TxBuffer` of addresses, not handles. An empty tensor of the caller's
/// still has `data` that is not null.
struct GpuArgument {
  TxBuffer buffer;
  /// Of the caller's elements; ignored where the callee allocates.
  uint64_t bytes;
  /// Of the caller's elements too: the placement says where new results go.
  bool isOnDevice;
};

/// Keeps the kernels and constants of one entry point on each device that has
/// run it. Needs no driver before the first call. Thread-safe.
class GpuExecutor {
public:
  GpuExecutor(GpuApi api, TxEntry entry);
  ~GpuExecutor();

  /// As `Runtime::call`. Host code uses the threads and memory of `runtime`.
  /// Tensors on the device need no alignment.
  CallResult call(Runtime &runtime, std::span<const GpuArgument> inputs,
                  std::span<const GpuArgument> outputs,
                  const TxPlacement &placement = {}) const;

private:
  GpuApi api;
  TxEntry entry;
  std::unique_ptr<ResidentsByDevice> residents;
};

/// Copies CUDA memory to the host once the placement's stream has written it.
/// Returns the error, if any.
std::optional<std::string> readCudaMemory(const TxPlacement &placement,
                                          void *target, const void *source,
                                          uint64_t bytes);

/// Lets the stream `consumer` use a result that a call with `placement` left on
/// the device: it waits for the result, whose memory is not reused under it.
std::optional<std::string> shareCudaResult(const TxPlacement &placement,
                                           const void *data, void *consumer);

/// For a runtime that may be unloaded, in which every model and result must
/// then hold a lease. The end of the last one waits for the CUDA devices, and
/// gives the driver back all that was kept on them.
std::shared_ptr<void> leaseCudaDevices();

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_GPUEXECUTOR_H
