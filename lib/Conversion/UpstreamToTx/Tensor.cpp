// Raises the ops of the tensor dialect.

#include "Draft.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::raising;

static Value raiseCollapseShape(Draft &draft, tensor::CollapseShapeOp op) {
  Shape from = draft.getSizes().getShape(op.getSrc());
  Shape to;
  for (const ReassociationIndices &group : op.getReassociationIndices())
    to.push_back(multiply(ArrayRef(from).slice(group.front(), group.size())));
  return draft.reshape(op.getSrc(), to);
}

static Value raiseExpandShape(Draft &draft, tensor::ExpandShapeOp op) {
  return draft.reshape(op.getSrc(),
                       draft.getSizes().get(op.getMixedOutputShape()));
}

static Value raiseTensorReshape(Draft &draft, tensor::ReshapeOp op) {
  SizeBuilder &b = draft.getSizes();
  Type index = IndexType::get(op.getContext());
  Shape shape;
  for (int64_t axis : llvm::seq(draft.getType().getRank())) {
    Value size = draft.createScalar<tensor::ExtractOp>(
        op.getShape(), b.materialize(Size(axis)));
    if (size.getType() != index)
      size = draft.createScalar<arith::IndexCastOp>(index, size);
    shape.push_back(b.get(size));
  }
  return draft.reshape(op.getSource(), shape);
}

static Value raiseExtractSlice(Draft &draft, tensor::ExtractSliceOp op) {
  Value slice = draft.create<SliceOp>(op.getSource(), op.getMixedOffsets(),
                                      op.getMixedSizes(), op.getMixedStrides());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  if (dropped.none())
    return slice;
  Shape kept;
  for (auto [axis, size] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped[axis])
      kept.push_back(draft.getSizes().get(size));
  return draft.reshape(slice, kept);
}

static Value raiseTensorPad(Draft &draft, tensor::PadOp op) {
  // The body's arguments are indices, so they are never an element of tx.
  OpFoldResult value = getPlainYield(op.getRegion().front());
  if (!value || op.getNofold())
    return {};
  return draft.create<PadOp>(op.getSource(), op.getMixedLowPad(),
                             op.getMixedHighPad(), PadMode::Constant,
                             draft.wrap(value));
}

static Value raiseTensorConcat(Draft &draft, tensor::ConcatOp op) {
  return draft.create<ConcatOp>(draft.getType(), op.getInputs(), op.getDim());
}

static Value raiseSplat(Draft &draft, tensor::SplatOp op) {
  return draft.fill(
      op.getInput(),
      draft.getSizes().get(draft.getType().getShape(), op.getDynamicSizes()));
}

/// `indices` as a tensor of `i32` or `i64`, or null.
static Value getIntegerIndices(Draft &draft, Value indices) {
  DenseIntElementsAttr constant;
  if (auto castOp = indices.getDefiningOp<arith::IndexCastOp>();
      castOp && getElementTypeOrSelf(indices).isIndex())
    indices = castOp.getIn();
  Type element = getElementTypeOrSelf(indices);
  if (element.isIndex() && matchPattern(indices, m_Constant(&constant)))
    return draft.create<ConstantOp>(
        constant.mapValues(IntegerType::get(indices.getContext(), 64),
                           [](const APInt &index) { return index; }));
  return element.isInteger(32) || element.isInteger(64) ? indices : Value();
}

/// The row-major offset of each coordinate tuple of `indices`, whose shape is
/// `batch` and then one entry for each of `extents`.
static Value linearize(Draft &draft, Value indices, ArrayRef<Size> batch,
                       ArrayRef<Size> extents) {
  if (extents.size() == 1)
    return draft.reshape(indices, batch);
  Type i64 = IntegerType::get(indices.getContext(), 64);
  indices = draft.convert(indices, i64);
  auto getCoordinate = [&](int64_t k) {
    SmallVector<SliceRange> ranges;
    for (Size size : batch)
      ranges.push_back({0, size});
    ranges.push_back({k, 1});
    return draft.reshape(draft.create<SliceOp>(indices, ranges), batch);
  };
  Value offset = getCoordinate(0);
  for (int64_t k : llvm::seq<int64_t>(1, std::ssize(extents))) {
    Value extent = draft.createScalar<arith::IndexCastOp>(
        i64, draft.getSizes().materialize(extents[k]));
    offset =
        draft.create<MulOp>(draft.getType(), offset, draft.fill(extent, batch));
    offset = draft.create<AddOp>(draft.getType(), offset, getCoordinate(k));
  }
  return offset;
}

/// Merges the gathered axes into the first of them, gathers there, and moves
/// the axes of the indices to the front.
static Value raiseTensorGather(Draft &draft, tensor::GatherOp op) {
  Value indices = getIntegerIndices(draft, op.getIndices());
  if (!indices)
    return {};
  ArrayRef<int64_t> gathered = op.getGatherDims();
  int64_t first = gathered.front();
  Shape batch = draft.getSizes().getShape(indices);
  batch.pop_back();

  SmallVector<int64_t> order;
  Shape extents, kept, unreduced = batch;
  for (int64_t axis : llvm::seq(op.getSourceType().getRank())) {
    Size size = draft.getSizes().getDim(op.getSource(), axis);
    bool isGathered = llvm::is_contained(gathered, axis);
    (isGathered ? extents : kept).push_back(size);
    unreduced.push_back(isGathered ? Size(1) : size);
    if (!isGathered)
      order.push_back(axis);
  }
  Value source = op.getSource();
  if (gathered.size() > 1) {
    order.insert(order.begin() + first, gathered.begin(), gathered.end());
    kept.insert(kept.begin() + first, multiply(extents));
    source = draft.reshape(draft.transpose(source, order), kept);
  }
  Value result =
      draft.create<GatherOp>(draft.getType(), source,
                             linearize(draft, indices, batch, extents), first);

  auto batchFirst = llvm::to_vector(
      llvm::seq<int64_t>(std::ssize(unreduced) - std::ssize(gathered)));
  std::rotate(batchFirst.begin(), batchFirst.begin() + first,
              batchFirst.begin() + first + std::ssize(batch));
  result = draft.transpose(result, batchFirst);
  if (draft.getType().getRank() == std::ssize(unreduced))
    return draft.reshape(result, unreduced);
  return result;
}

void raising::populateTensorPatterns(RewritePatternSet &patterns) {
  addRules(patterns, raiseCollapseShape, raiseTensorConcat, raiseExpandShape,
           raiseExtractSlice, raiseTensorGather, raiseTensorPad,
           raiseTensorReshape, raiseSplat);
}
