// Runs the sampling ops on the reference.

#include "OperandReader.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Sampling.h"

using llvm::Expected;

namespace mlir::tx {

Expected<Tensor> ResizeOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::resize(operands[0], getAxes(),
                     reader.getList(getStaticSizes(), getSizes()),
                     reader.getScalars<double>(getScales()),
                     reader.getScalars<float>(getRoi()),
                     reader.getScalars<float>(getTranslations()), getModes());
}

Expected<Tensor> CropAndResizeOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::cropAndResize(operands[0], operands[1], operands[2], getAxes(),
                            reader.getList(getStaticSizes(), getSizes()),
                            getKernel(), getExtrapolationValue());
}

Expected<Tensor> GridSampleOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gridSample(operands[0], operands[1], getAxes(),
                         {.kernel = getKernel(),
                          .padding = getPadding(),
                          .alignCorners = getAlignCorners(),
                          .roundBeforeFold = getRoundBeforeFold()});
}

Expected<Tensor> AffineGridOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::affineGrid(operands[0],
                         reader.getList(getStaticSizes(), getSizes()),
                         getAlignCorners(), getUnitBase());
}

Expected<Tensor> RoiAlignOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::roiAlign(operands[0], operands[1], operands[2], getAxes(),
                       reader.getList(getStaticSizes(), getSizes()),
                       getModes());
}

} // namespace mlir::tx
