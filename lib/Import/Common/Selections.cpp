// Compositions that choose elements, by their position or by their value.

#include "Selections.h"

#include "Compositions.h"
#include "Reductions.h"
#include "SmallTensors.h"

using namespace mlir;
using namespace mlir::tx;

Value tx::oneHot(GraphBuilder &b, Value indices, Size depth, int64_t axis,
                 Value on, Value off) {
  if (b.hasFailed())
    return {};
  Type i64 = b.getOpBuilder().getI64Type();
  axis = wrapAxis(b, axis, getRank(indices) + 1);
  Shape line(getRank(indices) + 1, 1);
  line[axis] = depth;
  Value classes = iota(b, i64, line, axis);
  Value wanted = unsqueeze(b, castTo(b, indices, i64), axis);
  return where(b, compare(b, Predicate::Eq, wanted, classes), on, off);
}

Value tx::numberDiagonals(GraphBuilder &b, ArrayRef<Size> matrix) {
  Type i64 = b.getOpBuilder().getI64Type();
  Value row = iota(b, i64, matrix, 0);
  return binary<SubOp>(b, iota(b, i64, matrix, 1), row);
}

Value tx::triangle(GraphBuilder &b, Value input, bool keepUpper,
                   Size diagonal) {
  if (b.hasFailed())
    return {};
  if (getRank(input) < 2)
    return b.fail("needs a matrix, but has rank " + Twine(getRank(input)));
  Shape shape = b.getShape(input);
  Value offset = numberDiagonals(b, ArrayRef(shape).take_back(2));
  Value isKept = compare(b, keepUpper ? Predicate::Ge : Predicate::Le, offset,
                         getSizeTensor(b, diagonal, {}));
  return where(b, isKept, input, scalarLike(b, input, 0));
}

Value tx::nonzero(GraphBuilder &b, Value input) {
  return b.create<NonzeroOp>(castTo(b, input, b.getOpBuilder().getI1Type()));
}

Value tx::compress(GraphBuilder &b, Value input, Value mask, int64_t axis) {
  if (b.hasFailed())
    return {};
  if (getRank(mask) != 1)
    return b.fail("the mask must be a vector, but has rank " +
                  Twine(getRank(mask)));
  axis = wrapAxis(b, axis, getRank(input));
  return b.create<GatherOp>(input, flatten(b, nonzero(b, mask)), axis);
}

Picked tx::sort(GraphBuilder &b, Order order, Value input, int64_t axis) {
  if (b.hasFailed())
    return {};
  axis = wrapAxis(b, axis, getRank(input));
  Value indices = b.create<SortOp>(input, order, axis);
  return {b.create<GatherElementsOp>(input, indices, axis), indices};
}

Picked tx::topK(GraphBuilder &b, Order order, Value input, int64_t axis,
                Size k) {
  if (k.getConstant())
    b.require(k >= 0, "k is {}, which is negative", {k});
  if (b.hasFailed())
    return {};
  axis = wrapAxis(b, axis, getRank(input));
  Value indices =
      b.create<TopKOp>(input, order, axis, toOpFoldResult(b.getContext(), k));
  return {b.create<GatherElementsOp>(input, indices, axis), indices};
}

Distinct tx::unique(GraphBuilder &b, Value input, int64_t axis, bool sorted) {
  if (b.hasFailed())
    return {};
  axis = wrapAxis(b, axis, getRank(input));
  Value inverse = b.create<UniqueOp>(input, axis, sorted);
  if (b.hasFailed())
    return {};
  Size count = max(getSize(b, reduce(b, Combiner::Max, inverse, 0)), -1) + 1;
  auto collect = [&](Combiner combiner, Size initial, Value terms) {
    Value init = broadcastTo(b, getSizeTensor(b, initial, {}), count);
    return b.create<ScatterElementsOp>(init, inverse, terms, combiner,
                                       /*axis=*/int64_t(0));
  };
  Size n = b.getShape(inverse).front();
  Value positions = iota(b, b.getOpBuilder().getI64Type(), n, 0);
  Value indices = collect(Combiner::Min, n, positions);
  return {b.create<GatherOp>(input, indices, axis), indices, inverse,
          collect(Combiner::Sum, 0, fullLike(b, inverse, 1))};
}

Value tx::nms(GraphBuilder &b, Value boxes, Value scores,
              const NmsOptions &options) {
  Type f64 = b.getOpBuilder().getF64Type();
  Value iou = getFloatEntry(b, options.iouThreshold, f64);
  Value least = options.scoreThreshold
                    ? getFloatEntry(b, options.scoreThreshold, f64)
                    : Value();
  if (b.hasFailed())
    return {};
  Value limit = b.getSizeBuilder().materialize(options.limit);
  return b.create<NmsOp>(boxes, scores, limit, iou, least, options.sortCorners);
}

Value tx::nmsIndices(GraphBuilder &b, Value boxes, Value scores,
                     const NmsOptions &options) {
  if (b.hasFailed())
    return {};
  if (getRank(boxes) != 2 || getRank(scores) != 1)
    return b.fail("boxes and scores need ranks 2 and 1, but have " +
                  Twine(getRank(boxes)) + " and " + Twine(getRank(scores)));
  Value batch = unsqueeze(b, boxes, 0);
  Value kept = nms(b, batch, unsqueeze(b, scores, {0, 1}), options);
  return takeAt(b, kept, 1, 2);
}
