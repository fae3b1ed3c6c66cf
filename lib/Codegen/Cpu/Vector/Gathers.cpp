// Finds the loads through computed indices that can be made together.
// `vector.gather` is slower than each of their forms.

#include "Conversion/Pixels.h"
#include "VectorLoop.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

size_t tx::getComputedAxis(memref::LoadOp load,
                           const AccessAnalysis &accesses) {
  size_t axis = load.getIndices().size() - 1;
  while (accesses.isUniform(load.getIndices()[axis]))
    --axis;
  return axis;
}

/// Where `load` reads in its pixel, which is the axes after `axis`, if the
/// pixel is small and that place is a constant.
static std::optional<int64_t> getChannel(memref::LoadOp load, size_t axis) {
  int64_t channel = 0;
  int64_t count = 1;
  for (auto [index, size] : llvm::drop_begin(
           llvm::zip_equal(load.getIndices(), load.getMemRefType().getShape()),
           axis + 1)) {
    std::optional<int64_t> at = size == 1 ? 0 : getConstantIntValue(index);
    if (!at || *at < 0 || *at >= size || size > kMaxPixelChannels / count)
      return std::nullopt;
    count *= size;
    channel = channel * size + *at;
  }
  return channel;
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

/// Whether `to` is the pixel after `from`, or else the same one.
static bool isNextTap(Value from, Value to) {
  std::optional<Interval> distance = boundDifference(from, to);
  return distance && distance->min >= 0 && distance->max == 1;
}

/// Up to `most` of `indices` that follow each other, with `index` among them.
static SmallVector<Value> findTaps(Value index, ArrayRef<Value> indices,
                                   int64_t most) {
  SmallVector<Value> taps{index};
  for (Value next : indices)
    if (std::ssize(taps) < most && isNextTap(taps.back(), next))
      taps.push_back(next);
  for (Value previous : llvm::reverse(indices))
    if (std::ssize(taps) < most && isNextTap(previous, taps.front()))
      taps.insert(taps.begin(), previous);
  return taps;
}

/// The part of the address that moves with the lanes. Being an address, it fits
/// in 32 bits.
Value VectorLoop::getOffsets(memref::LoadOp load) {
  Type i32 = b.getI32Type();
  VectorType type = getVectorType(i32);
  Value offsets;
  for (auto [index, stride] :
       llvm::zip_equal(load.getIndices(), flatten(load.getMemref()).strides)) {
    if (accesses.isUniform(index))
      continue;
    Value term = b.createOrFold<arith::IndexCastOp>(type, getVector(index));
    Value factor = splat(b.createOrFold<arith::IndexCastOp>(i32, stride));
    offsets = offsets ? addProduct(offsets, term, factor)
                      : b.createOrFold<arith::MulIOp>(term, factor);
  }
  return offsets;
}

/// The rest of the address, from the first `rank` indices.
Value VectorLoop::getBase(memref::LoadOp load, size_t rank) {
  Value base = constant(0);
  for (auto [index, stride] : llvm::zip(load.getIndices().take_front(rank),
                                        flatten(load.getMemref()).strides))
    if (accesses.isUniform(index))
      base = addProduct(base, getScalar(index), stride);
  return base;
}

/// Rows that start at different bases can then share their lanes' offsets, as
/// they are.
Value VectorLoop::viewFrom(Value buffer, Value base) {
  const FlatBuffer &flat = flatten(buffer);
  OpFoldResult rest = b.createOrFold<arith::SubIOp>(flat.size, base);
  return memref::SubViewOp::create(b, flat.elements, OpFoldResult(base), rest,
                                   OpFoldResult(b.getIndexAttr(1)));
}

SmallVector<Value> VectorLoop::getAddresses(Value base, Value offsets) {
  return llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    Value offset = arith::IndexCastUIOp::create(
        b, b.getIndexType(), vector::ExtractOp::create(b, offsets, lane));
    return b.createOrFold<arith::AddIOp>(offset, base);
  });
}

VectorLoop::Neighbours VectorLoop::findNeighbours(memref::LoadOp load) {
  size_t axis = getComputedAxis(load, accesses);
  MemRefType type = load.getMemRefType();
  Neighbours group;
  group.buffer = load.getMemref();
  if (!fitsInLane(load.getType()) || !getChannel(load, axis) ||
      isIndirect(load)) {
    group.base = getBase(load, type.getRank());
    group.loads = {load};
    group.places = {{0, 0}};
    group.offsets = {getOffsets(load)};
    return group;
  }

  SmallVector<memref::LoadOp> row;
  llvm::SetVector<Value> indices;
  for (auto other : load->getBlock()->getOps<memref::LoadOp>()) {
    if (other.getMemref() == group.buffer && !vectors.contains(other) &&
        llvm::equal(load.getIndices().take_front(axis),
                    other.getIndices().take_front(axis)) &&
        !accesses.isUniform(other.getIndices()[axis]) &&
        getChannel(other, axis) && !isIndirect(other)) {
      row.push_back(other);
      indices.insert(other.getIndices()[axis]);
    }
  }
  SmallVector<Value> taps = findTaps(
      load.getIndices()[axis], indices.getArrayRef(),
      type.isDynamicDim(axis) ? kMaxTaps
                              : std::min(kMaxTaps, type.getDimSize(axis)));

  group.base = getBase(load, axis);
  group.channels = llvm::product_of(type.getShape().drop_front(axis + 1));
  for (auto [from, to] : llvm::zip(taps, llvm::drop_begin(taps)))
    group.isConsecutive &=
        boundDifference(from, to).value_or(Interval()).min == 1;
  group.offsets.resize(taps.size());
  for (memref::LoadOp member : row) {
    int64_t tap = llvm::find(taps, member.getIndices()[axis]) - taps.begin();
    if (tap == std::ssize(taps))
      continue;
    group.loads.push_back(member);
    group.places.push_back({tap, getChannel(member, axis).value_or(0)});
    if (!group.offsets[tap])
      group.offsets[tap] = getOffsets(member);
  }
  return group;
}

SmallVector<Value> VectorLoop::gather(const Neighbours &group) {
  if (fitsInLane(getElementTypeOrSelf(group.buffer)))
    return loadRuns(group);
  return {loadEach(group.buffer, getAddresses(group.base, group.offsets[0]))};
}

void VectorLoop::emitGathers(memref::LoadOp load) {
  if (Value permuted = loadFromWindow(load)) {
    vectors[load] = permuted;
    return;
  }
  bool staysInRow = llvm::all_of(
      load.getIndices().take_front(getComputedAxis(load, accesses)),
      [&](Value index) { return accesses.isUniform(index); });
  if (!staysInRow)
    return emitWarpGathers(load);
  Neighbours group = findNeighbours(load);
  for (auto [member, result] : llvm::zip_equal(group.loads, gather(group)))
    vectors[member] = result;
}
