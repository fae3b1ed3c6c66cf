// Runs the index ops on the reference.

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Index.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> GatherOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gather(operands[0], operands[1], getAxis(), getBatchDims(),
                     getWrapNegative());
}

Expected<Tensor> GatherNdOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gatherNd(operands[0], operands[1], getBatchDims(),
                       getWrapNegative());
}

Expected<Tensor> GatherElementsOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gatherElements(operands[0], operands[1], getAxis(),
                             getWrapNegative());
}

Expected<Tensor> ScatterNdOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::scatterNd(operands[0], operands[1], operands[2], getCombiner(),
                        getWrapNegative());
}

Expected<Tensor> ScatterElementsOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::scatterElements(operands[0], operands[1], operands[2],
                              getCombiner(), getAxis(), getWrapNegative());
}

Expected<Tensor> InvertPermutationOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::invertPermutation(operands[0]);
}

} // namespace mlir::tx
