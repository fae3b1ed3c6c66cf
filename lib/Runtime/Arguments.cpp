// The checks that the compiler and a stored library share.

#include "Arguments.h"

#include "Support/Elements.h"
#include "Support/Escape.h"
#include "tensor-opt/Support/Limits.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace mlir::tx::runtime {

uint64_t countBytes(const TxTensor &tensor) {
  return std::accumulate(tensor.sizes, tensor.sizes + tensor.rank,
                         kElementInfos[tensor.elementType].bytes,
                         std::multiplies<>());
}

std::string describeType(const TxValueInfo &info) {
  std::string text = info.hasRank ? "tensor<" : "tensor<*x";
  for (int64_t size : std::span(info.sizes, info.rank))
    text += size == TX_DYNAMIC ? "?x" : std::to_string(size) + "x";
  return text + kElementInfos[info.elementType].name + ">";
}

std::optional<std::string> checkType(const TxValueInfo &info,
                                     const TxTensor &tensor) {
  auto fits = [](int64_t declared, int64_t size) {
    return declared == TX_DYNAMIC || declared == size;
  };
  if (tensor.elementType == info.elementType &&
      (!info.hasRank ||
       std::ranges::equal(std::span(info.sizes, info.rank),
                          std::span(tensor.sizes, tensor.rank), fits)))
    return std::nullopt;
  return "must be " + describeType(info) + ", but is " +
         describeType(
             {"", tensor.elementType, true, tensor.rank, tensor.sizes});
}

static std::string expectCount(size_t count, const char *noun) {
  return "expected " + std::to_string(count) + " " + noun +
         (count == 1 ? "" : "s");
}

static std::string nameInput(const TxValueInfo &info) {
  return "input '" + escape(info.name) + "'";
}

static std::string nameOutput(size_t index) {
  return "output " + std::to_string(index);
}

std::optional<std::string> checkInputs(std::span<const TxValueInfo> infos,
                                       std::span<const TxTensor> inputs) {
  if (inputs.size() != infos.size()) {
    std::string names;
    for (size_t k = 0; k < infos.size(); ++k)
      names.append(k ? ", " : "").append(escape(infos[k].name));
    return expectCount(infos.size(), "input") + ", for [" + names +
           "], but got " + std::to_string(inputs.size());
  }
  for (size_t k = 0; k < infos.size(); ++k)
    if (std::optional<std::string> error = checkType(infos[k], inputs[k]))
      return nameInput(infos[k]) + " " + *error;
  return std::nullopt;
}

std::optional<std::string> checkOutputs(std::span<const TxValueInfo> infos,
                                        std::span<const TxTensor> outputs) {
  if (outputs.size() != infos.size())
    return expectCount(infos.size(), "output") + ", but got " +
           std::to_string(outputs.size());
  for (size_t k = 0; k < infos.size(); ++k)
    if (std::optional<std::string> error = checkType(infos[k], outputs[k]))
      return nameOutput(k) + " " + *error;
  return std::nullopt;
}

static bool shareBytes(const TxTensor &lhs, const TxTensor &rhs) {
  auto left = reinterpret_cast<uintptr_t>(lhs.data);
  auto right = reinterpret_cast<uintptr_t>(rhs.data);
  return lhs.isOnDevice == rhs.isOnDevice &&
         std::max(left, right) <
             std::min(left + countBytes(lhs), right + countBytes(rhs));
}

std::optional<std::string> checkOverlap(std::span<const TxValueInfo> infos,
                                        std::span<const TxTensor> inputs,
                                        std::span<const TxTensor> outputs) {
  for (size_t k = 0; k < outputs.size(); ++k) {
    for (size_t j = 0; j < inputs.size(); ++j)
      if (shareBytes(outputs[k], inputs[j]))
        return nameOutput(k) + " overlaps " + nameInput(infos[j]);
    for (size_t j = 0; j < k; ++j)
      if (shareBytes(outputs[k], outputs[j]))
        return nameOutput(k) + " overlaps " + nameOutput(j);
  }
  return std::nullopt;
}

std::optional<std::string> checkPlacement(std::string_view device,
                                          const TxPlacement &placement,
                                          std::span<const TxTensor> inputs,
                                          std::span<const TxTensor> outputs) {
  if (device == "cuda")
    return std::nullopt;
  auto refuse = [&](const std::string &wish) {
    return wish + ", but the model's device is '" + std::string(device) + "'";
  };
  for (size_t k = 0; k < inputs.size(); ++k)
    if (inputs[k].isOnDevice)
      return refuse("input " + std::to_string(k) + " is in CUDA memory");
  for (size_t k = 0; k < outputs.size(); ++k)
    if (outputs[k].isOnDevice)
      return refuse(nameOutput(k) + " is in CUDA memory");
  if (placement.keepsResultsOnDevice || placement.stream || placement.allocator)
    return refuse("the call asks for CUDA memory or a CUDA stream");
  if (placement.ordinal != 0 && device != "vulkan")
    return refuse("the call asks for GPU " + std::to_string(placement.ordinal));
  return std::nullopt;
}

static std::optional<std::string> checkSizes(std::span<const int64_t> sizes) {
  for (int64_t size : sizes)
    if (size < 0 || size > kMaxSize)
      return "it has the size " + std::to_string(size);
  if (std::ranges::find(sizes, 0) != sizes.end())
    return std::nullopt;
  int64_t count = 1;
  for (int64_t size : sizes) {
    if (size > kMaxSize / count)
      return "it has too many elements";
    count *= size;
  }
  return std::nullopt;
}

static std::optional<std::string> checkElements(const TxTensor &tensor,
                                                bool isRead) {
  if (static_cast<unsigned>(tensor.elementType) >= kElementInfos.size())
    return std::to_string(tensor.elementType) + " is no element type";
  if (tensor.rank != 0 && !tensor.sizes)
    return "it has axes, but no sizes";
  if (auto error = checkSizes({tensor.sizes, tensor.rank}))
    return error;
  uint64_t bytes = countBytes(tensor);
  if (bytes != 0 && !tensor.data)
    return "it has elements, but no data";
  if (bytes == 0 || tensor.isOnDevice)
    return std::nullopt;
  uint64_t width = kElementInfos[tensor.elementType].bytes;
  if (reinterpret_cast<uintptr_t>(tensor.data) % width != 0)
    return "its elements are not aligned to " + std::to_string(width) +
           " bytes";
  const auto *data = static_cast<const uint8_t *>(tensor.data);
  if (isRead && tensor.elementType == TxBool &&
      std::accumulate(data, data + bytes, 0, std::bit_or<>()) > 1)
    return "it has a boolean that is neither 0 nor 1";
  return std::nullopt;
}

std::optional<std::string> checkMemory(std::span<const TxTensor> inputs,
                                       std::span<const TxTensor> outputs) {
  for (size_t k = 0; k < inputs.size(); ++k)
    if (auto error = checkElements(inputs[k], /*isRead=*/true))
      return "input " + std::to_string(k) + ": " + *error;
  for (size_t k = 0; k < outputs.size(); ++k)
    if (auto error = checkElements(outputs[k], /*isRead=*/false))
      return nameOutput(k) + ": " + *error;
  return std::nullopt;
}

} // namespace mlir::tx::runtime
