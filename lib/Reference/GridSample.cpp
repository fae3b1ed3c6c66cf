// What `tx.grid_sample` computes.

#include "Blend.h"
#include "Elements.h"
#include "Sampling.h"

#include "llvm/ADT/STLExtras.h"

#include <type_traits>

using llvm::Expected;

namespace mlir::tx::ref {
namespace {

/// A pixel of one axis, perhaps outside it, and its weight.
struct Tap {
  int64_t pixel;
  double weight;
};

using GridTaps = SmallVector<Tap, 4>;

} // namespace

template <typename C>
static C unnormalize(C g, int64_t n, bool alignCorners) {
  C c = alignCorners ? (g + 1) / 2 * static_cast<C>(n - 1)
                     : ((g + 1) * static_cast<C>(n) - 1) / 2;
  return static_cast<C>(clampCoordinate(c, -kMaxSampledSize, kMaxSampledSize));
}

template <typename C>
static double fold(C c, int64_t n, const GridModes &modes) {
  if (modes.padding == GridPadding::Zeros)
    return c;
  if (modes.padding == GridPadding::Reflection && n > 1) {
    C lo = modes.alignCorners ? 0 : -0.5;
    auto w = static_cast<C>(2 * (modes.alignCorners ? n - 1 : n));
    C d = std::abs(c - lo);
    C e = d - std::trunc(d / w) * w;
    c = std::min(e, w - e) + lo;
  }
  return clampCoordinate(c, 0, n - 1);
}

/// The taps of grid value `g` on an axis of size `n`, for pixels of type `T`.
template <typename T, typename C>
static GridTaps getTaps(C g, int64_t n, const GridModes &modes) {
  using Weight = std::common_type_t<T, C>;
  C c = unnormalize(g, n, modes.alignCorners);
  if (modes.kernel == Kernel::Nearest) {
    C point = modes.roundBeforeFold ? std::nearbyint(c) : c;
    return {{std::llrint(fold(point, n, modes)), 1}};
  }
  if (modes.kernel == Kernel::Linear) {
    double folded = fold(c, n, modes);
    auto below = static_cast<int64_t>(std::floor(folded));
    auto t = static_cast<Weight>(folded - std::floor(folded));
    return {{below, 1 - t}, {below + 1, t}};
  }
  GridTaps taps;
  std::array<Weight, 4> weights =
      getCubicWeights<Weight>(c - std::floor(c), -0.75);
  for (int k = 0; k < 4; ++k) {
    double pixel = fold(std::floor(c) + static_cast<C>(k - 1), n, modes);
    taps.push_back({static_cast<int64_t>(pixel), weights[k]});
  }
  return taps;
}

namespace {

/// Finds the pixels of an image that each position of the result reads.
class GridReader {
public:
  /// `grid` is `f32` or `f64`.
  GridReader(const Tensor &image, const Tensor &grid, ArrayRef<int64_t> axes,
             const GridModes &modes)
      : image(image), grid(grid), axes(axes), modes(modes) {}

  /// The address of the nearest pixel, or null if it is outside.
  const std::byte *findNearest(Position at) const {
    SmallVector<int64_t, 5> from(at);
    for (auto [axis, taps] : llvm::zip_equal(axes, getPointTaps<float>(at))) {
      if (!isOnAxis(taps.front(), axis))
        return nullptr;
      from[axis] = taps.front().pixel;
    }
    return locate(image, from);
  }

  template <typename T>
  T blend(Position at) const {
    SmallVector<int64_t, 5> from(at);
    return blendFrom<T>(0, getPointTaps<T>(at), from);
  }

private:
  /// The taps of each of `axes`.
  template <typename T>
  SmallVector<GridTaps, 3> getPointTaps(Position at) const {
    SmallVector<int64_t, 5> point{at[0]};
    for (int64_t axis : axes)
      point.push_back(at[axis]);
    // The grid holds x first.
    point.push_back(std::ssize(axes));
    SmallVector<GridTaps, 3> taps;
    for (int64_t axis : axes) {
      --point.back();
      int64_t n = image.getShape()[axis];
      taps.push_back(grid.getElementType() == ElementType::F64
                         ? getTaps<T>(elementAt<double>(grid, point), n, modes)
                         : getTaps<T>(elementAt<float>(grid, point), n, modes));
    }
    return taps;
  }

  bool isOnAxis(Tap tap, int64_t axis) const {
    return tap.pixel >= 0 && tap.pixel < image.getShape()[axis];
  }

  /// Blends along `axes` from the `k`th on. `from` holds the other indices.
  template <typename T>
  T blendFrom(size_t k, ArrayRef<GridTaps> taps,
              MutableArrayRef<int64_t> from) const {
    if (k == axes.size())
      return elementAt<T>(image, from);
    T sum = 0;
    for (Tap tap : taps[k]) {
      from[axes[k]] = tap.pixel;
      if (isOnAxis(tap, axes[k]))
        sum += static_cast<T>(tap.weight) * blendFrom<T>(k + 1, taps, from);
    }
    return sum;
  }

  const Tensor &image;
  const Tensor &grid;
  ArrayRef<int64_t> axes;
  GridModes modes;
};

} // namespace

Expected<Tensor> gridSample(const Tensor &input, const Tensor &grid,
                            ArrayRef<int64_t> axes, const GridModes &modes) {
  SmallVector<int64_t> shape(input.getShape());
  if (grid.getShape()[0] != shape[0])
    return makeError("the grid has batch size {}, but the input has {}",
                     grid.getShape()[0], shape[0]);
  if (grid.getShape().back() != std::ssize(axes))
    return makeError("a grid point has {} coordinates, not {}",
                     grid.getShape().back(), axes.size());
  for (auto [k, axis] : llvm::enumerate(axes)) {
    if (llvm::Error error = checkSampledSize("input", shape[axis], axis, 1))
      return error;
    shape[axis] = grid.getShape()[1 + k];
  }
  Expected<Tensor> points =
      isHalf(grid.getElementType()) ? cast(grid, ElementType::F32) : grid;
  if (!points)
    return points;

  if (modes.kernel == Kernel::Nearest) {
    static constexpr std::array<std::byte, sizeof(int64_t)> kZero{};
    GridReader reader(input, *points, axes, modes);
    return copyElements(input.getElementType(), shape, [&](Position at) {
      const std::byte *pixel = reader.findNearest(at);
      return pixel ? pixel : kZero.data();
    });
  }
  return withBlendType(input, [&]<typename T>(const Tensor &pixels, T) {
    GridReader reader(pixels, *points, axes, modes);
    return computeElements<T>(pixels.getElementType(), shape,
                              [&](Position at) { return reader.blend<T>(at); });
  });
}

} // namespace mlir::tx::ref
