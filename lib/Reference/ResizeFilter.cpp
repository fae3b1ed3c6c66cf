// What the filters of `tx.resize` compute.

#include "Blend.h"
#include "Elements.h"
#include "ResizeAxis.h"
#include "SamplingModes.h"

#include "llvm/Support/ErrorHandling.h"

#include <numbers>
#include <vector>

using llvm::Expected;

namespace mlir::tx::ref {
namespace {

/// The weights of an output's pixels, from `first` on.
template <typename T>
struct Span {
  int64_t first = 0;
  std::vector<T> weights;
};

} // namespace

/// `K(x)`.
template <typename T>
static T evaluateKernel(T x, const ResizeModes &modes) {
  T radius = getRadius(modes.kernel);
  if (std::isnan(x) || x >= radius)
    return 0;
  switch (modes.kernel) {
  case Kernel::Linear:
    return 1 - x;
  case Kernel::Cubic: {
    T a = modes.cubicA;
    return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1
                 : a * (x - 1) * (x - 2) * (x - 2);
  }
  case Kernel::Mitchell:
    return x < 1 ? ((21 * x - 36) * x * x + 16) / 18
                 : (8 - 7 * x) * (x - 2) * (x - 2) / 18;
  case Kernel::Lanczos1:
  case Kernel::Lanczos3:
  case Kernel::Lanczos5: {
    T angle = std::numbers::pi_v<T> * x;
    return x <= static_cast<T>(0.001)
               ? 1
               : radius * std::sin(angle) * std::sin(angle / radius) /
                     (angle * angle);
  }
  case Kernel::Gaussian:
    return std::exp(-2 * x * x);
  case Kernel::Box:
    if (x == 0.5)
      return 0.5;
    return x < 0.5 ? 1 : 0;
  default:
    llvm_unreachable("the kernel is no function of a distance");
  }
}

template <typename T>
static Span<T> getKernelSpan(const ResizeAxis &axis, int64_t index) {
  const ResizeModes &modes = axis.modes;
  float width = modes.antialias ? std::fmax(axis.scaled(1), 1.0F) : 1;
  float u = axis.getCentre(index);
  if (!modes.excludeOutside) {
    auto n = static_cast<float>(axis.n);
    width = std::min<float>({width, 4 * n, kMaxFilterWidth});
    u = std::fmin(std::fmax(u, -6 * width), n + 6 * width);
  }
  float reach = getRadius(modes.kernel) * width;
  double first = std::ceil(u - reach - 0.5F);
  double last = std::floor(u + reach - 0.5F);
  if (modes.excludeOutside) {
    first = clampCoordinate(first, 0, axis.n);
    last = clampCoordinate(last, -1, axis.n - 1);
  }

  Span<T> span{static_cast<int64_t>(first), {}};
  T sum = 0;
  for (int64_t j = span.first; j <= static_cast<int64_t>(last); ++j) {
    float x = (static_cast<float>(j) + 0.5F - u) * (1 / width);
    sum += span.weights.emplace_back(evaluateKernel<T>(std::abs(x), modes));
  }
  if (sum != 0)
    for (T &weight : span.weights)
      weight /= sum;
  return span;
}

template <typename T>
static Span<T> getAreaSpan(const ResizeAxis &axis, int64_t index) {
  int64_t corner =
      axis.modes.coord == CoordMode::AlignCorners && axis.n > 1 && axis.m > 1;
  float r =
      static_cast<float>(axis.n - corner) / static_cast<float>(axis.m - corner);
  double begin = static_cast<float>(index) * r;
  double end = static_cast<float>(index + 1) * r;
  Span<T> span{static_cast<int64_t>(begin), {}};
  for (int64_t j = span.first; static_cast<double>(j) < end; ++j) {
    auto left = static_cast<double>(j);
    double overlap = std::min(left + 1, end) - std::max(left, begin);
    bool holdsBoth = left < begin && end < left + 1;
    span.weights.push_back(holdsBoth ? 1 : static_cast<T>(overlap) / r);
  }
  return span;
}

template <typename T>
static Span<T> getSpan(const ResizeAxis &axis, int64_t index) {
  if (axis.modes.kernel == Kernel::Area)
    return getAreaSpan<T>(axis, index);
  if (axis.modes.kernel != Kernel::Average)
    return getKernelSpan<T>(axis, index);
  int64_t first = index * axis.n / axis.m;
  int64_t count = llvm::divideCeilSigned((index + 1) * axis.n, axis.m) - first;
  return {first, std::vector<T>(count, 1 / static_cast<T>(count))};
}

template <typename T>
static Expected<Tensor> filter(const Tensor &input, const ResizeAxis &axis) {
  SmallVector<int64_t> shape(input.getShape());
  shape[axis.number] = axis.m;
  // Outputs are first met in order, and an empty result needs no span.
  std::vector<Span<T>> spans;
  SmallVector<int64_t> from;
  return computeElements<T>(input.getElementType(), shape, [&](Position at) {
    int64_t index = at[axis.number];
    if (index == std::ssize(spans))
      spans.push_back(getSpan<T>(axis, index));
    from.assign(at);
    int64_t j = spans[index].first;
    double sum = 0;
    for (double weight : spans[index].weights) {
      from[axis.number] = std::clamp<int64_t>(j++, 0, axis.n - 1);
      if (weight != 0)
        sum += weight * elementAt<T>(input, from);
    }
    return static_cast<T>(sum);
  });
}

Expected<Tensor> filterAxis(const Tensor &input, const ResizeAxis &axis) {
  return input.getElementType() == ElementType::F64
             ? filter<double>(input, axis)
             : filter<float>(input, axis);
}

} // namespace mlir::tx::ref
