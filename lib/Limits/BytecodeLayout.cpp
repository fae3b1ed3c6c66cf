// Upstream's reader writes outside its arrays if a table has more entries than
// it announces, or if the order of a value's uses names one that is not there.
// It often survives that, so no trial can tell. This follows the counts and
// indices of the format, which need no dialect, before the reader runs.

#include "Limits/Checks.h"

#include "mlir/Bytecode/Encoding.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/SaveAndRestore.h"

#include <array>
#include <bit>
#include <stdexcept>

using namespace mlir;
using namespace mlir::tx;

static void requireSound(bool holds, const char *otherwise) {
  if (!holds)
    throw std::invalid_argument(std::string("the bytecode is damaged: ") +
                                otherwise);
}

namespace {
class ByteCursor {
public:
  explicit ByteCursor(StringRef bytes) : rest(bytes) {}

  size_t getSize() const { return rest.size(); }

  StringRef take(uint64_t count) {
    requireSound(count <= rest.size(), "it ends in the middle of a part");
    return std::exchange(rest, rest.drop_front(count)).take_front(count);
  }

  uint8_t takeByte() { return take(1).front(); }

  /// The first byte's trailing zeros count the bytes that follow.
  uint64_t takeNumber() {
    uint8_t first = takeByte();
    int more = std::countr_zero(first);
    uint64_t high = 0;
    for (uint8_t byte : llvm::reverse(take(more)))
      high = high << 8 | byte;
    return first == 0 ? high : (high << 8 | first) >> (more + 1);
  }

  std::pair<uint64_t, bool> takeNumberAndFlag() {
    uint64_t both = takeNumber();
    return {both >> 1, both & 1};
  }

  void skipNumbers(uint64_t count) {
    for (; count > 0; --count)
      takeNumber();
  }

  void skipString() {
    take(rest.find('\0'));
    takeByte();
  }

  /// The section's kind and its contents.
  std::pair<uint8_t, StringRef> takeSection() {
    constexpr uint8_t kIsAligned = 0x80;
    uint8_t kind = takeByte();
    uint64_t size = takeNumber();
    if (kind & kIsAligned) {
      uint64_t alignment = takeNumber();
      requireSound(std::has_single_bit(alignment),
                   "an alignment is no power of two");
      take(llvm::offsetToAlignedAddr(rest.data(), llvm::Align(alignment)));
    }
    return {kind & ~kIsAligned, take(size)};
  }

private:
  StringRef rest;
};

/// Numbers the values as the reader does, to count their uses.
class IrLayout {
public:
  IrLayout(uint64_t version, size_t bytes) : version(version), bytes(bytes) {}

  /// The top block has no region, and so its values cannot be used.
  void readTop(ByteCursor in) { readBlock(in); }

private:
  struct ValueUses {
    uint64_t count = 0;
    /// The last that an order names.
    uint64_t lastNamed = 0;
  };

  void readRegion(ByteCursor &in);
  void readBlock(ByteCursor &in);
  void readOp(ByteCursor &in);
  void readRegions(ByteCursor &in);
  /// Gives the position of the first.
  size_t define(uint64_t count);
  void readUseOrders(ByteCursor &in, size_t first, uint64_t count);

  uint64_t version;
  size_t bytes;
  /// Those of all the regions around, from the outside in.
  std::vector<ValueUses> values;
  /// Operands count from the nearest op that is isolated from above.
  size_t firstVisible = 0;
  size_t nextDefined = 0;
  int64_t depth = 0;
};
} // namespace

void IrLayout::readRegion(ByteCursor &in) {
  uint64_t blocks = in.takeNumber();
  if (blocks == 0)
    return;
  size_t first = values.size();
  uint64_t count = in.takeNumber();
  requireSound(count <= bytes - first, "a region claims too many values");
  values.resize(first + count);
  llvm::SaveAndRestore outer(nextDefined, first);
  for (; blocks > 0; --blocks)
    readBlock(in);
  requireSound(nextDefined == values.size(), "a region lacks a value");
  for (auto [uses, lastNamed] : ArrayRef(values).drop_front(first))
    requireSound(lastNamed == 0 || lastNamed < uses,
                 "an order names a use that its value does not have");
  values.resize(first);
}

size_t IrLayout::define(uint64_t count) {
  if (depth == 0)
    return 0;
  requireSound(count <= values.size() - nextDefined,
               "a region has more values than it announces");
  return std::exchange(nextDefined, nextDefined + count);
}

void IrLayout::readUseOrders(ByteCursor &in, size_t first, uint64_t count) {
  for (uint64_t left = count > 1 ? in.takeNumber() : 1; left > 0; --left) {
    uint64_t which = count > 1 ? in.takeNumber() : 0;
    requireSound(depth > 0 && which < count, "an order of uses has no value");
    uint64_t &lastNamed = values[first + which].lastNamed;
    for (uint64_t named = in.takeNumberAndFlag().first; named > 0; --named)
      lastNamed = std::max(lastNamed, in.takeNumber());
  }
}

void IrLayout::readBlock(ByteCursor &in) {
  auto [ops, hasArguments] = in.takeNumberAndFlag();
  if (hasArguments) {
    requireSound(depth > 0, "its top block has arguments");
    uint64_t count = in.takeNumber();
    size_t first = define(count);
    // Each has a type, and perhaps a location.
    for (uint64_t k = 0; k < count; ++k)
      if (in.takeNumberAndFlag().second ||
          version < bytecode::kElideUnknownBlockArgLocation)
        in.takeNumber();
    if (version >= bytecode::kUseListOrdering && in.takeByte())
      readUseOrders(in, first, count);
  }
  for (; ops > 0; --ops)
    readOp(in);
}

void IrLayout::readOp(ByteCursor &in) {
  using namespace bytecode::OpEncodingMask;
  in.takeNumber(); // The name.
  uint8_t parts = in.takeByte();
  in.takeNumber(); // The location.
  in.skipNumbers(llvm::popcount<uint8_t>(parts & (kHasAttrs | kHasProperties)));
  auto takeCount = [&](uint8_t part) {
    return parts & part ? in.takeNumber() : 0;
  };

  uint64_t results = takeCount(kHasResults);
  in.skipNumbers(results);
  size_t first = define(results);
  for (uint64_t left = takeCount(kHasOperands); left > 0; --left) {
    uint64_t operand = in.takeNumber();
    requireSound(operand < values.size() - firstVisible,
                 "an operand is no value");
    ++values[firstVisible + operand].count;
  }
  in.skipNumbers(takeCount(kHasSuccessors));
  if (version >= bytecode::kUseListOrdering && parts & kHasUseListOrders)
    readUseOrders(in, first, results);
  if (parts & kHasInlineRegions)
    readRegions(in);
}

void IrLayout::readRegions(ByteCursor &in) {
  auto [count, isIsolated] = in.takeNumberAndFlag();
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > kMaxSyntaxDepth)
    throw std::invalid_argument("the syntax nests more than the limit of " +
                                std::to_string(kMaxSyntaxDepth) + " deep");
  llvm::SaveAndRestore scope(firstVisible,
                             isIsolated ? values.size() : firstVisible);
  std::optional<ByteCursor> section;
  if (count > 0 && isIsolated && version >= bytecode::kLazyLoading)
    section.emplace(in.takeSection().second);
  for (; count > 0; --count)
    readRegion(section ? *section : in);
}

/// The sizes of the attributes and then of the types, in groups by dialect.
static void readSizeTable(ByteCursor in, uint64_t bytes) {
  uint64_t attributes = in.takeNumber(), types = in.takeNumber();
  for (uint64_t left : {attributes, types}) {
    while (left > 0) {
      in.takeNumber(); // The dialect.
      uint64_t count = in.takeNumber();
      requireSound(count <= left, "a table has more entries than it announces");
      for (left -= count; count > 0; --count) {
        uint64_t size = in.takeNumberAndFlag().first;
        requireSound(size <= bytes, "an attribute or a type is cut off");
        bytes -= size;
      }
    }
  }
}

std::optional<std::string> tx::findLayoutFault(StringRef bytecode) try {
  namespace Section = bytecode::Section;
  ByteCursor in(bytecode);
  in.take(4); // The magic number.
  uint64_t version = in.takeNumber();
  // The reader refuses that, and says why.
  if (version > bytecode::kVersion)
    return std::nullopt;
  in.skipString(); // The producer.
  std::array<StringRef, Section::kNumSections> sections;
  while (in.getSize() > 0) {
    auto [kind, contents] = in.takeSection();
    requireSound(kind < sections.size(), "a section is of no known kind");
    sections[kind] = contents;
  }
  readSizeTable(ByteCursor(sections[Section::kAttrTypeOffset]),
                sections[Section::kAttrType].size());
  StringRef ir = sections[Section::kIR];
  IrLayout(version, ir.size()).readTop(ByteCursor(ir));
  return std::nullopt;
} catch (const std::invalid_argument &fault) {
  return fault.what();
}
