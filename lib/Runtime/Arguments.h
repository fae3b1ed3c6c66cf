// Checks the tensors of a call. Each check returns its error, if any.

#ifndef TENSOR_OPT_LIB_RUNTIME_ARGUMENTS_H
#define TENSOR_OPT_LIB_RUNTIME_ARGUMENTS_H

#include "tensor-opt-c/Tensor.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mlir::tx::runtime {

uint64_t countBytes(const TxTensor &tensor);

/// As IR spells it: "tensor<?x3xf32>".
std::string describeType(const TxValueInfo &info);

/// The error lacks its subject: "must be ..., but is ...".
std::optional<std::string> checkType(const TxValueInfo &info,
                                     const TxTensor &tensor);

/// Require one tensor for each of `infos`, with its type.
std::optional<std::string> checkInputs(std::span<const TxValueInfo> infos,
                                       std::span<const TxTensor> inputs);
std::optional<std::string> checkOutputs(std::span<const TxValueInfo> infos,
                                        std::span<const TxTensor> outputs);

/// Requires each output to share no byte with an input or another output.
/// `infos` are those of the inputs.
std::optional<std::string> checkOverlap(std::span<const TxValueInfo> infos,
                                        std::span<const TxTensor> inputs,
                                        std::span<const TxTensor> outputs);

/// Requires `device` to reach the memory and the GPU that a call names.
std::optional<std::string> checkPlacement(std::string_view device,
                                          const TxPlacement &placement,
                                          std::span<const TxTensor> inputs,
                                          std::span<const TxTensor> outputs);

/// Requires sizes and elements that generated code can take as they are. An
/// output's elements are not read.
std::optional<std::string> checkMemory(std::span<const TxTensor> inputs,
                                       std::span<const TxTensor> outputs);

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_ARGUMENTS_H
