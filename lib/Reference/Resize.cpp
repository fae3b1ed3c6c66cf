// What `tx.resize` computes.

#include "Blend.h"
#include "Elements.h"
#include "tensor-opt/Reference/Sampling.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <optional>

using llvm::Expected;

namespace mlir::tx::ref {
namespace {

/// A resized axis, in the letters of the op's description.
struct Axis {
  int64_t number;
  int64_t n;
  int64_t m;
  std::optional<double> scale;
  float p = 0;
  float q = 0;
};

/// The pixels of one axis that make up an output, and their weights.
template <typename T>
struct Taps {
  std::array<int64_t, 4> pixels;
  std::array<T, 4> weights;
};

} // namespace

/// Where output `index` is read.
static float getCoordinate(const Axis &axis, int64_t index,
                           const ResizeModes &modes) {
  auto i = static_cast<float>(index);
  auto n = static_cast<float>(axis.n);
  auto m = static_cast<float>(axis.m);
  auto lastPixel = static_cast<float>(axis.n - 1);
  auto lastOutput = static_cast<float>(axis.m - 1);
  float s = axis.scale ? static_cast<float>(*axis.scale) : m / n;
  float r = axis.scale ? static_cast<float>(1 / *axis.scale) : n / m;
  bool divides = modes.arith == CoordArith::Div;
  auto scaled = [&](float x) { return divides ? x / s : x * r; };

  switch (modes.coord) {
  case CoordMode::Asymmetric:
    return scaled(i);
  case CoordMode::HalfPixel:
    return scaled(i + 0.5F) - 0.5F;
  case CoordMode::PytorchHalfPixel:
    return axis.m == 1 ? 0 : scaled(i + 0.5F) - 0.5F;
  case CoordMode::TfHalfPixelForNn:
    return scaled(i + 0.5F);
  case CoordMode::HalfPixelSymmetric: {
    float offset = (n / 2) * (1 - m / (s * n));
    return static_cast<float>(offset + (static_cast<double>(index) + 0.5) / s -
                              0.5);
  }
  case CoordMode::AlignCorners: {
    float span = axis.scale ? s * n - 1 : lastOutput;
    if (span <= 0)
      return 0;
    return divides ? i * lastPixel / span : i * (lastPixel / span);
  }
  case CoordMode::TfCropAndResize:
    if (axis.m == 1)
      return 0.5F * (axis.p + axis.q) * lastPixel;
    return axis.p * lastPixel + i * (axis.q - axis.p) * lastPixel / lastOutput;
  }
  llvm_unreachable("unknown coordinate mode");
}

static bool isExtrapolated(const Axis &axis, float c,
                           const ResizeModes &modes) {
  return modes.coord == CoordMode::TfCropAndResize && !isInside(c, axis.n);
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

static Expected<Tensor> resizeNearest(const Tensor &input, ArrayRef<Axis> axes,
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
    for (const Axis &axis : axes) {
      float c = getCoordinate(axis, at[axis.number], modes);
      if (isExtrapolated(axis, c, modes))
        return extrapolation->getData();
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
               ArrayRef<Axis> axes, ArrayRef<Taps<T>> taps,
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
static Expected<Tensor> resizeBlended(const Tensor &input, ArrayRef<Axis> axes,
                                      ArrayRef<int64_t> shape,
                                      const ResizeModes &modes) {
  SmallVector<int64_t> from;
  SmallVector<Taps<T>, 4> taps;
  return computeElements<T>(
      input.getElementType(), shape, [&](Position at) -> T {
        taps.clear();
        for (const Axis &axis : axes) {
          float c = getCoordinate(axis, at[axis.number], modes);
          if (isExtrapolated(axis, c, modes))
            return modes.extrapolation;
          taps.push_back(modes.kernel == Kernel::Cubic
                             ? getCubicTaps<T>(c, axis.n, modes)
                             : getLinearTaps<T>(c, axis.n, modes.upperTap));
        }
        from.assign(at);
        return blend<T>(input, from, axes, taps, modes);
      });
}

static llvm::Error check(const Axis &axis) {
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
                        ArrayRef<float> roi, const ResizeModes &modes) {
  SmallVector<int64_t> shape(input.getShape());
  SmallVector<Axis> resized;
  for (auto [k, number] : llvm::enumerate(axes)) {
    Axis axis{number, shape[number], sizes[k], std::nullopt};
    if (!scales.empty())
      axis.scale = scales[k];
    if (!roi.empty()) {
      axis.p = roi[k];
      axis.q = roi[axes.size() + k];
    }
    if (llvm::Error error = check(axis))
      return error;
    shape[number] = axis.m;
    resized.push_back(axis);
  }

  if (modes.kernel == Kernel::Nearest)
    return resizeNearest(input, resized, shape, modes);
  return withBlendType(input, [&]<typename T>(const Tensor &pixels, T) {
    return resizeBlended<T>(pixels, resized, shape, modes);
  });
}

} // namespace mlir::tx::ref
