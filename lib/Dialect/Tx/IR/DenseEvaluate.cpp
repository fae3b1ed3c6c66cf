// Runs matrix products, convolutions and pools on the reference.

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Dense.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> MatmulOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::matmul(operands[0], operands[1]);
}

Expected<Tensor> ConvOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::conv(operands[0], operands[1], getSlides(), getGroups());
}

Expected<Tensor> PoolOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::pool(operands[0], getCombiner(), getAxes(), getWindow(),
                   getSlides());
}

} // namespace mlir::tx
