// Lowerings of the samplers whose coordinates come from a tensor:
// `tx.crop_and_resize` and `tx.grid_sample`.

#include "Sampler.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tx;

static Scalar absolute(Scalar x) { return x.create<math::AbsFOp>(x); }

/// Blends along `x`, then along `y`. `source` gives the other two indices.
static Scalar blendPlane(const AxisSampler &y, const AxisSampler::Taps &yTaps,
                         const AxisSampler &x, const AxisSampler::Taps &xTaps,
                         ArrayRef<int64_t> axes, Shape source,
                         function_ref<Scalar(Indices)> read) {
  return y.blend(yTaps, [&](Size row) {
    source[axes[0]] = row;
    return x.blend(xTaps, [&](Size column) {
      source[axes[1]] = column;
      return read(source);
    });
  });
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
  modes.extrapolates = true;
  return {l, modes, n, f32, {l.shape[0], m}, getCoordinate};
}

static Value lowerCropAndResize(Lowering &l, CropAndResizeOp op,
                                CropAndResizeOp::Adaptor adaptor) {
  Size batch = l.sizes.getDim(adaptor.getInput(), 0);
  l.checkElements(
      adaptor.getBoxes(),
      [](Scalar c, Size) {
        return (absolute(c) < std::numeric_limits<double>::infinity()) == 0.0;
      },
      "coordinate {} of box {} is not finite",
      [](Scalar, Size position) { return Shape{position % 4, position / 4}; });
  checkIndices(l, adaptor.getBoxIndices(), 0, batch,
               "box index {} is out of range for a batch of size {}");

  AxisSampler y = createBoxSampler(l, op, adaptor, 0);
  AxisSampler x = createBoxSampler(l, op, adaptor, 1);
  ArrayRef<int64_t> axes = op.getAxes();
  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Size box = position[0];
    AxisSampler::Taps yTaps = y.getTaps({box, position[axes[0]]});
    AxisSampler::Taps xTaps = x.getTaps({box, position[axes[1]]});
    Shape source(position);
    source[0] =
        clampIndex(l.getSize(l.read(adaptor.getBoxIndices(), box)), batch);
    Scalar value =
        blendPlane(y, yTaps, x, xTaps, axes, source, [&](Indices at) {
          return convert(l.read(adaptor.getInput(), at),
                         getElementTypeOrSelf(op.getInput()), l.elementType);
        });
    return choose((yTaps.onAxis & xTaps.onAxis) != 0.0, value,
                  static_cast<double>(op.getExtrapolationValue()));
  });
}

/// `fold(c)` of the op's description, on an axis of size `n`.
static Scalar foldCoordinate(Scalar c, Scalar n, GridPadding padding,
                             bool alignCorners) {
  if (padding == GridPadding::Zeros)
    return c;
  Scalar edge = n - 1.0;
  if (padding == GridPadding::Reflection) {
    // An axis of one pixel may have period 0; the clamp takes that NaN to 0.
    double low = alignCorners ? 0 : -0.5;
    Scalar period = (alignCorners ? edge : n) * 2.0;
    Scalar distance = absolute(c - low);
    Scalar rest =
        distance - c.create<math::TruncOp>(distance / period) * period;
    Scalar mirrored = period - rest;
    c = choose(rest < mirrored, rest, mirrored) + low;
  }
  return clamp(c, 0.0, edge);
}

/// The sampler of `y` (`k` is 0) or `x`, over the points of the grid.
static AxisSampler createGridSampler(Lowering &l, GridSampleOp op,
                                     GridSampleOp::Adaptor adaptor, int64_t k) {
  ArrayRef<int64_t> axes = op.getAxes();
  Size size = l.sizes.getDim(adaptor.getInput(), axes[k]);
  Scalar n =
      l.getScalar(size).to(getComputeType(getElementTypeOrSelf(op.getGrid())));
  auto fold = [n, padding = op.getPadding(),
               alignCorners = op.getAlignCorners()](Scalar c) {
    return foldCoordinate(c, n, padding, alignCorners);
  };
  auto getCoordinate = [&l, op, grid = adaptor.getGrid(), k, n,
                        fold](Indices point) mutable {
    Scalar g = l.read(grid, {point[0], point[1], point[2], 1 - k});
    Scalar shifted = g.to(n.getType()) + 1.0;
    Scalar c = op.getAlignCorners() ? shifted * 0.5 * (n - 1.0)
                                    : (shifted * n - 1.0) * 0.5;
    c = clamp(c, -double(kMaxSampledSize), double(kMaxSampledSize));
    if (op.getKernel() == Kernel::Nearest && op.getRoundBeforeFold())
      c = roundEven(c);
    return op.getKernel() == Kernel::Cubic ? c : fold(c);
  };

  SamplerModes modes;
  modes.kernel = op.getKernel();
  // After a fold, only the upper tap of a linear blend can be outside.
  bool folds = op.getPadding() != GridPadding::Zeros;
  modes.zeroOutside = !folds || op.getKernel() == Kernel::Linear;
  if (folds && op.getKernel() == Kernel::Cubic)
    modes.foldTap = fold;
  return {l,
          modes,
          size,
          getComputeType(l.elementType),
          {l.shape[0], l.shape[axes[0]], l.shape[axes[1]]},
          getCoordinate};
}

static Value lowerGridSample(Lowering &l, GridSampleOp op,
                             GridSampleOp::Adaptor adaptor) {
  AxisSampler y = createGridSampler(l, op, adaptor, 0);
  AxisSampler x = createGridSampler(l, op, adaptor, 1);
  ArrayRef<int64_t> axes = op.getAxes();
  Type type = op.getKernel() == Kernel::Nearest ? l.elementType
                                                : getComputeType(l.elementType);
  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Shape point{position[0], position[axes[0]], position[axes[1]]};
    AxisSampler::Taps yTaps = y.getTaps(point);
    AxisSampler::Taps xTaps = x.getTaps(point);
    auto read = [&](Indices at) {
      return l.read(adaptor.getInput(), at).to(type);
    };
    return blendPlane(y, yTaps, x, xTaps, axes, Shape(position), read)
        .to(l.elementType);
  });
}

void tx::addWarpLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerCropAndResize);
  patterns.add(lowerGridSample);
}
