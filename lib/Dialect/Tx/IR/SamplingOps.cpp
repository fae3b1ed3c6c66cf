// Shape rules and evaluation of the sampling ops.

#include "Detail.h"
#include "OperandReader.h"
#include "Reference/Error.h"
#include "Reference/Sampling.h"
#include "Reference/SamplingModes.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkDistinctAxes;
using tx::detail::checkList;

static LogicalResult checkRank(SizeBuilder &b, StringRef name, Value tensor,
                               int64_t rank) {
  if (getRank(tensor) == rank)
    return success();
  return b.fail(name + " has rank " + Twine(getRank(tensor)) +
                ", but needs rank " + Twine(rank));
}

static LogicalResult checkBlendable(SizeBuilder &b, Kernel kernel,
                                    Value input) {
  Type type = getElementTypeOrSelf(input);
  if (kernel == Kernel::Nearest || isa<FloatType>(type))
    return success();
  return b.fail(llvm::formatv("{0} kernel needs float elements, but has {1}",
                              stringifyKernel(kernel), type));
}

static void requireSampledSize(SizeBuilder &b, StringRef role, Size size,
                               int64_t axis, int64_t least) {
  b.require(size >= least && size <= kMaxSampledSize,
            role + " size {} of axis {} is not in [{}, 2^30]",
            {size, axis, least});
}

/// The sizes of a batch of images that have `count` spatial `axes`.
static FailureOr<Shape> getImageShape(SizeBuilder &b, Value image,
                                      ArrayRef<int64_t> axes, int64_t count) {
  if (failed(checkRank(b, "input", image, count + 2)) ||
      failed(checkDistinctAxes(b, "axes", axes, count + 2)) ||
      failed(checkList(b, "axes", axes, {}, count)))
    return failure();
  if (llvm::is_contained(axes, 0))
    return b.fail("axes holds 0, which is the batch axis");
  Shape shape = b.getShape(image);
  for (int64_t axis : axes)
    requireSampledSize(b, "input", shape[axis], axis, 1);
  return shape;
}

/// The result of an op that cuts boxes out of images. No entry of its sizes may
/// be below `leastSize`.
template <typename Adaptor>
static FailureOr<Shape> getCropsShape(SizeBuilder &b, Adaptor op,
                                      int64_t leastSize) {
  FailureOr<Shape> shape = getImageShape(b, op.getInput(), op.getAxes(), 2);
  if (failed(shape) || failed(checkRank(b, "boxes", op.getBoxes(), 2)) ||
      failed(checkRank(b, "box_indices", op.getBoxIndices(), 1)) ||
      failed(checkList(b, "sizes", op.getStaticSizes(), op.getSizes(), 2)))
    return failure();

  Shape boxes = b.getShape(op.getBoxes());
  b.requireEqual(boxes[1], 4, "a box has {} coordinates, but needs {}");
  shape->front() = b.requireEqual(boxes[0], b.getDim(op.getBoxIndices(), 0),
                                  "there are {} boxes, but {} box indices");
  for (auto [axis, m] : llvm::zip_equal(
           op.getAxes(), b.get(op.getStaticSizes(), op.getSizes()))) {
    requireSampledSize(b, "output", m, axis, leastSize);
    (*shape)[axis] = m;
  }
  return shape;
}

static float getOrZero(std::optional<APFloat> value) {
  return value ? value->convertToFloat() : 0;
}

ResizeModes ResizeOp::getModes() {
  return {.kernel = getKernel(),
          .coord = getCoord(),
          .arith = getArith(),
          .rounding = getRounding(),
          .upperTap = getUpperTap(),
          .cubicA = getCubicA().convertToFloat(),
          .phaseSteps = getPhaseSteps(),
          .excludeOutside = getExcludeOutside(),
          .antialias = getAntialias(),
          .extrapolation = getOrZero(getExtrapolation())};
}

/// Fails unless the op's modes, and the operands that they need, go together.
static LogicalResult checkModes(SizeBuilder &b, ResizeOp::Adaptor op) {
  Kernel kernel = op.getKernel();
  CoordMode coord = op.getCoord();
  bool translates = coord == CoordMode::TfScaleAndTranslate;
  size_t count = op.getAxes().size();
  if ((translates || !op.getScales().empty()) && op.getScales().size() != count)
    return b.fail("scales has " + Twine(op.getScales().size()) +
                  " entries, but needs " + Twine(count));
  auto checkCount = [&](StringRef name, ValueRange values, size_t needed) {
    if (values.size() == needed)
      return success();
    return b.fail(name + " has " + Twine(values.size()) + " entries, but " +
                  stringifyCoordMode(coord) + " needs " + Twine(needed));
  };
  if (failed(checkCount("roi", op.getRoi(),
                        coord == CoordMode::TfCropAndResize ? 2 * count : 0)) ||
      failed(checkCount("translations", op.getTranslations(),
                        translates ? count : 0)))
    return failure();
  if (op.getPhaseSteps() < 0 || op.getPhaseSteps() > 1 << 24)
    return b.fail("phase_steps " + Twine(op.getPhaseSteps()) +
                  " is not in [0, 2^24]");

  auto refuse = [&](StringRef what) {
    return b.fail(stringifyKernel(kernel) + " kernel does not take " + what);
  };
  bool pools = kernel == Kernel::Area || kernel == Kernel::Average;
  if (op.getAntialias() && (pools || kernel == Kernel::Nearest))
    return refuse("antialias");
  if (kernel == Kernel::Nearest && translates)
    return refuse(stringifyCoordMode(coord));
  if (!pools)
    return success();
  if (coord != CoordMode::Asymmetric &&
      (coord != CoordMode::AlignCorners || kernel != Kernel::Area))
    return refuse(stringifyCoordMode(coord));
  if (!op.getScales().empty())
    return refuse("scales");
  return op.getExcludeOutside() ? refuse("exclude_outside") : success();
}

FailureOr<Shape> ResizeOp::inferShape(SizeBuilder &b, Adaptor op) {
  ArrayRef<int64_t> axes = op.getAxes();
  if (failed(checkDistinctAxes(b, "axes", axes, getRank(op.getInput()))) ||
      failed(checkList(b, "sizes", op.getStaticSizes(), op.getSizes(),
                       axes.size())) ||
      failed(checkBlendable(b, op.getKernel(), op.getInput())) ||
      failed(checkModes(b, op)))
    return failure();

  Shape shape = b.getShape(op.getInput());
  for (auto [axis, m] :
       llvm::zip_equal(axes, b.get(op.getStaticSizes(), op.getSizes()))) {
    requireSampledSize(b, "input", shape[axis], axis, 0);
    requireSampledSize(b, "output", m, axis, 0);
    b.require(shape[axis] > 0 || m == 0,
              "cannot resize empty axis {} to size {}", {axis, m});
    shape[axis] = m;
  }
  return shape;
}

llvm::Expected<Tensor> ResizeOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::resize(operands[0], getAxes(),
                     reader.getList(getStaticSizes(), getSizes()),
                     reader.getScalars<double>(getScales()),
                     reader.getScalars<float>(getRoi()),
                     reader.getScalars<float>(getTranslations()), getModes());
}

float CropAndResizeOp::getExtrapolationValue() {
  return getOrZero(getExtrapolation());
}

FailureOr<Shape> CropAndResizeOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (op.getKernel() != Kernel::Nearest && op.getKernel() != Kernel::Linear)
    return b.fail("kernel is " + stringifyKernel(op.getKernel()) +
                  ", but must be nearest or linear");
  return getCropsShape(b, op, /*leastSize=*/1);
}

llvm::Expected<Tensor> CropAndResizeOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::cropAndResize(operands[0], operands[1], operands[2], getAxes(),
                            reader.getList(getStaticSizes(), getSizes()),
                            getKernel(), getExtrapolationValue());
}

RoiModes RoiAlignOp::getModes() {
  return {.spatialScale = getSpatialScale().convertToDouble(),
          .samplingRatio = getSamplingRatio(),
          .aligned = getAligned(),
          .maxWeightedTap = getMaxWeightedTap()};
}

FailureOr<Shape> RoiAlignOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (double scale = op.getSpatialScale().convertToDouble();
      !std::isfinite(scale))
    return b.fail("spatial_scale " + ref::describeFloat(scale) +
                  " is not finite");
  if (op.getSamplingRatio() < 0 || op.getSamplingRatio() > kMaxSamplingRatio)
    return b.fail("sampling_ratio " + Twine(op.getSamplingRatio()) +
                  " is not in [0, 2^14]");
  return getCropsShape(b, op, /*leastSize=*/0);
}

llvm::Expected<Tensor> RoiAlignOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::roiAlign(operands[0], operands[1], operands[2], getAxes(),
                       reader.getList(getStaticSizes(), getSizes()),
                       getModes());
}

FailureOr<Shape> GridSampleOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t count = std::ssize(op.getAxes());
  if (count != 2 && count != 3)
    return b.fail("axes has " + Twine(count) + " entries, but needs 2 or 3");
  if (!isNarrow(op.getKernel()))
    return b.fail("kernel is " + stringifyKernel(op.getKernel()) +
                  ", but must be nearest, linear or cubic");
  FailureOr<Shape> shape = getImageShape(b, op.getInput(), op.getAxes(), count);
  if (failed(shape) || failed(checkRank(b, "grid", op.getGrid(), count + 2)) ||
      failed(checkBlendable(b, op.getKernel(), op.getInput())))
    return failure();

  Shape grid = b.getShape(op.getGrid());
  b.requireEqual(grid.back(), count,
                 "a grid point has {} coordinates, but needs {}");
  shape->front() = b.requireEqual(shape->front(), grid[0],
                                  "batch size is {}, but {} in the grid");
  for (auto [k, axis] : llvm::enumerate(op.getAxes()))
    (*shape)[axis] = grid[1 + k];
  return shape;
}

llvm::Expected<Tensor> GridSampleOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gridSample(operands[0], operands[1], getAxes(),
                         {.kernel = getKernel(),
                          .padding = getPadding(),
                          .alignCorners = getAlignCorners(),
                          .roundBeforeFold = getRoundBeforeFold()});
}

FailureOr<Shape> AffineGridOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t count = std::ssize(op.getStaticSizes());
  if (count != 2 && count != 3)
    return b.fail("sizes has " + Twine(count) + " entries, but needs 2 or 3");
  if (failed(checkRank(b, "theta", op.getTheta(), 3)) ||
      failed(checkList(b, "sizes", op.getStaticSizes(), op.getSizes())))
    return failure();

  Shape theta = b.getShape(op.getTheta());
  b.requireEqual(theta[1], count, "theta has {} rows, but needs {}");
  b.requireEqual(theta[2], count + 1, "theta has {} columns, but needs {}");
  Shape shape{theta[0]};
  for (Size m : b.get(op.getStaticSizes(), op.getSizes())) {
    requireSampledSize(b, "output", m, std::ssize(shape), 0);
    shape.push_back(m);
  }
  shape.push_back(count);
  return shape;
}

llvm::Expected<Tensor> AffineGridOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::affineGrid(operands[0],
                         reader.getList(getStaticSizes(), getSizes()),
                         getAlignCorners(), getUnitBase());
}
