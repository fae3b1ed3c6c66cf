#include "ResizeAxis.h"
#include "Conversion/Pixels.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Sampler.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;

/// An empty result may have a huge axis, and needs no table. A short table is
/// built anyway, to keep its size static.
static Size getTableSize(Size outputs, ArrayRef<Size> result) {
  constexpr int64_t kShort = 1 << 16;
  return (outputs <= kShort).is(true) ? outputs
                                      : select(isEmpty(result), 0, outputs);
}

static bool isPixel(ArrayRef<Size> extents) {
  return (saturatingProduct(extents) <= kMaxPixelChannels).is(true);
}

ResizeAxis::ResizeAxis(Lowering &l, ResizeOp op, ResizeOp::Adaptor adaptor,
                       size_t k)
    : modes(op.getModes()), number(op.getAxes()[k]),
      inputSize(l.sizes.getDim(adaptor.getInput(), number)),
      outputSize(l.shape[number]), tableSize(getTableSize(outputSize, l.shape)),
      isAlongRows(isPixel(ArrayRef(l.shape).drop_front(number + 1))),
      n(l.getScalar(inputSize).to(l.builder.getF32Type())),
      m(l.getScalar(outputSize).to(l.builder.getF32Type())), l(&l),
      lastPixel(l.getScalar(inputSize - 1).to(n.getType())),
      lastOutput(l.getScalar(outputSize - 1).to(n.getType())) {
  if (!adaptor.getScales().empty()) {
    givenScale = l.getScalar(adaptor.getScales()[k]);
    Scalar s = getScale();
    Scalar positive = s > 0.0;
    Value shown = l.sizes.materialize(toMessageValue(l, givenScale));
    l.check(positive & (s < std::numeric_limits<double>::infinity()),
            ("scale {}<f64> of axis " + Twine(number) +
             " is not positive and finite in f32")
                .str(),
            shown);
  }
  if (!adaptor.getRoi().empty()) {
    roiStart = l.getScalar(adaptor.getRoi()[k]);
    roiEnd = l.getScalar(adaptor.getRoi()[op.getAxes().size() + k]);
  }
  if (!adaptor.getTranslations().empty())
    translation = l.getScalar(adaptor.getTranslations()[k]);
}

bool ResizeAxis::isEnlarged() const {
  FloatAttr known;
  if (givenScale && matchPattern(Value(givenScale), m_Constant(&known)))
    return known.getValueAsDouble() > 1;
  return (outputSize > inputSize).is(true);
}

Scalar ResizeAxis::getScale() const {
  return givenScale ? givenScale.to(n.getType()) : m / n;
}

Scalar ResizeAxis::scale(Scalar x) const {
  if (modes.coord == CoordMode::HalfPixelCornerRatio) {
    Scalar span = n - 1.0;
    Scalar scaled = x * (span / (m - 1.0));
    return choose(m > 1.0, scaled, 0.0);
  }
  if (modes.arith == CoordArith::Div)
    return x / getScale();
  if (!givenScale)
    return x * (n / m);
  return x * (givenScale.constant(1) / givenScale).to(n.getType());
}

Scalar ResizeAxis::alignCorners(Scalar i) const {
  Scalar steps = givenScale ? getScale() * n - 1.0 : lastOutput;
  Scalar c = modes.arith == CoordArith::Mul ? i * (lastPixel / steps)
                                            : i * lastPixel / steps;
  return choose(steps > 0.0, c, 0.0);
}

Scalar ResizeAxis::getCoordinate(Scalar i) const {
  switch (modes.coord) {
  case CoordMode::Asymmetric:
    return scale(i);
  case CoordMode::HalfPixel:
  case CoordMode::HalfPixelCornerRatio:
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
    Scalar start = roiStart * lastPixel;
    Scalar c = start + i * (roiEnd - roiStart) * lastPixel / lastOutput;
    Scalar middle = (roiStart + roiEnd) * 0.5 * lastPixel;
    return choose(m > 1.0, c, middle);
  }
  case CoordMode::TfScaleAndTranslate:
    return getCentre(i) - 0.5;
  }
  llvm_unreachable("unknown coordinate mode");
}

Scalar ResizeAxis::getCentre(Scalar i) const {
  if (!translation)
    return getCoordinate(i) + 0.5;
  Scalar centre = scale(i + 0.5);
  return centre - scale(translation);
}

Scalar ResizeAxis::isOnAxis(Scalar i) const {
  Scalar at = translation ? getCentre(i) : getCoordinate(i);
  Scalar isAbove = at >= 0.0;
  Size end = translation ? inputSize : inputSize - 1;
  return isAbove & (at <= roundPixelDown(*l, end, at.getType()));
}
