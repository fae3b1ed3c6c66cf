// An entry point of any device, in the JIT and in a stored library alike.

#ifndef TENSOR_OPT_LIB_RUNTIME_COMPILEDFUNCTION_H
#define TENSOR_OPT_LIB_RUNTIME_COMPILEDFUNCTION_H

#include "Runtime.h"

#include "tensor-opt-c/Tensor.h"

#include <string_view>

namespace mlir::tx::runtime {

class GpuExecutor;

/// Thread-safe.
class CompiledFunction {
public:
  struct Outcome : CallResult {
    /// Those of each result in turn.
    std::vector<int64_t> sizes;
  };

  /// `device` is "cpu", "cuda" or "vulkan". The arguments outlive the function.
  CompiledFunction(std::string_view device, TxEntry entry,
                   std::span<const TxValueInfo> inputs,
                   std::span<const TxValueInfo> results);
  ~CompiledFunction();

  /// Checks types and placement, and runs the function on the threads and
  /// memory of `runtime`. If there are `outputs`, the results are computed in
  /// them. The tensors must pass `checkMemory` and `checkOverlap`.
  Outcome call(Runtime &runtime, const TxPlacement &placement,
               std::span<const TxTensor> inputs,
               std::span<const TxTensor> outputs) const;

private:
  std::string_view device;
  TxEntry entry;
  std::span<const TxValueInfo> inputInfos;
  std::span<const TxValueInfo> resultInfos;
  /// Null for the CPU.
  std::unique_ptr<GpuExecutor> gpu;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_COMPILEDFUNCTION_H
