// Shape rules and evaluation of the ops that choose or order elements by their
// values.

#include "Detail.h"
#include "OperandReader.h"
#include "Reference/Selection.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkAxis;

FailureOr<Shape> SortOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(checkAxis(b, op.getAxis(), getRank(op.getInput()))))
    return failure();
  return b.getShape(op.getInput());
}

llvm::Expected<Tensor> SortOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::topK(operands[0], getOrder(), getAxis(),
                   operands[0].getShape()[getAxis()]);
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

llvm::Expected<Tensor> TopKOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::topK(operands[0], getOrder(), getAxis(),
                   reader.getList(getStaticSizes(), getSizes()).front());
}

FailureOr<Shape> UniqueOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(checkAxis(b, op.getAxis(), getRank(op.getInput()))))
    return failure();
  return Shape{b.getDim(op.getInput(), op.getAxis())};
}

llvm::Expected<Tensor> UniqueOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::unique(operands[0], getAxis(), getSorted());
}

FailureOr<int64_t> NonzeroOp::inferRowLength(SizeBuilder &, Adaptor op) {
  return getRank(op.getInput());
}

llvm::Expected<Tensor> NonzeroOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::nonzero(operands[0]);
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

llvm::Expected<Tensor> NmsOp::evaluate(ArrayRef<Tensor> operands) {
  ref::NmsModes modes;
  modes.limit = operands[2].getElements<int64_t>().front();
  modes.iouThreshold = operands[3].getElements<double>().front();
  if (getScoreThreshold())
    modes.scoreThreshold = operands[4].getElements<double>().front();
  modes.sortCorners = getSortCorners();
  return ref::nms(operands[0], operands[1], modes);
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
