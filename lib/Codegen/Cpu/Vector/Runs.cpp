// Each lane loads its neighbouring taps, with all their channels, as one run of
// bytes. The runs are then transposed in registers.

#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

/// No shuffle crosses a group of this many words, which has 128 bits.
constexpr int64_t kGroupWords = 4;

/// `registers` hold the words of successive lanes, group by group. Returns a
/// vector for each word.
static SmallVector<Value> separateWords(ImplicitLocOpBuilder &b,
                                        ArrayRef<Value> registers) {
  if (registers.size() == 1)
    return {registers.front()};
  int64_t lanes = cast<VectorType>(registers.front().getType()).getDimSize(0);
  SmallVector<Value> words(registers.size());
  for (int64_t parity : {0, 1}) {
    SmallVector<int64_t> mask =
        llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          int64_t from = 2 * (lane % kGroupWords) + parity;
          return from / kGroupWords * lanes + lane / kGroupWords * kGroupWords +
                 from % kGroupWords;
        });
    SmallVector<Value> picked;
    for (size_t k = 0; k < registers.size(); k += 2)
      picked.push_back(
          vector::ShuffleOp::create(b, registers[k], registers[k + 1], mask));
    for (auto [k, word] : llvm::enumerate(separateWords(b, picked)))
      words[2 * k + parity] = word;
  }
  return words;
}

/// The `count` elements at each address, as vectors of `i32` words. They have a
/// power of two of bits, up to a group.
SmallVector<Value> VectorLoop::loadWords(Value row, ValueRange addresses,
                                         int64_t count) {
  auto piece = VectorType::get(count, getElementTypeOrSelf(row));
  int64_t bits = count * piece.getElementTypeBitWidth();
  int64_t words = llvm::divideCeilSigned(bits, 32);
  VectorType type = getVectorType(b.getI32Type());
  SmallVector<Value> registers;
  for (int64_t k : llvm::seq(words)) {
    SmallVector<Value> pieces;
    for (int64_t lane : llvm::seq(lanes))
      if (lane % kGroupWords * words / kGroupWords == k)
        pieces.push_back(
            vector::LoadOp::create(b, piece, row, addresses[lane]));
    Value joined;
    if (words == kGroupWords) {
      joined = concatenate(pieces);
    } else {
      // As scalars, the pieces are loaded straight into their places.
      Type scalar = bits == 64 ? Type(b.getF64Type()) : b.getIntegerType(bits);
      for (Value &value : pieces)
        value = vector::ExtractOp::create(
            b, vector::BitCastOp::create(b, VectorType::get(1, scalar), value),
            0);
      joined = vector::FromElementsOp::create(
          b, VectorType::get(std::ssize(pieces), scalar), pieces);
    }
    registers.push_back(bits < 32
                            ? b.createOrFold<arith::ExtUIOp>(type, joined)
                            : b.createOrFold<vector::BitCastOp>(type, joined));
  }
  return separateWords(b, registers);
}

/// Elements `0` to `count - 1` from each lane's start, in the low bits of `i32`
/// lanes. Nothing else is read.
SmallVector<Value> VectorLoop::loadColumns(Value row, Value starts,
                                           int64_t count) {
  int64_t bits = getElementTypeOrSelf(row).getIntOrFloatBitWidth();
  SmallVector<Value> addresses = getAddresses(constant(0), starts);
  SmallVector<Value> columns;
  while (std::ssize(columns) < count) {
    int64_t done = std::ssize(columns);
    auto length = static_cast<int64_t>(
        std::min({llvm::bit_ceil<uint64_t>(count - done),
                  llvm::bit_floor<uint64_t>(count),
                  static_cast<uint64_t>(32 * kGroupWords / bits)}));
    int64_t first = std::min(done, count - length);
    SmallVector<Value> words = loadWords(
        row,
        llvm::map_to_vector(
            addresses, [&](Value address) { return offsetBy(address, first); }),
        length);
    for (int64_t k : llvm::seq(done - first, length))
      columns.push_back(b.createOrFold<arith::ShRUIOp>(
          words[k * bits / 32],
          splat(constant(k * bits % 32, b.getI32Type()))));
  }
  return columns;
}

/// How many elements the offsets of `group` can reach. It is the same for every
/// base, so that rows can share addresses.
Value VectorLoop::getReach(const Neighbours &group) {
  memref::LoadOp load = group.loads.front();
  Value reach = constant(group.channels);
  for (auto [axis, index, stride] :
       llvm::enumerate(load.getIndices(), flatten(group.buffer).strides))
    if (!accesses.isUniform(index))
      reach = addProduct(
          reach,
          offsetBy(b.createOrFold<memref::DimOp>(group.buffer, axis), -1),
          stride);
  return reach;
}

Value VectorLoop::narrowLanes(Value words, Type element) {
  Type integer = b.getIntegerType(element.getIntOrFloatBitWidth());
  if (!integer.isInteger(32))
    words = arith::TruncIOp::create(b, getVectorType(integer), words);
  return b.createOrFold<arith::BitcastOp>(getVectorType(element), words);
}

SmallVector<Value> VectorLoop::loadRuns(const Neighbours &group) {
  Type i32 = b.getI32Type();
  int64_t taps = std::ssize(group.offsets);
  int64_t channels = group.channels;
  Value starts = group.offsets.front();
  if (!group.isConsecutive) {
    Value last = offsetBy(getReach(group), -taps * channels);
    starts = arith::MinSIOp::create(
        b, starts, splat(b.createOrFold<arith::IndexCastOp>(i32, last)));
  }
  SmallVector<Value> columns =
      loadColumns(viewFrom(group.buffer, group.base), starts, taps * channels);

  auto isPast = [&](Value offsets, Value from, int64_t pixels) -> Value {
    Value distance = splat(constant(pixels * channels, i32));
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, offsets,
                                 b.createOrFold<arith::AddIOp>(from, distance));
  };
  auto take = [&](const Neighbours::Place &place) {
    return columns[place.tap * channels + place.channel];
  };
  // A tap that is clamped is elsewhere in the run than its number says.
  auto pick = [&](const Neighbours::Place &place) {
    Value value = columns[(taps - 1) * channels + place.channel];
    for (int64_t pixel : llvm::seq(taps - 1))
      value = arith::SelectOp::create(
          b, isPast(group.offsets[place.tap], starts, pixel),
          columns[pixel * channels + place.channel], value);
    return value;
  };

  SmallVector<Value> results;
  if (group.isConsecutive) {
    results = llvm::map_to_vector(group.places, take);
  } else if (taps == 2) {
    // One select for each costs less than a branch.
    results = llvm::map_to_vector(group.places, pick);
  } else {
    Value isRegular = vector::ReductionOp::create(
        b, vector::CombiningKind::AND,
        isPast(group.offsets.back(), group.offsets.front(), taps - 1));
    auto choice = scf::IfOp::create(
        b, SmallVector<Type>(group.loads.size(), getVectorType(i32)), isRegular,
        /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(choice.thenBlock());
    scf::YieldOp::create(b, llvm::map_to_vector(group.places, take));
    b.setInsertionPointToStart(choice.elseBlock());
    scf::YieldOp::create(b, llvm::map_to_vector(group.places, pick));
    results = choice.getResults();
  }
  for (Value &result : results)
    result = narrowLanes(result, getElementTypeOrSelf(group.buffer));
  return results;
}
