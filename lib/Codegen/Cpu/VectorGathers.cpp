// Vector loads through computed indices. In order of preference: one window
// and a permute, one load for both taps of a lane, and one for each tap.
// `vector.gather` is slower than all three.

#include "VectorLoop.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

/// How far past `from` the load `to` reads, if it is in the same row.
static std::optional<Interval> boundDistance(memref::LoadOp from,
                                             memref::LoadOp to) {
  if (from.getMemref() != to.getMemref() ||
      !llvm::equal(from.getIndices().drop_back(), to.getIndices().drop_back()))
    return std::nullopt;
  return boundDifference(from.getIndices().back(), to.getIndices().back());
}

/// Whether the indices of `load` are computed from a read of its own buffer.
static bool isIndirect(memref::LoadOp load) {
  llvm::SetVector<Operation *> sources;
  BackwardSliceOptions options;
  options.omitBlockArguments = true;
  options.filter = [&](Operation *op) {
    return op->getBlock() == load->getBlock();
  };
  (void)getBackwardSlice(load.getOperation(), &sources, options);
  return llvm::any_of(sources, [&](Operation *op) {
    return llvm::is_contained(op->getOperands(), load.getMemref());
  });
}

/// The part of the address that is not in the base, which has the uniform
/// indices but for the last. Being an address, it fits in 32 bits.
Value VectorLoop::getOffsets(memref::LoadOp load) {
  Type i32 = b.getI32Type();
  VectorType type = getVectorType(i32);
  Value offsets = splat(constant(0, i32));
  for (auto [axis, index, stride] :
       llvm::enumerate(load.getIndices(), flatten(load.getMemref()).strides)) {
    if (accesses.isUniform(index) && axis + 1 < load.getIndices().size())
      continue;
    Value narrow = b.createOrFold<arith::IndexCastOp>(type, getVector(index));
    offsets =
        addProduct(offsets, narrow,
                   splat(b.createOrFold<arith::IndexCastOp>(i32, stride)));
  }
  return offsets;
}

VectorLoop::Neighbours VectorLoop::findNeighbours(memref::LoadOp load) {
  Neighbours group{load.getMemref(), constant(0), {}, {}};
  for (auto other : load->getBlock()->getOps<memref::LoadOp>())
    if (other == load ||
        (boundDistance(load, other) && !vectors.contains(other) &&
         !accesses.isStrided(other.getIndices()) && !isIndirect(other) &&
         !isIndirect(load)))
      group.loads.push_back(other);
  for (memref::LoadOp member : group.loads)
    group.offsets.push_back(getOffsets(member));
  for (auto [index, stride] :
       llvm::zip(load.getIndices().drop_back(), flatten(group.buffer).strides))
    if (accesses.isUniform(index))
      group.base = addProduct(group.base, getScalar(index), stride);
  return group;
}

SmallVector<Value> VectorLoop::getAddresses(Value base, Value offsets) {
  return llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) -> Value {
    Value offset = vector::ExtractOp::create(b, offsets, lane);
    return arith::AddIOp::create(
        b, base, arith::IndexCastOp::create(b, b.getIndexType(), offset));
  });
}

/// The greatest offset at which a pair is inside the axes that `getOffsets`
/// covers. It is the same for every base, so that loads can share addresses.
Value VectorLoop::getLastPairStart(memref::LoadOp load) {
  Value last = constant(-1);
  for (auto [axis, index, stride] :
       llvm::enumerate(load.getIndices(), flatten(load.getMemref()).strides))
    if (!accesses.isUniform(index) || axis + 1 == load.getIndices().size())
      last = addProduct(
          last,
          offsetBy(b.createOrFold<memref::DimOp>(load.getMemref(), axis), -1),
          stride);
  return b.createOrFold<arith::IndexCastOp>(b.getI32Type(), last);
}

/// Loads `k` and `k + 1`, where the second is at most one element further.
std::pair<Value, Value> VectorLoop::gatherPair(const Neighbours &group,
                                               size_t k) {
  Value starts = arith::MinSIOp::create(
      b, group.offsets[k], splat(getLastPairStart(group.loads[k])));
  Type element = getElementTypeOrSelf(group.buffer);
  unsigned bits = element.getIntOrFloatBitWidth();
  Type word = b.getIntegerType(2 * bits);
  SmallVector<Value> words;
  for (Value address : getAddresses(group.base, starts))
    words.push_back(vector::ExtractOp::create(
        b,
        vector::BitCastOp::create(b, VectorType::get(1, word),
                                  loadVector(group.buffer, address, 2)),
        0));

  // In this order, no shuffle of 256 bits crosses its halves.
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(lanes));
  if (bits * lanes == 256)
    std::swap_ranges(&order[2], &order[4], &order[4]);
  applyPermutationToVector(words, order);
  Value all = vector::BitCastOp::create(
      b, VectorType::get(2 * lanes, element),
      vector::FromElementsOp::create(b, getVectorType(word), words));
  auto getHalf = [&](int64_t half) -> Value {
    return vector::ShuffleOp::create(
        b, all, all,
        llvm::map_to_vector(order, [&](int64_t at) { return 2 * at + half; }));
  };
  Value low = getHalf(0);
  Value high = getHalf(1);

  auto pick = [&](Value offsets) -> Value {
    Value isFirst =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, offsets, starts);
    return arith::SelectOp::create(b, isFirst, low, high);
  };
  Value first = pick(group.offsets[k]);
  return {first, pick(group.offsets[k + 1])};
}

SmallVector<Value> VectorLoop::gather(const Neighbours &group) {
  Type element = getElementTypeOrSelf(group.buffer);
  bool pairs =
      cast<MemRefType>(group.buffer.getType()).getShape().back() != 1 &&
      element.isIntOrFloat() &&
      llvm::is_contained({8U, 16U, 32U}, element.getIntOrFloatBitWidth());
  SmallVector<Value> results;
  while (results.size() < group.loads.size()) {
    size_t k = results.size();
    std::optional<Interval> distance;
    if (pairs && k + 1 < group.loads.size())
      distance = boundDistance(group.loads[k], group.loads[k + 1]);
    if (distance && distance->min >= 0 && distance->max <= 1) {
      auto [first, second] = gatherPair(group, k);
      results.append({first, second});
    } else {
      results.push_back(
          loadEach(group.buffer, getAddresses(group.base, group.offsets[k])));
    }
  }
  return results;
}

/// Tests at run time whether one vector holds all that the group reads, as it
/// does in an enlargement. That needs no knowledge of the indices.
SmallVector<Value> VectorLoop::permuteOrGather(const Neighbours &group) {
  Type i32 = b.getI32Type();
  Value room =
      b.createOrFold<arith::SubIOp>(flatten(group.buffer).size, group.base);
  Value lastStart =
      b.createOrFold<arith::IndexCastOp>(i32, offsetBy(room, -lanes));
  Value start = arith::MinSIOp::create(
      b, vector::ExtractOp::create(b, group.offsets.front(), 0), lastStart);
  Value starts = splat(start);
  SmallVector<Value> positions;
  Value bits = splat(constant(0, i32));
  for (Value offsets : group.offsets) {
    positions.push_back(arith::SubIOp::create(b, offsets, starts));
    bits = b.createOrFold<arith::OrIOp>(bits, positions.back());
  }
  Value excess = vector::ReductionOp::create(
      b, vector::CombiningKind::OR,
      arith::AndIOp::create(b, bits, splat(constant(-lanes, i32))));
  Value fits = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, excess,
                                     constant(0, i32));

  VectorType type = getVectorType(getElementTypeOrSelf(group.buffer));
  auto choice = scf::IfOp::create(b, SmallVector<Type>(positions.size(), type),
                                  fits, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  Value address = arith::AddIOp::create(
      b, group.base, arith::IndexCastOp::create(b, b.getIndexType(), start));
  VectorType floats = getVectorType(b.getF32Type());
  Value window = b.createOrFold<arith::BitcastOp>(
      floats, loadVector(group.buffer, address, lanes));
  for (Value &value : positions) {
    auto permute = LLVM::CallIntrinsicOp::create(
        b, floats, b.getStringAttr("llvm.x86.avx2.permps"),
        ValueRange{window, value});
    value = b.createOrFold<arith::BitcastOp>(type, permute.getResult(0));
  }
  scf::YieldOp::create(b, positions);

  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, gather(group));
  return choice.getResults();
}

void VectorLoop::emitGathers(memref::LoadOp load) {
  bool staysInRow =
      llvm::all_of(load.getIndices().drop_back(),
                   [&](Value index) { return accesses.isUniform(index); });
  if (!staysInRow)
    return emitWarpGathers(load);
  Neighbours group = findNeighbours(load);
  Type element = load.getType();
  bool canPermute = cpu.hasPermute && lanes == 8 &&
                    (element.isF32() || element.isInteger(32));
  SmallVector<Value> results =
      canPermute ? permuteOrGather(group) : gather(group);
  for (auto [member, result] : llvm::zip_equal(group.loads, results))
    vectors[member] = result;
}
