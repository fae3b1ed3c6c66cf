// Steps that read an image at fractional coordinates.

#include "Data.h"
#include "Elements.h"
#include "Operands.h"
#include "Steps.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// Bounds the interpreter's time.
static constexpr int64_t kMaxTaps = 1 << 20;

static ResizeModes drawResizeModes(Draft &d) {
  using enum Kernel;
  ResizeModes modes = {.kernel =
                           d.among({Nearest, Linear, Cubic, drawCase<Kernel>(d),
                                    drawCase<Kernel>(d)}),
                       .coord = drawCase<CoordMode>(d),
                       .arith = drawCase<CoordArith>(d),
                       .rounding = drawCase<Rounding>(d),
                       .upperTap = drawCase<UpperTap>(d),
                       .cubicA = d.among({-0.75F, -0.5F}),
                       .phaseSteps = d.among({0, 0, 1024}),
                       .excludeOutside = d.chance(25),
                       .antialias = d.chance(25),
                       .extrapolation = d.among({0.0F, 1.5F, -7.0F})};
  if (modes.kernel == Nearest) {
    modes.antialias = false;
    if (modes.coord == CoordMode::TfScaleAndTranslate)
      modes.coord = CoordMode::Asymmetric;
  }
  if (modes.kernel == Area || modes.kernel == Average) {
    modes.antialias = modes.excludeOutside = false;
    modes.coord = modes.kernel == Area && d.flag() ? CoordMode::AlignCorners
                                                   : CoordMode::Asymmetric;
  }
  return modes;
}

static Value addResize(Draft &d, Value x) {
  ResizeModes modes = drawResizeModes(d);
  if (modes.kernel != Kernel::Nearest)
    x = toFloat(d, x);
  Dims dims = d.getDims(x);
  int64_t rank = std::ssize(dims);
  Dims axes =
      drawAxes(d, rank, std::min(d.among<int64_t>({1, 1, 2, 2, 2, 3}), rank));
  bool isTranslated = modes.coord == CoordMode::TfScaleAndTranslate;
  bool isScaled =
      isTranslated || (d.chance(25) && modes.kernel != Kernel::Area &&
                       modes.kernel != Kernel::Average);
  auto addFloat = [&](double low, double high) {
    return d.addScalar(d.builder.getF32Type(),
                       drawCoordinates(d, ElementType::F32, {}, low, high));
  };
  Shape sizes;
  SmallVector<Value> scales, starts, ends, translations;
  int64_t taps = 1;
  for (int64_t axis : axes) {
    int64_t n = dims[axis];
    int64_t m = d.among({d.drawSize(), d.drawSize(), n, 2 * n, (n + 1) / 2});
    dims[axis] = m = n == 0 ? 0 : m;
    sizes.push_back(m == 2 * n && d.flag() ? d.getDim(x, axis) * 2
                                           : d.addSize(m));
    taps *= modes.kernel == Kernel::Nearest ? 1 : 4;
    if (isScaled) {
      double scale = (std::max<double>(m, 1) + d.among({0.0, 0.0, 0.4})) /
                     std::max<double>(n, 1);
      scales.push_back(d.addScalar(d.builder.getF64Type(),
                                   Tensor::scalar(ElementType::F64, scale)));
    }
    if (isTranslated)
      translations.push_back(addFloat(-2, 2));
    if (modes.coord == CoordMode::TfCropAndResize) {
      starts.push_back(addFloat(-0.2, 0.6));
      ends.push_back(addFloat(0.4, 1.2));
    }
  }
  if (axes.empty() || !d.fits(dims) || llvm::product_of(dims) * taps > kMaxTaps)
    return {};
  llvm::append_range(starts, ends);
  return d.add<ResizeOp>(x, axes, d.toList(sizes), modes, scales, starts,
                         translations);
}

namespace {
/// A batch of images, and the sizes of what is sampled from it.
struct Sampling {
  Value image;
  Dims axes;
  Dims sizes;
  Dims result;
};
} // namespace

static std::optional<Sampling> drawSampling(Draft &d, Value x, int64_t numAxes,
                                            std::optional<int64_t> count = {}) {
  Sampling s = {
      toRank(d, x, numAxes + 2), drawAxes(d, numAxes + 1, numAxes), {}, {}};
  s.result = d.getDims(s.image);
  if (count && *count > 0 && s.result[0] == 0)
    return std::nullopt;
  s.result[0] = count.value_or(s.result[0]);
  for (int64_t &axis : s.axes) {
    if (s.result[++axis] == 0)
      return std::nullopt;
    s.sizes.push_back(d.among({d.drawSize(), d.drawCount(7)}));
    s.result[axis] = s.sizes.back();
  }
  return d.fits(s.result) ? std::optional(s) : std::nullopt;
}

static Value addCropAndResize(Draft &d, Value x) {
  int64_t count = d.drawSize();
  std::optional<Sampling> s = drawSampling(d, toNumber(d, x), 2, count);
  if (!s || llvm::is_contained(s->sizes, 0))
    return {};
  Value boxes =
      d.addData(drawCoordinates(d, ElementType::F32, {count, 4}, -0.15, 1.15));
  Value which = addIndices(d, count, d.getDims(s->image)[0], /*wraps=*/false);
  Shape sizes = d.addSizes(s->sizes);
  Kernel kernel = d.among({Kernel::Nearest, Kernel::Linear});
  return d.add<CropAndResizeOp>(s->image, boxes, which, s->axes,
                                d.toList(sizes), kernel,
                                d.among({0.0F, -2.5F}));
}

static Value addRoiAlign(Draft &d, Value x) {
  int64_t count = d.drawSize();
  std::optional<Sampling> s = drawSampling(d, toFloat(d, x), 2, count);
  if (!s)
    return {};
  RoiModes modes = {.spatialScale = d.among({1.0, 1.0, 0.25, 0.3}),
                    .samplingRatio = d.among({0, 0, 1, 2, 2, 3, 4}),
                    .aligned = d.flag(),
                    .maxWeightedTap = d.chance(25)};
  Dims dims = d.getDims(s->image);
  double reach =
      std::min<double>(std::max(dims[s->axes[0]], dims[s->axes[1]]) + 2, 24);
  if (llvm::product_of(s->result) * 64 > kMaxTaps)
    return {};
  ElementType type = d.chance(80) ? d.getType(s->image) : d.drawFloatType();
  Tensor corners = drawCoordinates(d, type, {count, 4}, -2 / modes.spatialScale,
                                   reach / modes.spatialScale);
  // Most boxes have their lesser corner first.
  Doubles at(corners);
  Value boxes = d.addData(tabulate(type, {count, 4}, [&](int64_t k) {
    bool isFirst = k % 4 < 2;
    return k / 4 % 5 == 4 || isFirst == (at[k] < at[k ^ 2]) ? at[k] : at[k ^ 2];
  }));
  Value which = addIndices(d, count, dims[0], /*wraps=*/false);
  return d.add<RoiAlignOp>(s->image, boxes, which, s->axes,
                           d.toList(d.addSizes(s->sizes)), modes);
}

static Value addAffineGrid(Draft &d, ElementType type, int64_t batch,
                           ArrayRef<int64_t> sizes) {
  int64_t k = std::ssize(sizes);
  Value theta = d.addData(drawCoordinates(d, type, {batch, k, k + 1}, -1, 1));
  Shape shape = d.addSizes(sizes);
  bool alignsCorners = d.flag();
  return d.add<AffineGridOp>(theta, d.toList(shape), alignsCorners, d.below(2));
}

static Value addGridSample(Draft &d, Value x) {
  Kernel kernel =
      d.among({Kernel::Nearest, Kernel::Linear, Kernel::Linear, Kernel::Cubic});
  if (kernel != Kernel::Nearest)
    x = toFloat(d, x);
  int64_t numAxes = d.chance(d.getDims(x).size() > 4 ? 70 : 10) ? 3 : 2;
  std::optional<Sampling> s = drawSampling(d, x, numAxes);
  if (!s)
    return {};
  ElementType type = d.drawFloatType();
  if (d.chance(70) && isFloatType(d.getType(x)))
    type = d.getType(x);
  Dims shape = {s->result[0]};
  llvm::append_range(shape, s->sizes);
  shape.push_back(numAxes);
  int64_t source = d.below(10);
  Value grid = source < 3 ? addAffineGrid(d, type, shape[0], s->sizes)
               : source < 5
                   ? addOperand(d, type, shape)
                   : d.addData(drawCoordinates(d, type, shape, -1.3, 1.3));
  auto op = d.add<GridSampleOp>(s->image, grid, s->axes, kernel,
                                drawCase<GridPadding>(d));
  op.setAlignCorners(d.flag());
  op.setRoundBeforeFold(d.flag());
  return op;
}

ArrayRef<WeightedStep> test::getSamplingSteps() {
  static constexpr WeightedStep kSteps[] = {{addResize, 13},
                                            {addCropAndResize, 4},
                                            {addRoiAlign, 4},
                                            {addGridSample, 7}};
  return kSteps;
}
