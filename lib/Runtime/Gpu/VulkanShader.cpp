// Reads the capabilities and execution modes of a SPIR-V module.

#include "VulkanShader.h"

#include <utility>

namespace mlir::tx::runtime::vulkan {

// Numbers of the SPIR-V specification.
static constexpr uint32_t kSpirvMagic = 0x07230203;
static constexpr size_t kSpirvHeaderWords = 5;
static constexpr uint32_t kOpExecutionMode = 16;
static constexpr uint32_t kOpCapability = 17;

namespace {
struct NeededFeature {
  uint32_t capability;
  bool ShaderFeatures::*isPresent;
  const char *description;
};

struct OptionalControl {
  uint32_t capability;
  uint32_t mode;
  ShaderFeatures::FloatControl ShaderFeatures::*support;
};
} // namespace

static constexpr NeededFeature kNeededFeatures[] = {
    {10, &ShaderFeatures::float64, "shaderFloat64"},
    {12, &ShaderFeatures::atomics64,
     "shaderBufferInt64Atomics or shaderSharedInt64Atomics"},
    {22, &ShaderFeatures::int16, "shaderInt16"},
    {39, &ShaderFeatures::int8, "shaderInt8"},
    {4433, &ShaderFeatures::storage16, "storageBuffer16BitAccess"},
    {4448, &ShaderFeatures::storage8, "storageBuffer8BitAccess"}};

static constexpr OptionalControl kOptionalControls[] = {
    {4464, 4459, &ShaderFeatures::keepsDenormals},
    {4466, 4461, &ShaderFeatures::keepsSpecialValues},
    {4467, 4462, &ShaderFeatures::roundsToNearest}};

static bool declares(std::span<const uint32_t> instruction,
                     uint32_t capability) {
  return instruction[0] == (2 << 16 | kOpCapability) &&
         instruction[1] == capability;
}

static bool isUnsupportedControl(std::span<const uint32_t> instruction,
                                 const ShaderFeatures &features) {
  for (auto [capability, mode, support] : kOptionalControls) {
    auto [onFloat32, onFloat64] = features.*support;
    if (declares(instruction, capability))
      return !onFloat32 && !onFloat64;
    if (instruction[0] == (4 << 16 | kOpExecutionMode) &&
        instruction[2] == mode)
      return !(instruction[3] == 32 ? onFloat32 : onFloat64);
  }
  return false;
}

Failure adaptShader(std::vector<uint32_t> &words,
                    const ShaderFeatures &features) {
  const char *malformed = "cannot load code that is not SPIR-V";
  if (words.size() < kSpirvHeaderWords || words[0] != kSpirvMagic)
    return malformed;
  std::vector<uint32_t> kept(words.begin(), words.begin() + kSpirvHeaderWords);
  for (auto rest = std::span(words).subspan(kSpirvHeaderWords);
       !rest.empty();) {
    size_t length = rest[0] >> 16;
    if (length == 0 || length > rest.size())
      return malformed;
    std::span instruction = rest.first(length);
    rest = rest.subspan(length);
    for (auto [capability, isPresent, description] : kNeededFeatures)
      if (declares(instruction, capability) && !(features.*isPresent))
        return std::string("lacks the feature ") + description +
               ", which this model needs";
    if (!isUnsupportedControl(instruction, features))
      kept.insert(kept.end(), instruction.begin(), instruction.end());
  }
  words = std::move(kept);
  return {};
}

} // namespace mlir::tx::runtime::vulkan
