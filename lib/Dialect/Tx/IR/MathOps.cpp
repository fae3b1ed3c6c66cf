// Shape rules and evaluation of the elementwise ops. TableGen writes both for
// the arithmetic ones.

#include "Detail.h"
#include "Reference/Math.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;

FailureOr<Shape> tx::detail::inferCommonShape(SizeBuilder &b,
                                              ValueRange operands) {
  Shape shape = b.getShape(operands.front());
  for (auto [k, operand] : llvm::drop_begin(llvm::enumerate(operands))) {
    if (getRank(operand) != std::ssize(shape))
      return b.fail("operand " + Twine(k) + " has rank " +
                    Twine(getRank(operand)) + ", but operand 0 has rank " +
                    Twine(shape.size()));
    for (int64_t axis : llvm::seq(getRank(operand)))
      shape[axis] =
          b.requireEqual(shape[axis], b.getDim(operand, axis),
                         "axis " + Twine(axis) +
                             " has size {}, but {} in operand " + Twine(k));
  }
  return shape;
}

FailureOr<Shape> CastOp::inferShape(SizeBuilder &b, Adaptor op) {
  return b.getShape(op.getInput());
}

llvm::Expected<Tensor> CastOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::cast(operands[0], *getElementType(getType()));
}

FailureOr<Shape> BitcastOp::inferShape(SizeBuilder &b, Adaptor op) {
  return b.getShape(op.getInput());
}

llvm::Expected<Tensor> BitcastOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::bitcast(operands[0], *getElementType(getType()));
}

FailureOr<Shape> CompareOp::inferShape(SizeBuilder &b, Adaptor op) {
  return tx::detail::inferCommonShape(b, op.getOperands());
}

llvm::Expected<Tensor> CompareOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::compare(getPredicate(), operands[0], operands[1]);
}

FailureOr<Shape> SelectOp::inferShape(SizeBuilder &b, Adaptor op) {
  return tx::detail::inferCommonShape(b, op.getOperands());
}

llvm::Expected<Tensor> SelectOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::select(operands[0], operands[1], operands[2]);
}
