// Vector loads through computed indices. In order of preference: one window
// and a permute, one load for both taps of a lane, and one for each tap.
// `vector.gather` is slower than all three.

#include "VectorLoop.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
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
  for (auto other : body.getOps<memref::LoadOp>())
    if (other == load ||
        (boundDistance(load, other) && !vectors.contains(other) &&
         !isStrided(accesses, other.getIndices()) && !isIndirect(other) &&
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

/// The greatest offset from which `count` elements are inside the buffer.
Value VectorLoop::getLastStart(const Neighbours &group, int64_t count) {
  Value room =
      b.createOrFold<arith::SubIOp>(flatten(group.buffer).size, group.base);
  return b.createOrFold<arith::IndexCastOp>(b.getI32Type(),
                                            offsetBy(room, -count));
}

/// Loads `k` and `k + 1`, where the second is at most one element further.
std::pair<Value, Value> VectorLoop::gatherPair(const Neighbours &group,
                                               size_t k) {
  Value starts = arith::MinSIOp::create(b, group.offsets[k],
                                        splat(getLastStart(group, 2)));
  SmallVector<Value> pairs =
      llvm::map_to_vector(getAddresses(group.base, starts), [&](Value address) {
        return loadVector(group.buffer, address, 2);
      });

  Type element = getElementTypeOrSelf(group.buffer);
  Type word = b.getIntegerType(2 * element.getIntOrFloatBitWidth());
  for (Value &pair : pairs)
    pair = vector::ExtractOp::create(
        b, vector::BitCastOp::create(b, VectorType::get(1, word), pair), 0);
  Value all = vector::BitCastOp::create(
      b, VectorType::get(2 * lanes, element),
      vector::FromElementsOp::create(b, getVectorType(word), pairs));
  auto halves = vector::DeinterleaveOp::create(b, all);

  auto pick = [&](Value offsets) -> Value {
    Value isFirst =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, offsets, starts);
    return arith::SelectOp::create(b, isFirst, halves.getRes1(),
                                   halves.getRes2());
  };
  Value first = pick(group.offsets[k]);
  return {first, pick(group.offsets[k + 1])};
}

SmallVector<Value> VectorLoop::gather(const Neighbours &group) {
  Type element = getElementTypeOrSelf(group.buffer);
  bool pairs =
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
  Value start = arith::MinSIOp::create(
      b, vector::ExtractOp::create(b, group.offsets.front(), 0),
      getLastStart(group, lanes));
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
  Neighbours group = findNeighbours(load);
  Type element = load.getType();
  bool staysInRow =
      llvm::all_of(load.getIndices().drop_back(),
                   [&](Value index) { return accesses.isUniform(index); });
  bool canPermute = cpu.hasPermute && lanes == 8 &&
                    (element.isF32() || element.isInteger(32));
  SmallVector<Value> results =
      staysInRow && canPermute ? permuteOrGather(group) : gather(group);
  for (auto [member, result] : llvm::zip_equal(group.loads, results))
    vectors[member] = result;
}
