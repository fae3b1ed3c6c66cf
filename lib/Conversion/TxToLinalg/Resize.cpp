// Lowering of `tx.resize`: one kernel for nearest, else one for each axis.

#include "Sampler.h"

#include <deque>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// The map from an output index to a coordinate, in its stated order.
struct CoordinateMap {
  Scalar operator()(Scalar i) const;
  Scalar scale(Scalar x) const;
  Scalar alignCorners(Scalar i) const;
  Scalar getScale() const;

  CoordMode mode;
  CoordArith arith;
  /// In `f32`.
  Scalar n;
  Scalar m;
  /// In `f64`, if given.
  Scalar givenScale;
  Scalar roiStart;
  Scalar roiEnd;
};
} // namespace

Scalar CoordinateMap::getScale() const {
  return givenScale ? givenScale.to(n.getType()) : m / n;
}

Scalar CoordinateMap::scale(Scalar x) const {
  if (arith == CoordArith::Div)
    return x / getScale();
  if (!givenScale)
    return x * (n / m);
  return x * (givenScale.constant(1) / givenScale).to(n.getType());
}

Scalar CoordinateMap::alignCorners(Scalar i) const {
  Scalar length = givenScale ? getScale() * n : m;
  Scalar span = n - 1.0;
  Scalar steps = length - 1.0;
  Scalar c = arith == CoordArith::Mul ? i * (span / steps) : i * span / steps;
  return choose(length > 1.0, c, 0.0);
}

Scalar CoordinateMap::operator()(Scalar i) const {
  switch (mode) {
  case CoordMode::Asymmetric:
    return scale(i);
  case CoordMode::HalfPixel:
    return scale(i + 0.5) - 0.5;
  case CoordMode::PytorchHalfPixel: {
    Scalar c = scale(i + 0.5) - 0.5;
    return choose(m > 1.0, c, 0.0);
  }
  case CoordMode::TfHalfPixelForNn:
    return scale(i + 0.5);
  case CoordMode::HalfPixelSymmetric: {
    Type f64 = Float64Type::get(n.getType().getContext());
    Scalar s = getScale();
    Scalar shortfall = 1.0 - m / (s * n);
    Scalar offset = (n / 2.0 * shortfall).to(f64);
    Scalar centre = i.to(f64) + 0.5;
    return (offset + centre / s.to(f64) - 0.5).to(n.getType());
  }
  case CoordMode::AlignCorners:
    return alignCorners(i);
  case CoordMode::TfCropAndResize: {
    Scalar span = n - 1.0;
    Scalar steps = m - 1.0;
    Scalar start = roiStart * span;
    Scalar c = start + i * (roiEnd - roiStart) * span / steps;
    Scalar middle = (roiStart + roiEnd) * 0.5 * span;
    return choose(m > 1.0, c, middle);
  }
  }
  llvm_unreachable("unknown coordinate mode");
}

/// The sampler of entry `k` of the op's axes.
static AxisSampler createSampler(Lowering &l, ResizeOp op,
                                 ResizeOp::Adaptor adaptor, size_t k) {
  int64_t axis = op.getAxes()[k];
  Size n = l.sizes.getDim(adaptor.getInput(), axis);
  Type f32 = l.builder.getF32Type();
  ResizeModes modes = op.getModes();
  CoordinateMap map{modes.coord,
                    modes.arith,
                    l.getScalar(n).to(f32),
                    l.getScalar(l.shape[axis]).to(f32),
                    {},
                    {},
                    {}};
  if (!adaptor.getScales().empty()) {
    map.givenScale = l.getScalar(adaptor.getScales()[k]);
    Scalar scale = map.getScale();
    Scalar positive = scale > 0.0;
    l.check(
        positive & (scale < std::numeric_limits<double>::infinity()),
        ("scale of axis " + Twine(axis) + " is not positive and finite").str(),
        {});
  }
  if (!adaptor.getRoi().empty()) {
    map.roiStart = l.getScalar(adaptor.getRoi()[k]);
    map.roiEnd = l.getScalar(adaptor.getRoi()[op.getAxes().size() + k]);
  }

  SamplerModes samplerModes;
  samplerModes.kernel = modes.kernel;
  samplerModes.rounding = modes.rounding;
  samplerModes.upperTap = modes.upperTap;
  samplerModes.cubicA = modes.cubicA;
  samplerModes.phaseSteps = modes.phaseSteps;
  samplerModes.excludeOutside = modes.excludeOutside;
  samplerModes.extrapolates = modes.coord == CoordMode::TfCropAndResize;
  return {l,
          samplerModes,
          n,
          getComputeType(l.elementType),
          l.shape[axis],
          [&l, map](Indices position) {
            return map(l.getScalar(position[0]).to(map.n.getType()));
          }};
}

namespace {
struct ResizedAxis {
  int64_t axis;
  const AxisSampler *sampler;
};
} // namespace

/// Resamples `axes` of `input` at `position`, and keeps its other axes.
static Scalar sample(Lowering &l, Value input, ArrayRef<ResizedAxis> axes,
                     Indices position, Type type) {
  if (axes.empty())
    return l.read(input, position).to(type);
  const ResizedAxis &outer = axes.front();
  return outer.sampler->blend(
      outer.sampler->getTaps(position[outer.axis]), [&](Size pixel) {
        Shape source(position);
        source[outer.axis] = pixel;
        return sample(l, input, axes.drop_front(), source, type);
      });
}

static Value lowerResize(Lowering &l, ResizeOp op, ResizeOp::Adaptor adaptor) {
  std::deque<AxisSampler> samplers;
  SmallVector<ResizedAxis> axes;
  for (auto [k, axis] : llvm::enumerate(op.getAxes()))
    axes.push_back(
        {axis, &samplers.emplace_back(createSampler(l, op, adaptor, k))});
  // Outer axes go first, so that a later pass reads single rows of the one
  // before, which can then stay in the cache.
  llvm::sort(axes, [](auto &a, auto &b) { return a.axis < b.axis; });

  bool blends = op.getKernel() != Kernel::Nearest;
  Type type = blends ? getComputeType(l.elementType) : l.elementType;
  Value input = adaptor.getInput();
  Shape extents = l.sizes.getShape(input);
  ArrayRef<ResizedAxis> remaining = axes;
  for (; blends && remaining.size() > 1; remaining = remaining.drop_front()) {
    extents[remaining.front().axis] = l.shape[remaining.front().axis];
    input = l.generate(extents, type, [&](Indices position) {
      return sample(l, input, remaining.front(), position, type);
    });
  }

  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Scalar value =
        sample(l, input, remaining, position, type).to(l.elementType);
    if (op.getCoord() != CoordMode::TfCropAndResize)
      return value;
    Type f32 = l.builder.getF32Type();
    Scalar outside = convert(value.constant(op.getModes().extrapolation, f32),
                             f32, op.getType().getElementType());
    for (auto [axis, sampler] : axes)
      value = choose(sampler->getTaps(position[axis]).onAxis != 0.0, value,
                     outside);
    return value;
  });
}

void tx::addResizeLowering(LoweringPatterns &patterns) {
  patterns.add(lowerResize);
}
