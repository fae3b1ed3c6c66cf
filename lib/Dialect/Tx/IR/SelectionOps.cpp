// Shape rules of the ops that choose or order elements by their values.

#include "Detail.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkAxis;
using tx::detail::getRank;

FailureOr<Shape> SortOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(checkAxis(b, op.getAxis(), getRank(op.getInput()))))
    return failure();
  return b.getShape(op.getInput());
}

FailureOr<Shape> TopKOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t axis = op.getAxis();
  if (failed(checkAxis(b, axis, getRank(op.getInput()))) ||
      failed(tx::detail::checkList(b, "sizes", op.getStaticSizes(),
                                   op.getSizes(), 1)))
    return failure();
  Shape shape = b.getShape(op.getInput());
  Size k = b.get(op.getStaticSizes(), op.getSizes()).front();
  Size n = std::exchange(shape[axis], k);
  Condition isNonNegative = k >= 0;
  b.require(isNonNegative && (k.is(0) || k <= n),
            "k {} is out of range for axis " + Twine(axis) + " of size {}",
            {k, n});
  return shape;
}

FailureOr<Shape> UniqueOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(checkAxis(b, op.getAxis(), getRank(op.getInput()))))
    return failure();
  return Shape{b.getDim(op.getInput(), op.getAxis())};
}

FailureOr<int64_t> NonzeroOp::inferRowLength(SizeBuilder &, Adaptor op) {
  return getRank(op.getInput());
}

FailureOr<int64_t> NmsOp::inferRowLength(SizeBuilder &b, Adaptor op) {
  if (getRank(op.getBoxes()) != 3 || getRank(op.getScores()) != 3)
    return b.fail("boxes and scores have ranks " +
                  Twine(getRank(op.getBoxes())) + " and " +
                  Twine(getRank(op.getScores())) + ", but need rank 3");
  Shape boxes = b.getShape(op.getBoxes());
  Shape scores = b.getShape(op.getScores());
  b.require(boxes[2] == 4, "boxes have {} coordinates, but need 4", boxes[2]);
  b.requireEqual(boxes[0], scores[0],
                 "boxes have batch size {}, but scores have {}");
  b.requireEqual(boxes[1], scores[2],
                 "there are {} boxes, but {} scores for each class");
  Size limit = b.get(op.getLimit());
  b.require(limit >= 0, "limit {} is negative", limit);
  if (b.getViolation())
    return failure();
  return 3;
}

template <typename OpTy>
static LogicalResult
inferRows(MLIRContext *context, std::optional<Location> loc,
          typename OpTy::Adaptor op, SmallVectorImpl<Type> &types) {
  auto rule = [&](SizeBuilder &b) -> FailureOr<Shape> {
    FailureOr<int64_t> length = OpTy::inferRowLength(b, op);
    if (failed(length))
      return failure();
    return Shape{Size(b, Value()), *length};
  };
  return tx::detail::inferTensorType(OpTy::getOperationName(), loc,
                                     IntegerType::get(context, 64), rule,
                                     types);
}

LogicalResult NonzeroOp::inferReturnTypes(MLIRContext *context,
                                          std::optional<Location> loc,
                                          Adaptor op,
                                          SmallVectorImpl<Type> &types) {
  return inferRows<NonzeroOp>(context, loc, op, types);
}

LogicalResult NmsOp::inferReturnTypes(MLIRContext *context,
                                      std::optional<Location> loc, Adaptor op,
                                      SmallVectorImpl<Type> &types) {
  return inferRows<NmsOp>(context, loc, op, types);
}
