// Runs the reductions on the reference.

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Reduction.h"
#include "tensor-opt/Reference/Selection.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> ReduceOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::reduce(operands[0], getCombiner(), getAxes());
}

Expected<Tensor> ArgReduceOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::argReduce(operands[0], getOrder(), getAxis(), getLast(),
                        getSkipNan());
}

Expected<Tensor> ScanOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::scan(operands[0], getCombiner(), getAxis(), getExclusive(),
                   getReverse());
}

} // namespace mlir::tx
