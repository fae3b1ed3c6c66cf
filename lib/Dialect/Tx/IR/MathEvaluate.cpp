// Runs casts, compare and select on the reference. TableGen writes the same for
// the arithmetic ops.

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Math.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> CastOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::cast(operands[0], *getElementType(getType()));
}

Expected<Tensor> BitcastOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::bitcast(operands[0], *getElementType(getType()));
}

Expected<Tensor> CompareOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::compare(getPredicate(), operands[0], operands[1]);
}

Expected<Tensor> SelectOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::select(operands[0], operands[1], operands[2]);
}

} // namespace mlir::tx
