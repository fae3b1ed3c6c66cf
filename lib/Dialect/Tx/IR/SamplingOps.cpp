// Shape rules and accessors of the sampling ops.

#include "Detail.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkDistinctAxes;
using tx::detail::checkList;
using tx::detail::getRank;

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

/// The sizes of a batch of images whose `y` and `x` axes are `axes`.
static FailureOr<Shape> getImageShape(SizeBuilder &b, Value image,
                                      ArrayRef<int64_t> axes) {
  if (failed(checkRank(b, "input", image, 4)) ||
      failed(checkDistinctAxes(b, "axes", axes, 4)) ||
      failed(checkList(b, "axes", axes, {}, 2)))
    return failure();
  if (llvm::is_contained(axes, 0))
    return b.fail("axes holds 0, which is the batch axis");
  Shape shape = b.getShape(image);
  for (int64_t axis : axes)
    requireSampledSize(b, "input", shape[axis], axis, 1);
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
          .extrapolation = getOrZero(getExtrapolation())};
}

FailureOr<Shape> ResizeOp::inferShape(SizeBuilder &b, Adaptor op) {
  ArrayRef<int64_t> axes = op.getAxes();
  if (failed(checkDistinctAxes(b, "axes", axes, getRank(op.getInput()))) ||
      failed(checkList(b, "sizes", op.getStaticSizes(), op.getSizes(),
                       axes.size())) ||
      failed(checkBlendable(b, op.getKernel(), op.getInput())))
    return failure();
  if (!op.getScales().empty() && op.getScales().size() != axes.size())
    return b.fail("scales has " + Twine(op.getScales().size()) +
                  " entries, but needs " + Twine(axes.size()));
  size_t roi =
      op.getCoord() == CoordMode::TfCropAndResize ? 2 * axes.size() : 0;
  if (op.getRoi().size() != roi)
    return b.fail("roi has " + Twine(op.getRoi().size()) + " entries, but " +
                  stringifyCoordMode(op.getCoord()) + " needs " + Twine(roi));
  if (op.getPhaseSteps() < 0 || op.getPhaseSteps() > 1 << 24)
    return b.fail("phase_steps " + Twine(op.getPhaseSteps()) +
                  " is not in [0, 2^24]");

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

float CropAndResizeOp::getExtrapolationValue() {
  return getOrZero(getExtrapolation());
}

FailureOr<Shape> CropAndResizeOp::inferShape(SizeBuilder &b, Adaptor op) {
  FailureOr<Shape> shape = getImageShape(b, op.getInput(), op.getAxes());
  if (failed(shape) || failed(checkRank(b, "boxes", op.getBoxes(), 2)) ||
      failed(checkRank(b, "box_indices", op.getBoxIndices(), 1)) ||
      failed(checkList(b, "sizes", op.getStaticSizes(), op.getSizes(), 2)))
    return failure();
  if (op.getKernel() == Kernel::Cubic)
    return b.fail("kernel is cubic, but must be nearest or linear");

  Shape boxes = b.getShape(op.getBoxes());
  b.requireEqual(boxes[1], 4, "a box has {} coordinates, but needs {}");
  shape->front() = b.requireEqual(boxes[0], b.getDim(op.getBoxIndices(), 0),
                                  "there are {} boxes, but {} box indices");
  for (auto [axis, m] : llvm::zip_equal(
           op.getAxes(), b.get(op.getStaticSizes(), op.getSizes()))) {
    requireSampledSize(b, "output", m, axis, 1);
    (*shape)[axis] = m;
  }
  return shape;
}

FailureOr<Shape> GridSampleOp::inferShape(SizeBuilder &b, Adaptor op) {
  FailureOr<Shape> shape = getImageShape(b, op.getInput(), op.getAxes());
  if (failed(shape) || failed(checkRank(b, "grid", op.getGrid(), 4)) ||
      failed(checkBlendable(b, op.getKernel(), op.getInput())))
    return failure();

  Shape grid = b.getShape(op.getGrid());
  b.requireEqual(grid[3], 2, "a grid point has {} coordinates, but needs {}");
  shape->front() = b.requireEqual(shape->front(), grid[0],
                                  "batch size is {}, but {} in the grid");
  (*shape)[op.getAxes()[0]] = grid[1];
  (*shape)[op.getAxes()[1]] = grid[2];
  return shape;
}
