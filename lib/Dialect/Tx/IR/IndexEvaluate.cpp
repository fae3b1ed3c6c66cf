// Runs the index ops on the reference.

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Index.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> GatherOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gather(operands[0], operands[1], getAxis(), getBatchDims(),
                     getWrapNegative());
}

Expected<Tensor> InvertPermutationOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::invertPermutation(operands[0]);
}

} // namespace mlir::tx
