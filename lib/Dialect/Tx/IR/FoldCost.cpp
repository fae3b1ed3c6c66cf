// Estimates the terms that the reference computes for an op.

#include "FoldCost.h"

#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::tx;

/// An empty tensor's other axes may still be walked.
static double countPositions(ArrayRef<int64_t> shape) {
  double count = 1;
  for (int64_t size : shape)
    count *= static_cast<double>(std::max<int64_t>(size, 1));
  return count;
}

/// The most samples on each side of a bin.
static double countSamples(RoiAlignOp op) {
  if (op.getSamplingRatio() != 0)
    return static_cast<double>(op.getSamplingRatio());
  DenseFPElementsAttr boxes;
  if (!matchPattern(op.getBoxes(), m_Constant(&boxes)))
    return std::numeric_limits<double>::infinity();
  double farthest = 0;
  for (const APFloat &coordinate : boxes)
    farthest = std::fmax(farthest, std::abs(coordinate.convertToDouble()));
  return 1 + 2 * farthest * std::abs(op.getSpatialScale().convertToDouble());
}

/// A blend has up to four taps on each axis. A filter takes one axis at a time,
/// so it may enlarge some before it reduces the others.
static double countResizeTerms(ResizeOp op) {
  SmallVector<int64_t> larger(op.getType().getShape());
  if (op.getKernel() == Kernel::Nearest)
    return countPositions(larger);
  for (auto [size, given] :
       llvm::zip_equal(larger, op.getInput().getType().getShape()))
    size = std::max(size, given);
  return countPositions(larger) * std::pow(4, op.getAxes().size());
}

bool tx::detail::hasTooManyTerms(Operation *op) {
  // The reference adds this many in a few hundredths of a second.
  constexpr double kMaxTerms = 1 << 24;
  auto forEachResult = [&](double terms) {
    return terms * countPositions(
                       cast<ShapedType>(op->getResult(0).getType()).getShape());
  };
  double terms = TypeSwitch<Operation *, double>(op)
                     .Case([&](MatmulOp matmul) {
                       return forEachResult(countPositions(
                           matmul.getLhs().getType().getShape().take_back()));
                     })
                     .Case([&](ConvOp conv) {
                       return forEachResult(countPositions(
                           conv.getWeights().getType().getShape().drop_back()));
                     })
                     .Case([&](PoolOp pool) {
                       return forEachResult(countPositions(pool.getWindow()));
                     })
                     .Case([&](RoiAlignOp align) {
                       return forEachResult(std::pow(countSamples(align), 2));
                     })
                     .Case<ResizeOp>(countResizeTerms)
                     .Default(0.0);
  return terms > kMaxTerms;
}
