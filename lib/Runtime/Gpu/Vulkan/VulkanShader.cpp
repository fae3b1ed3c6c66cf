// Fits a SPIR-V module to one device, and cuts single kernels out of it.

#include "VulkanShader.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace mlir::tx::runtime::vulkan {

// Numbers of the SPIR-V specification.
static constexpr uint32_t kSpirvMagic = 0x07230203;
static constexpr size_t kSpirvHeaderWords = 5;
static constexpr uint32_t kOpUndef = 1;
static constexpr uint32_t kOpName = 5;
static constexpr uint32_t kOpEntryPoint = 15;
static constexpr uint32_t kOpExecutionMode = 16;
static constexpr uint32_t kOpCapability = 17;
static constexpr uint32_t kFirstTypeOp = 19;
static constexpr uint32_t kLastTypeOp = 39;
static constexpr uint32_t kOpFunction = 54;
static constexpr uint32_t kOpVariable = 59;
static constexpr uint32_t kOpDecorate = 71;
static constexpr uint32_t kOpMemberDecorate = 72;

using Instruction = std::span<const uint32_t>;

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
    {22, &ShaderFeatures::int16, "shaderInt16"},
    {39, &ShaderFeatures::int8, "shaderInt8"},
    {4433, &ShaderFeatures::storage16, "storageBuffer16BitAccess"},
    {4448, &ShaderFeatures::storage8, "storageBuffer8BitAccess"}};

static constexpr OptionalControl kOptionalControls[] = {
    {4464, 4459, &ShaderFeatures::keepsDenormals},
    {4466, 4461, &ShaderFeatures::keepsSpecialValues},
    {4467, 4462, &ShaderFeatures::roundsToNearest}};

static bool declares(Instruction instruction, uint32_t capability) {
  return instruction[0] == (2 << 16 | kOpCapability) &&
         instruction[1] == capability;
}

static bool isUnsupportedControl(Instruction instruction,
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

static uint32_t getOpcode(Instruction instruction) {
  return instruction[0] & 0xffff;
}

/// Those that the kernel `name` needs, with the annotations of all kernels.
static std::vector<Instruction> selectKernel(Instruction rest,
                                             std::string_view name) {
  std::vector<Instruction> selected;
  uint32_t function = 0;
  Instruction variables;
  for (bool isInOther = false, isGlobal = true; !rest.empty();) {
    Instruction next = rest.first(rest[0] >> 16);
    rest = rest.subspan(next.size());
    uint32_t opcode = getOpcode(next);
    if (opcode == kOpEntryPoint) {
      if (reinterpret_cast<const char *>(&next[3]) != name)
        continue;
      function = next[2];
      variables = next.subspan(4 + name.size() / sizeof(uint32_t));
    } else if (opcode == kOpFunction) {
      isGlobal = false;
      isInOther = next[2] != function;
    }
    bool isForOther = opcode == kOpExecutionMode
                          ? next[1] != function
                          : isGlobal && opcode == kOpVariable &&
                                std::ranges::count(variables, next[2]) == 0;
    if (!isInOther && !isForOther)
      selected.push_back(next);
  }
  return selected;
}

/// Of the ids that can have a name or a decoration, those that are defined.
static std::unordered_set<uint32_t>
findIds(const std::vector<Instruction> &instructions) {
  std::unordered_set<uint32_t> ids;
  for (Instruction instruction : instructions) {
    uint32_t opcode = getOpcode(instruction);
    bool isAnnotation = opcode == kOpDecorate || opcode == kOpMemberDecorate;
    if (opcode >= kFirstTypeOp && opcode <= kLastTypeOp)
      ids.insert(instruction[1]);
    else if ((opcode == kOpUndef || opcode > kLastTypeOp) && !isAnnotation &&
             instruction.size() > 2)
      ids.insert(instruction[2]);
  }
  return ids;
}

std::vector<uint32_t> isolateKernel(std::span<const uint32_t> words,
                                    std::string_view name) {
  std::vector<Instruction> selected =
      selectKernel(words.subspan(kSpirvHeaderWords), name);
  std::unordered_set<uint32_t> ids = findIds(selected);
  std::vector<uint32_t> kept(words.begin(), words.begin() + kSpirvHeaderWords);
  for (Instruction instruction : selected) {
    uint32_t opcode = getOpcode(instruction);
    if ((opcode != kOpName && opcode != kOpDecorate) ||
        ids.contains(instruction[1]))
      kept.insert(kept.end(), instruction.begin(), instruction.end());
  }
  return kept;
}

} // namespace mlir::tx::runtime::vulkan
