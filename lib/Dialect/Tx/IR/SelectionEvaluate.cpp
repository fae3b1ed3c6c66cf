// Runs the selection ops on the reference.

#include "OperandReader.h"

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Selection.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> SortOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::topK(operands[0], getOrder(), getAxis(),
                   operands[0].getShape()[getAxis()]);
}

Expected<Tensor> TopKOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::topK(operands[0], getOrder(), getAxis(),
                   reader.getList(getStaticSizes(), getSizes()).front());
}

Expected<Tensor> UniqueOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::unique(operands[0], getAxis(), getSorted());
}

Expected<Tensor> NonzeroOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::nonzero(operands[0]);
}

Expected<Tensor> NmsOp::evaluate(ArrayRef<Tensor> operands) {
  ref::NmsModes modes;
  modes.limit = operands[2].getElements<int64_t>().front();
  modes.iouThreshold = operands[3].getElements<double>().front();
  if (getScoreThreshold())
    modes.scoreThreshold = operands[4].getElements<double>().front();
  modes.sortCorners = getSortCorners();
  return ref::nms(operands[0], operands[1], modes);
}

} // namespace mlir::tx
