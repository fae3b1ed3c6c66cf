// Runs the shape ops on the reference.

#include "OperandReader.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Shape.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> IotaOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::iota(*getElementType(getType()),
                   reader.getList(getStaticSizes(), getSizes()), getAxis());
}

Expected<Tensor> ReshapeOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::reshape(operands[0],
                      reader.getList(getStaticSizes(), getSizes()));
}

Expected<Tensor> TransposeOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::transpose(operands[0], getPermutation());
}

Expected<Tensor> BroadcastOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::broadcast(
      operands[0], reader.getList(getStaticSizes(), getSizes()), getAxes());
}

Expected<Tensor> StridedSliceOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::stridedSlice(operands[0],
                           reader.getList(getStaticBegin(), getBegin()),
                           reader.getList(getStaticEnd(), getEnd()),
                           reader.getList(getStaticStrides(), getStrides()),
                           {.begin = getBeginMask(),
                            .end = getEndMask(),
                            .ellipsis = getEllipsisMask(),
                            .newAxis = getNewAxisMask(),
                            .shrinkAxis = getShrinkAxisMask()});
}

Expected<Tensor> SliceOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::slice(operands[0], reader.getList(getStaticStarts(), getStarts()),
                    reader.getList(getStaticSizes(), getSizes()),
                    reader.getList(getStaticStrides(), getStrides()));
}

Expected<Tensor> InsertSliceOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::insertSlice(operands[0], operands[1],
                          reader.getList(getStaticStarts(), getStarts()),
                          reader.getList(getStaticStrides(), getStrides()));
}

Expected<Tensor> ConcatOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::concat(operands, getAxis());
}

Expected<Tensor> PadOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::pad(operands[0], reader.getList(getStaticLow(), getLow()),
                  reader.getList(getStaticHigh(), getHigh()), getMode(),
                  getValue() ? &operands[1] : nullptr);
}

Expected<Tensor> TileOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::tile(operands[0],
                   reader.getList(getStaticMultiples(), getMultiples()));
}

} // namespace mlir::tx
