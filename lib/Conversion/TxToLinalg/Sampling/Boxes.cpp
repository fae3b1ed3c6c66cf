// Lowerings of the ops that cut boxes out of a batch of images:
// `tx.crop_and_resize` and `tx.roi_align`.

#include "Cell.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Reference/SamplingModes.h"
#include "Repack.h"
#include "Sampler.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <array>

using namespace mlir;
using namespace mlir::tx;

/// A greater sampling ratio gets a loop.
constexpr int64_t kMaxUnrolledRatio = 3;
/// Stands in for an adaptive sampling ratio, in estimates.
constexpr int64_t kTypicalRatio = 3;

template <typename Adaptor>
static void checkBoxes(Lowering &l, Adaptor op) {
  l.checkElements(
      op.getBoxes(),
      [](Scalar c, Size) {
        Scalar magnitude =
            c.create<math::AbsFOp>(c.to(getComputeType(c.getType())));
        return (magnitude < std::numeric_limits<double>::infinity()) == 0.0;
      },
      "coordinate {}<f64> of box {} is not finite",
      [&](Scalar c, Size position) {
        return Shape{toMessageValue(l, c), position / 4};
      });
  checkIndices(l, op.getBoxIndices(), 0, l.sizes.getDim(op.getInput(), 0),
               "box index {} is out of range for a batch of size {}");
}

/// `position` of the result, with the box's image in place of the box.
template <typename Adaptor>
static Shape findImage(Lowering &l, Adaptor op, Indices position) {
  Shape source(position);
  Size image = l.getSize(l.read(op.getBoxIndices(), position[0]));
  source[0] = clampIndex(image, l.sizes.getDim(op.getInput(), 0));
  return source;
}

/// The sampler of `y` (`k` is 0) or `x`, over boxes and output indices.
static AxisSampler createBoxSampler(Lowering &l, CropAndResizeOp op,
                                    CropAndResizeOp::Adaptor adaptor,
                                    int64_t k) {
  Type f32 = l.builder.getF32Type();
  Size n = l.sizes.getDim(adaptor.getInput(), op.getAxes()[k]);
  Size m = l.shape[op.getAxes()[k]];
  Scalar span = l.getScalar(n - 1).to(f32);
  Scalar steps = l.getScalar(m - 1).to(f32);
  auto getCoordinate = [&l, boxes = adaptor.getBoxes(), k, span,
                        steps](Indices position) {
    Scalar p = l.read(boxes, {position[0], k});
    Scalar q = l.read(boxes, {position[0], k + 2});
    Scalar step = (q - p) * span / steps;
    Scalar start = p * span;
    Scalar c = start + l.getScalar(position[1]).to(p.getType()) * step;
    Scalar middle = (p + q) * 0.5 * span;
    return choose(steps > 0.0, c, middle);
  };
  SamplerModes modes;
  modes.kernel = op.getKernel();
  modes.rounding = Rounding::HalfUp;
  modes.upperTap = UpperTap::Ceil;
  modes.margin = 0;
  return {l, modes, n, f32, {l.shape[0], m}, getCoordinate};
}

static Value lowerCropAndResize(Lowering &l, CropAndResizeOp op,
                                CropAndResizeOp::Adaptor adaptor) {
  checkBoxes(l, adaptor);
  AxisSampler y = createBoxSampler(l, op, adaptor, 0);
  AxisSampler x = createBoxSampler(l, op, adaptor, 1);
  ArrayRef<int64_t> axes = op.getAxes();
  auto sample = [&](Indices position, ReadFn read) -> Value {
    Size box = position[0];
    SampledAxis plane[] = {{axes[0], &y, y.getTaps({box, position[axes[0]]})},
                           {axes[1], &x, x.getTaps({box, position[axes[1]]})}};
    Scalar value =
        blendAxes(plane, findImage(l, adaptor, position), [&](Indices at) {
          return convert(read(at), getElementTypeOrSelf(op.getInput()),
                         l.elementType);
        });
    return choose((plane[0].taps.onAxis & plane[1].taps.onAxis) != 0.0, value,
                  static_cast<double>(op.getExtrapolationValue()));
  };
  int64_t taps = op.getKernel() == Kernel::Nearest ? 1 : 4;
  return generateSamples(l, adaptor.getInput(), axes, taps, sample);
}

namespace {
/// The two taps of a sample on one axis.
struct Pair {
  std::array<Size, 2> pixels;
  std::array<Scalar, 2> weights;
  /// Whether the sample counts.
  Scalar mask;
};

/// One axis of the boxes of `tx.roi_align`, in the letters of its description.
class BinAxis {
public:
  /// `k` is 0 for `y` and 1 for `x`.
  BinAxis(Lowering &l, RoiAlignOp op, RoiAlignOp::Adaptor adaptor, int64_t k);
  BinAxis(const BinAxis &) = delete;
  BinAxis &operator=(const BinAxis &) = delete;

  Scalar getLength(Size box) const;
  /// `g`.
  Size countSamples(Size box) const;
  /// Sample `k` of bin `i`.
  Pair getPair(Size box, Size i, Size k) const;

private:
  /// `lo` or `hi`.
  Scalar getEnd(Size box, bool isHigh) const;
  Scalar getBin(Size box) const;
  Scalar getCoordinate(Size box, Size i, Size k) const;
  /// The first pixel, both weights and the mask of sample, box and bin.
  SmallVector<Scalar> locate(Indices at) const;

  Lowering &l;
  RoiModes modes;
  Value boxes;
  /// Where a box holds this axis's `p`.
  int64_t entry;
  Size m;
  Size n;
  AxisSampler sampler;
  ValueRange tables;
};
} // namespace

static SamplerModes getBinModes() {
  SamplerModes modes;
  modes.kernel = Kernel::Linear;
  modes.margin = 1;
  return modes;
}

BinAxis::BinAxis(Lowering &l, RoiAlignOp op, RoiAlignOp::Adaptor adaptor,
                 int64_t k)
    : l(l), modes(op.getModes()), boxes(adaptor.getBoxes()), entry(1 - k),
      m(l.shape[op.getAxes()[k]]),
      n(l.sizes.getDim(adaptor.getInput(), op.getAxes()[k])),
      sampler(l, getBinModes(), n, getComputeType(l.elementType),
              /*domain=*/{}, [this](Indices at) {
                return getCoordinate(at[1], at[2], at[0]);
              }) {
  // Without a ratio, boxes differ in their number of samples.
  if (l.options.strategy == Strategy::Portable || modes.samplingRatio == 0)
    return;
  Type type = getComputeType(l.elementType);
  tables = l.generate(
      {modes.samplingRatio, l.shape[0], m},
      {l.builder.getI32Type(), type, type, getMaskType(type)},
      [&](Indices at) { return llvm::to_vector_of<Value>(locate(at)); });
}

SmallVector<Scalar> BinAxis::locate(Indices at) const {
  AxisSampler::Taps taps = sampler.getTaps(at);
  Scalar pixel = taps.pixels[0];
  Scalar t = taps.weights[0];
  return {clamp(pixel, 0.0, l.getScalar(n - 1).to(pixel.getType())), 1.0 - t, t,
          toMask(taps.onAxis != 0.0, t.getType())};
}

Pair BinAxis::getPair(Size box, Size i, Size k) const {
  Shape at{k, box, i};
  SmallVector<Scalar> entries =
      tables.empty() ? locate(at)
                     : llvm::map_to_vector(tables, [&](Value table) {
                         return l.read(table, at);
                       });
  Scalar low = entries[0];
  Scalar hasNext = low < l.getScalar(n - 1).to(low.getType());
  Scalar high = advance(low, choose(hasNext, low.constant(1), 0.0));
  return {
      {l.getSize(low), l.getSize(high)}, {entries[1], entries[2]}, entries[3]};
}

Scalar BinAxis::getEnd(Size box, bool isHigh) const {
  Scalar end = l.read(boxes, {box, isHigh ? entry + 2 : entry});
  return end.to(getComputeType(end.getType())) * modes.spatialScale -
         (modes.aligned ? 0.5 : 0.0);
}

Scalar BinAxis::getLength(Size box) const {
  Scalar lo = getEnd(box, /*isHigh=*/false);
  Scalar length = getEnd(box, /*isHigh=*/true) - lo;
  return modes.aligned ? length : choose(length > 1.0, length, 1.0);
}

Scalar BinAxis::getBin(Size box) const {
  Scalar length = getLength(box);
  return length / l.getScalar(m).to(length.getType());
}

Size BinAxis::countSamples(Size box) const {
  if (modes.samplingRatio > 0)
    return modes.samplingRatio;
  Scalar bin = getBin(box);
  return l.getSize(clamp(bin.create<math::CeilOp>(bin), 0.0, kMaxAdaptiveArea)
                       .to(l.builder.getI32Type()));
}

Scalar BinAxis::getCoordinate(Size box, Size i, Size k) const {
  Scalar lo = getEnd(box, /*isHigh=*/false);
  Scalar bin = getBin(box);
  auto toFloat = [&](Size size) { return l.getScalar(size).to(lo.getType()); };
  Scalar start = lo + toFloat(i) * bin;
  Scalar offset = (toFloat(k) + 0.5) * bin;
  return start + offset / toFloat(countSamples(box));
}

static Scalar getArea(const BinAxis &y, const BinAxis &x, Size box) {
  Scalar height = y.getLength(box);
  Scalar width = x.getLength(box);
  height = choose(height > 1.0, height, 1.0);
  return height * choose(width > 1.0, width, 1.0);
}

static void checkAreas(Lowering &l, const BinAxis &y, const BinAxis &x,
                       Type type) {
  Value areas = l.generate(l.shape[0], type,
                           [&](Indices box) { return getArea(y, x, box[0]); });
  l.checkElements(
      areas, [](Scalar area, Size) { return area > kMaxAdaptiveArea; },
      "box {} covers {}<f64> pixels, but without a sampling ratio the limit is "
      "2^28",
      [&](Scalar area, Size box) {
        return Shape{box, toMessageValue(l, area)};
      });
}

static Scalar maximum(Scalar lhs, Scalar rhs) {
  return lhs.create<arith::MaximumFOp>(lhs, rhs);
}

/// Reads the pixel at a row and a column.
using PixelFn = function_ref<Scalar(Size, Size)>;

/// The greatest product of a tap's weight and its pixel.
static Scalar findGreatestTap(const Pair &y, const Pair &x, PixelFn read) {
  Scalar greatest;
  for (auto [row, rowWeight] : llvm::zip_equal(y.pixels, y.weights)) {
    for (auto [column, columnWeight] : llvm::zip_equal(x.pixels, x.weights)) {
      Scalar weight = rowWeight * columnWeight;
      Scalar term = weight * read(row, column);
      greatest = greatest ? maximum(greatest, term) : term;
    }
  }
  return greatest;
}

static Scalar blendPair(const Pair &pair, function_ref<Scalar(Size)> read) {
  Scalar low = fusableProduct(pair.weights[0], read(pair.pixels[0]));
  return fusableSum(low, fusableProduct(pair.weights[1], read(pair.pixels[1])));
}

static Scalar blendTaps(const Pair &y, const Pair &x, PixelFn read) {
  return blendPair(y, [&](Size row) {
    return blendPair(x, [&](Size column) { return read(row, column); });
  });
}

static Value lowerRoiAlign(Lowering &l, RoiAlignOp op,
                           RoiAlignOp::Adaptor adaptor) {
  checkBoxes(l, adaptor);
  BinAxis y(l, op, adaptor, 0);
  BinAxis x(l, op, adaptor, 1);
  if (op.getSamplingRatio() == 0)
    checkAreas(l, y, x, getComputeType(getElementTypeOrSelf(op.getBoxes())));

  ArrayRef<int64_t> axes = op.getAxes();
  Type type = getComputeType(l.elementType);
  bool takesMax = op.getMaxWeightedTap();
  auto combine = [&](Scalar lhs, Scalar rhs) {
    return takesMax ? maximum(lhs, rhs) : lhs + rhs;
  };
  auto sample = [&](Indices position, ReadFn readPixel) -> Value {
    Size box = position[0];
    Shape source = findImage(l, adaptor, position);
    auto read = [&](Size row, Size column) {
      source[axes[0]] = row;
      source[axes[1]] = column;
      return readPixel(source).to(type);
    };
    Size rows = y.countSamples(box);
    // On a GPU the kernel runs even if that check has failed.
    if (l.options.strategy == Strategy::Gpu && op.getSamplingRatio() == 0)
      rows = select(toCondition(l, getArea(y, x, box) > kMaxAdaptiveArea), 0,
                    rows);
    Size columns = x.countSamples(box);
    Scalar count = l.getScalar(rows * columns).to(type);
    // Adding -0 folds away, unlike adding 0.
    Scalar identity = count.constant(
        takesMax ? -std::numeric_limits<double>::infinity() : -0.0);

    auto addRow = [&](Size ky, Scalar total) {
      Pair row = y.getPair(box, position[axes[0]], ky);
      auto addSample = [&](Size kx, Scalar line) {
        Pair column = x.getPair(box, position[axes[1]], kx);
        Scalar value = takesMax ? findGreatestTap(row, column, read)
                                : blendTaps(row, column, read);
        return combine(line, applyMask(value, column.mask));
      };
      Scalar line =
          accumulate(l, columns, kMaxUnrolledRatio, identity, addSample);
      return combine(total, applyMask(line, row.mask));
    };
    Scalar total = accumulate(l, rows, kMaxUnrolledRatio, identity, addRow);
    if (!takesMax)
      total = total / count;
    return choose(count > 0.0, total, 0.0).to(l.elementType);
  };
  int64_t ratio = op.getSamplingRatio() ? op.getSamplingRatio() : kTypicalRatio;
  return generateSamples(l, adaptor.getInput(), axes, 4 * ratio * ratio,
                         sample);
}

void tx::addBoxLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerCropAndResize);
  patterns.add(lowerRoiAlign);
}
