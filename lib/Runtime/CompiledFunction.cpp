// Turns a call's tensors into the buffers of its device.

#include "CompiledFunction.h"

#include "Arguments.h"
#include "GpuExecutor.h"

namespace mlir::tx::runtime {

CompiledFunction::CompiledFunction(std::string_view device, TxEntry entry,
                                   std::span<const TxValueInfo> inputs,
                                   std::span<const TxValueInfo> results)
    : device(device), entry(entry), inputInfos(inputs), resultInfos(results) {
  if (device != "cpu")
    gpu = std::make_unique<GpuExecutor>(
        device == "cuda" ? GpuApi::Cuda : GpuApi::Vulkan, entry);
}

CompiledFunction::~CompiledFunction() = default;

static TxBuffer toBuffer(const TxTensor &tensor) {
  // An empty tensor may have no address, but null asks for an allocation.
  alignas(16) static char nowhere;
  return {tensor.data ? tensor.data : &nowhere,
          const_cast<int64_t *>(tensor.sizes)};
}

/// Those of `buffers` for which there are no `tensors` are new results.
static std::vector<GpuArgument> toArguments(std::span<const TxBuffer> buffers,
                                            std::span<const TxTensor> tensors) {
  std::vector<GpuArgument> arguments;
  arguments.reserve(buffers.size());
  for (size_t k = 0; k < buffers.size(); ++k)
    arguments.push_back(tensors.empty()
                            ? GpuArgument{buffers[k], 0, false}
                            : GpuArgument{buffers[k], countBytes(tensors[k]),
                                          tensors[k].isOnDevice});
  return arguments;
}

CompiledFunction::Outcome
CompiledFunction::call(Runtime &runtime, const TxPlacement &placement,
                       std::span<const TxTensor> inputs,
                       std::span<const TxTensor> outputs) const {
  Outcome outcome;
  outcome.error = checkInputs(inputInfos, inputs);
  if (!outcome.error && !outputs.empty())
    outcome.error = checkOutputs(resultInfos, outputs);
  if (!outcome.error)
    outcome.error = checkPlacement(device, placement, inputs, outputs);
  if (outcome.error)
    return outcome;

  for (size_t k = 0; k < resultInfos.size(); ++k) {
    const int64_t *sizes =
        outputs.empty() ? resultInfos[k].sizes : outputs[k].sizes;
    outcome.sizes.insert(outcome.sizes.end(), sizes,
                         sizes + resultInfos[k].rank);
  }
  std::vector<TxBuffer> buffers;
  buffers.reserve(inputs.size() + resultInfos.size());
  for (const TxTensor &input : inputs)
    buffers.push_back(toBuffer(input));
  int64_t *sizes = outcome.sizes.data();
  for (size_t k = 0; k < resultInfos.size(); ++k) {
    buffers.push_back(outputs.empty() ? TxBuffer{nullptr, sizes}
                                      : toBuffer(outputs[k]));
    sizes += resultInfos[k].rank;
  }

  std::span sources = std::span(buffers).first(inputs.size());
  std::span targets = std::span(buffers).subspan(inputs.size());
  static_cast<CallResult &>(outcome) =
      gpu ? gpu->call(runtime, toArguments(sources, inputs),
                      toArguments(targets, outputs), placement)
          : runtime.call(entry, sources, targets);
  return outcome;
}

} // namespace mlir::tx::runtime
