// Shape rules and evaluation of the ops that combine elements along axes.

#include "Detail.h"
#include "Reference/Reduction.h"
#include "Reference/Selection.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkAxis;

static LogicalResult checkCombiner(SizeBuilder &b, Combiner combiner,
                                   Value input) {
  if (combiner == Combiner::Replace)
    return b.fail("combiner must be sum, prod, min or max, but is replace");
  if (getElementTypeOrSelf(input).isInteger(1) && combiner != Combiner::Min &&
      combiner != Combiner::Max)
    return b.fail("combiner must be min or max for i1, but is " +
                  stringifyCombiner(combiner));
  return success();
}

static Shape getOtherSizes(SizeBuilder &b, Value input,
                           ArrayRef<int64_t> axes) {
  Shape shape;
  for (int64_t axis : llvm::seq(getRank(input)))
    if (!llvm::is_contained(axes, axis))
      shape.push_back(b.getDim(input, axis));
  return shape;
}

FailureOr<Shape> ReduceOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(tx::detail::checkDistinctAxes(b, "axes", op.getAxes(),
                                           getRank(op.getInput()))) ||
      failed(checkCombiner(b, op.getCombiner(), op.getInput())))
    return failure();
  return getOtherSizes(b, op.getInput(), op.getAxes());
}

llvm::Expected<Tensor> ReduceOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::reduce(operands[0], getCombiner(), getAxes());
}

FailureOr<Shape> ArgReduceOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t axis = op.getAxis();
  if (failed(checkAxis(b, axis, getRank(op.getInput()))))
    return failure();
  b.require(b.getDim(op.getInput(), axis) > 0,
            "axis " + Twine(axis) + " is empty");
  return getOtherSizes(b, op.getInput(), axis);
}

llvm::Expected<Tensor> ArgReduceOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::argReduce(operands[0], getOrder(), getAxis(), getLast(),
                        getSkipNan());
}

FailureOr<Shape> ScanOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (failed(checkAxis(b, op.getAxis(), getRank(op.getInput()))) ||
      failed(checkCombiner(b, op.getCombiner(), op.getInput())))
    return failure();
  return b.getShape(op.getInput());
}

llvm::Expected<Tensor> ScanOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::scan(operands[0], getCombiner(), getAxis(), getExclusive(),
                   getReverse());
}
