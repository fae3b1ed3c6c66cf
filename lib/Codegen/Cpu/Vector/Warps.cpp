// Vector loads whose row is computed too, as in a warp.

#include "Codegen/Cpu/Marks.h"
#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <array>

using namespace mlir;
using namespace mlir::tx;

/// The index of `load` on `axis` as a part that varies between lanes and one
/// that does not, either of which may be null. The first is itself the index of
/// a load, and so lies on the axis.
static std::pair<Value, Value> splitIndex(const AccessAnalysis &accesses,
                                          memref::LoadOp load, size_t axis) {
  Value index = load.getIndices()[axis];
  if (accesses.isUniform(index))
    return {Value(), index};
  auto add = index.getDefiningOp<arith::AddIOp>();
  auto readsThere = [&](Operation *user) {
    auto other = dyn_cast<memref::LoadOp>(user);
    return other && other->getBlock() == load->getBlock() &&
           other.getMemref() == load.getMemref() &&
           other.getIndices()[axis] == add.getLhs();
  };
  if (add && accesses.isUniform(add.getRhs()) &&
      llvm::any_of(add.getLhs().getUsers(), readsThere))
    return {add.getLhs(), add.getRhs()};
  return {index, Value()};
}

/// A warp tends to move down its image, but too unevenly for the hardware to
/// predict. A prefetch outside the buffer is harmless.
void VectorLoop::prefetchRowsAhead(Value view, Value offsets, Value rowStride) {
  constexpr int64_t kRowsAhead = 3;
  Value ahead = b.createOrFold<arith::MulIOp>(rowStride, constant(kRowsAhead));
  memref::PrefetchOp::create(b, view, getAddresses(ahead, offsets).front(),
                             /*isWrite=*/false, /*localityHint=*/3,
                             /*isDataCache=*/true);
}

/// Loads two taps whose distance is the same in all lanes, as in a row of a
/// bilinear cell. Distances between rows go into the base, so that all rows and
/// channels share one offset for each lane. Empty for any other group.
SmallVector<Value> VectorLoop::loadCellRow(const Neighbours &group) {
  if (group.offsets.size() != 2)
    return {};
  std::array<memref::LoadOp, 2> taps;
  for (auto [member, place] : llvm::zip_equal(group.loads, group.places))
    taps[place.tap] = member;
  size_t column = getComputedAxis(taps[0], accesses);
  auto [first, distance] = splitIndex(accesses, taps[1], column);
  if (first != taps[0].getIndices()[column])
    return {};

  Type i32 = b.getI32Type();
  auto getLanes = [&](Value index) {
    return b.createOrFold<arith::IndexCastOp>(getVectorType(i32),
                                              getVector(index));
  };
  auto splatIndex = [&](Value index) {
    return splat(b.createOrFold<arith::IndexCastOp>(i32, index));
  };
  // Taps that may coincide could both be the last pixel of their row.
  bool mayCoincide = !isOneInteger(distance);
  Value starts = getLanes(first);
  if (mayCoincide) {
    Value width = b.createOrFold<memref::DimOp>(group.buffer, column);
    starts = arith::MinSIOp::create(b, starts, splatIndex(offsetBy(width, -2)));
  }

  ArrayRef<Value> strides = flatten(group.buffer).strides;
  Value base = constant(0);
  Value offsets =
      b.createOrFold<arith::MulIOp>(starts, splatIndex(strides[column]));
  Value lowerRow;
  for (size_t axis : llvm::seq(column)) {
    auto [varying, uniform] = splitIndex(accesses, taps[0], axis);
    if (uniform)
      base = addProduct(base, getScalar(uniform), strides[axis]);
    if (varying) {
      Value indices = getLanes(varying);
      offsets = addProduct(offsets, indices, splatIndex(strides[axis]));
      lowerRow = uniform ? strides[axis] : Value();
    }
  }
  Value view = viewFrom(group.buffer, base);
  if (lowerRow)
    prefetchRowsAhead(view, offsets, lowerRow);
  SmallVector<Value> run = loadColumns(view, offsets, 2 * group.channels);

  SmallVector<Value> results;
  for (auto [tap, channel] : group.places) {
    Value value = run[tap * group.channels + channel];
    if (mayCoincide) {
      Value isFirst = arith::CmpIOp::create(
          b, arith::CmpIPredicate::eq, getLanes(taps[tap].getIndices()[column]),
          starts);
      value = arith::SelectOp::create(b, isFirst, run[channel],
                                      run[group.channels + channel]);
    }
    results.push_back(narrowLanes(value, getElementTypeOrSelf(group.buffer)));
  }
  return results;
}

void VectorLoop::emitWarpGathers(memref::LoadOp load) {
  Operation *loop = b.getBlock()->getParentOp();
  if (load->getBlock() == &body && isa<scf::ForOp>(loop))
    loop->setAttr(kLookAheadAttr, b.getUnitAttr());
  Neighbours group = findNeighbours(load);
  SmallVector<Value> results = loadCellRow(group);
  if (results.empty()) {
    auto row = llvm::find_if(load.getIndices(), [&](Value index) {
      return !accesses.isUniform(index);
    });
    prefetchRowsAhead(
        viewFrom(group.buffer, group.base), group.offsets.front(),
        flatten(group.buffer)
            .strides[std::distance(load.getIndices().begin(), row)]);
    results = gather(group);
  }
  for (auto [member, result] : llvm::zip_equal(group.loads, results))
    vectors[member] = result;
}
