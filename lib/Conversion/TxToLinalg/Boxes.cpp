// Lowerings of the ops that cut boxes out of a batch of images:
// `tx.crop_and_resize` and `tx.roi_align`.

#include "Sampler.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "tensor-opt/Reference/SamplingModes.h"

using namespace mlir;
using namespace mlir::tx;

/// A greater sampling ratio gets a loop.
constexpr int64_t kMaxUnrolledRatio = 3;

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

static Scalar isInside(ArrayRef<SampledAxis> plane) {
  return (plane[0].taps.onAxis & plane[1].taps.onAxis) != 0.0;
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
  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Size box = position[0];
    SampledAxis plane[] = {{axes[0], &y, y.getTaps({box, position[axes[0]]})},
                           {axes[1], &x, x.getTaps({box, position[axes[1]]})}};
    Scalar value =
        blendAxes(plane, findImage(l, adaptor, position), [&](Indices at) {
          return convert(l.read(adaptor.getInput(), at),
                         getElementTypeOrSelf(op.getInput()), l.elementType);
        });
    return choose(isInside(plane), value,
                  static_cast<double>(op.getExtrapolationValue()));
  });
}

namespace {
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
  const AxisSampler &getSampler() const { return *sampler; }

private:
  /// `lo` or `hi`.
  Scalar getEnd(Size box, bool isHigh) const;
  Scalar getBin(Size box) const;
  Scalar getCoordinate(Size box, Size i, Size k) const;

  Lowering &l;
  RoiModes modes;
  Value boxes;
  /// Where a box holds this axis's `p`.
  int64_t entry;
  Size m;
  std::optional<AxisSampler> sampler;
};
} // namespace

BinAxis::BinAxis(Lowering &l, RoiAlignOp op, RoiAlignOp::Adaptor adaptor,
                 int64_t k)
    : l(l), modes(op.getModes()), boxes(adaptor.getBoxes()), entry(1 - k),
      m(l.shape[op.getAxes()[k]]) {
  SamplerModes samplerModes;
  samplerModes.kernel = Kernel::Linear;
  samplerModes.margin = 1;
  // Without a ratio, boxes differ in their number of samples.
  Shape domain;
  if (modes.samplingRatio > 0)
    domain = {modes.samplingRatio, l.shape[0], m};
  sampler.emplace(
      l, samplerModes, l.sizes.getDim(adaptor.getInput(), op.getAxes()[k]),
      getComputeType(l.elementType), domain,
      [this](Indices at) { return getCoordinate(at[1], at[2], at[0]); });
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

static void checkAreas(Lowering &l, const BinAxis &y, const BinAxis &x,
                       Type type) {
  Value areas = l.generate(l.shape[0], type, [&](Indices box) {
    Scalar height = y.getLength(box[0]);
    Scalar width = x.getLength(box[0]);
    height = choose(height > 1.0, height, 1.0);
    return height * choose(width > 1.0, width, 1.0);
  });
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

/// The greatest product of a tap's weight and its pixel.
static Scalar findGreatestTap(ArrayRef<SampledAxis> axes, Shape source,
                              function_ref<Scalar(Indices)> read) {
  auto rows = axes[0].sampler->getLinearPair(axes[0].taps);
  auto columns = axes[1].sampler->getLinearPair(axes[1].taps);
  Scalar greatest;
  for (auto [row, rowWeight] : rows) {
    for (auto [column, columnWeight] : columns) {
      source[axes[0].number] = row;
      source[axes[1].number] = column;
      Scalar weight = rowWeight * columnWeight;
      Scalar term = weight * read(source);
      greatest = greatest ? maximum(greatest, term) : term;
    }
  }
  return greatest;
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
  auto read = [&](Indices at) {
    return l.read(adaptor.getInput(), at).to(type);
  };
  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Size box = position[0];
    Shape source = findImage(l, adaptor, position);
    auto locate = [&](const BinAxis &bins, int64_t axis, Size k) {
      const AxisSampler &sampler = bins.getSampler();
      return SampledAxis{axis, &sampler,
                         sampler.getTaps({k, box, position[axis]})};
    };
    Size rows = y.countSamples(box);
    Size columns = x.countSamples(box);
    Scalar count = l.getScalar(rows * columns).to(type);
    Scalar identity = count.constant(
        takesMax ? -std::numeric_limits<double>::infinity() : 0.0);

    auto addRow = [&](Size ky, Scalar total) {
      SampledAxis row = locate(y, axes[0], ky);
      auto addSample = [&](Size kx, Scalar line) {
        SampledAxis plane[] = {row, locate(x, axes[1], kx)};
        Scalar value = takesMax ? findGreatestTap(plane, source, read)
                                : blendAxes(plane, source, read);
        return combine(line, choose(isInside(plane), value, 0.0));
      };
      return combine(total, accumulate(l, columns, kMaxUnrolledRatio, identity,
                                       addSample));
    };
    Scalar total = accumulate(l, rows, kMaxUnrolledRatio, identity, addRow);
    if (!takesMax)
      total = total / count;
    return choose(count > 0.0, total, 0.0).to(l.elementType);
  });
}

void tx::addBoxLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerCropAndResize);
  patterns.add(lowerRoiAlign);
}
