// What `tx.resize` computes.

#include "Blend.h"
#include "Elements.h"
#include "ResizeAxis.h"
#include "Sampling.h"
#include "SamplingModes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"

using llvm::Expected;

namespace mlir::tx::ref {
namespace {

/// The pixels of one axis that make up an output, and their weights.
template <typename T>
struct Taps {
  std::array<int64_t, 4> pixels;
  std::array<T, 4> weights;
};

} // namespace

float ResizeAxis::scaled(float x) const {
  auto from = static_cast<float>(n);
  auto to = static_cast<float>(m);
  if (modes.coord == CoordMode::HalfPixelCornerRatio)
    return m > 1 ? x * ((from - 1) / (to - 1)) : 0;
  if (modes.arith == CoordArith::Div)
    return x / (scale ? static_cast<float>(*scale) : to / from);
  return x * (scale ? static_cast<float>(1 / *scale) : from / to);
}

float ResizeAxis::getCoordinate(int64_t index) const {
  auto i = static_cast<float>(index);
  auto from = static_cast<float>(n);
  auto to = static_cast<float>(m);
  auto lastPixel = static_cast<float>(n - 1);
  auto lastOutput = static_cast<float>(m - 1);
  float s = scale ? static_cast<float>(*scale) : to / from;

  switch (modes.coord) {
  case CoordMode::Asymmetric:
    return scaled(i);
  case CoordMode::HalfPixel:
  case CoordMode::HalfPixelCornerRatio:
    return scaled(i + 0.5F) - 0.5F;
  case CoordMode::PytorchHalfPixel:
    return m == 1 ? 0 : scaled(i + 0.5F) - 0.5F;
  case CoordMode::TfHalfPixelForNn:
    return scaled(i + 0.5F);
  case CoordMode::HalfPixelSymmetric: {
    float offset = (from / 2) * (1 - to / (s * from));
    return static_cast<float>(offset + (static_cast<double>(index) + 0.5) / s -
                              0.5);
  }
  case CoordMode::AlignCorners: {
    float span = scale ? s * from - 1 : lastOutput;
    if (span <= 0)
      return 0;
    return modes.arith == CoordArith::Div ? i * lastPixel / span
                                          : i * (lastPixel / span);
  }
  case CoordMode::TfCropAndResize:
    if (m == 1)
      return 0.5F * (p + q) * lastPixel;
    return p * lastPixel + i * (q - p) * lastPixel / lastOutput;
  case CoordMode::TfScaleAndTranslate:
    return getCentre(index) - 0.5F;
  }
  llvm_unreachable("unknown coordinate mode");
}

float ResizeAxis::getCentre(int64_t index) const {
  if (modes.coord == CoordMode::TfScaleAndTranslate)
    return scaled(static_cast<float>(index) + 0.5F) - scaled(t);
  return getCoordinate(index) + 0.5F;
}

bool ResizeAxis::isExtrapolated(int64_t index) const {
  if (modes.coord == CoordMode::TfScaleAndTranslate)
    return !isInside(getCentre(index), n + 1);
  return modes.coord == CoordMode::TfCropAndResize &&
         !isInside(getCoordinate(index), n);
}

static int64_t getNearestPixel(float coordinate, int64_t n, Rounding rounding) {
  double c = clampCoordinate(coordinate, 0, n - 1);
  auto below = static_cast<int64_t>(c);
  double t = c - std::floor(c);
  switch (rounding) {
  case Rounding::Floor:
    return below;
  case Rounding::Ceil:
    return t > 0 ? below + 1 : below;
  case Rounding::HalfDown:
    return t > 0.5 ? below + 1 : below;
  case Rounding::HalfUp:
    return t >= 0.5 ? below + 1 : below;
  }
  llvm_unreachable("unknown rounding");
}

static Expected<Tensor> resizeNearest(const Tensor &input,
                                      ArrayRef<ResizeAxis> axes,
                                      ArrayRef<int64_t> shape,
                                      const ResizeModes &modes) {
  Expected<Tensor> extrapolation =
      cast(Tensor::scalar(ElementType::F32, modes.extrapolation),
           input.getElementType());
  if (!extrapolation)
    return extrapolation;
  SmallVector<int64_t> from;
  return copyElements(input.getElementType(), shape, [&](Position at) {
    from.assign(at);
    for (const ResizeAxis &axis : axes) {
      if (axis.isExtrapolated(at[axis.number]))
        return extrapolation->getData();
      float c = axis.getCoordinate(at[axis.number]);
      from[axis.number] = getNearestPixel(c, axis.n, modes.rounding);
    }
    return locate(input, from);
  });
}

template <typename T>
static Taps<T> getLinearTaps(float coordinate, int64_t n, UpperTap upperTap) {
  double c = clampCoordinate(coordinate, 0, n - 1);
  auto lo = static_cast<int64_t>(c);
  int64_t hi = upperTap == UpperTap::Ceil ? static_cast<int64_t>(std::ceil(c))
                                          : std::min(lo + 1, n - 1);
  auto t = static_cast<T>(c - std::floor(c));
  return {{lo, hi}, {1 - t, t}};
}

template <typename T>
static Taps<T> getCubicTaps(float coordinate, int64_t n,
                            const ResizeModes &modes) {
  double c = clampCoordinate(coordinate, -3, n + 2);
  double t = static_cast<float>(c - std::floor(c));
  if (auto steps = static_cast<double>(modes.phaseSteps); steps != 0)
    t = std::nearbyint(t * steps) / steps;

  Taps<T> taps{{}, getCubicWeights<T>(static_cast<T>(t), modes.cubicA)};
  T sum = 0;
  for (int k = 0; k < 4; ++k) {
    int64_t pixel = static_cast<int64_t>(std::floor(c)) - 1 + k;
    taps.pixels[k] = std::clamp<int64_t>(pixel, 0, n - 1);
    if (modes.excludeOutside && taps.pixels[k] != pixel)
      taps.weights[k] = 0;
    sum += taps.weights[k];
  }
  if (modes.excludeOutside && sum != 0)
    for (T &weight : taps.weights)
      weight /= sum;
  return taps;
}

/// Blends along `axes`, the last one first. `from` holds the other indices.
template <typename T>
static T blend(const Tensor &input, MutableArrayRef<int64_t> from,
               ArrayRef<ResizeAxis> axes, ArrayRef<Taps<T>> taps,
               const ResizeModes &modes) {
  if (axes.empty())
    return elementAt<T>(input, from);
  auto read = [&](int k) {
    from[axes.front().number] = taps.front().pixels[k];
    return blend(input, from, axes.drop_front(), taps.drop_front(), modes);
  };
  const std::array<T, 4> &w = taps.front().weights;
  if (modes.kernel == Kernel::Cubic)
    return w[0] * read(0) + w[1] * read(1) + w[2] * read(2) + w[3] * read(3);
  if (modes.upperTap == UpperTap::Ceil)
    return lerp(read(0), read(1), w[1]);
  return w[0] * read(0) + w[1] * read(1);
}

template <typename T>
static Expected<Tensor>
resizeBlended(const Tensor &input, ArrayRef<ResizeAxis> axes,
              ArrayRef<int64_t> shape, const ResizeModes &modes) {
  SmallVector<int64_t> from;
  SmallVector<Taps<T>, 4> taps;
  return computeElements<T>(
      input.getElementType(), shape, [&](Position at) -> T {
        taps.clear();
        for (const ResizeAxis &axis : axes) {
          if (axis.isExtrapolated(at[axis.number]))
            return modes.extrapolation;
          float c = axis.getCoordinate(at[axis.number]);
          taps.push_back(modes.kernel == Kernel::Cubic
                             ? getCubicTaps<T>(c, axis.n, modes)
                             : getLinearTaps<T>(c, axis.n, modes.upperTap));
        }
        from.assign(at);
        return blend<T>(input, from, axes, taps, modes);
      });
}

template <typename T>
static Expected<Tensor> resizeFiltered(Tensor pixels, ArrayRef<ResizeAxis> axes,
                                       ArrayRef<int64_t> shape) {
  // The passes may be huge on the way to a result that is empty or impossible.
  if (Expected<Tensor> result =
          Tensor::allocate(pixels.getElementType(), shape);
      !result || result->getNumElements() == 0)
    return result;
  for (const ResizeAxis &axis : llvm::reverse(axes)) {
    Expected<Tensor> filtered = filterAxis(pixels, axis);
    if (!filtered)
      return filtered;
    pixels = *filtered;
  }
  return computeElements<T>(pixels.getElementType(), pixels.getShape(),
                            [&](Position at) -> T {
                              for (const ResizeAxis &axis : axes)
                                if (axis.isExtrapolated(at[axis.number]))
                                  return axis.modes.extrapolation;
                              return elementAt<T>(pixels, at);
                            });
}

static llvm::Error check(const ResizeAxis &axis) {
  if (llvm::Error error = checkSampledSize("input", axis.n, axis.number, 0))
    return error;
  if (llvm::Error error = checkSampledSize("output", axis.m, axis.number, 0))
    return error;
  if (axis.n == 0 && axis.m != 0)
    return makeError("cannot resize the empty axis {} to size {}", axis.number,
                     axis.m);
  if (auto s = static_cast<float>(axis.scale.value_or(1));
      s <= 0 || !std::isfinite(s))
    return makeError("scale {} of axis {} is not positive and finite in f32",
                     describeFloat(*axis.scale), axis.number);
  return llvm::Error::success();
}

Expected<Tensor> resize(const Tensor &input, ArrayRef<int64_t> axes,
                        ArrayRef<int64_t> sizes, ArrayRef<double> scales,
                        ArrayRef<float> roi, ArrayRef<float> translations,
                        const ResizeModes &modes) {
  SmallVector<int64_t> shape(input.getShape());
  SmallVector<ResizeAxis> resized;
  for (auto [k, number] : llvm::enumerate(axes)) {
    ResizeAxis axis{modes, number, shape[number], sizes[k]};
    if (!scales.empty())
      axis.scale = scales[k];
    if (!roi.empty()) {
      axis.p = roi[k];
      axis.q = roi[axes.size() + k];
    }
    if (!translations.empty())
      axis.t = translations[k];
    if (llvm::Error error = check(axis))
      return error;
    shape[number] = axis.m;
    resized.push_back(axis);
  }

  if (modes.kernel == Kernel::Nearest)
    return resizeNearest(input, resized, shape, modes);
  return withBlendType(input, [&]<typename T>(const Tensor &pixels, T) {
    return isFilter(modes) ? resizeFiltered<T>(pixels, resized, shape)
                           : resizeBlended<T>(pixels, resized, shape, modes);
  });
}

} // namespace mlir::tx::ref
