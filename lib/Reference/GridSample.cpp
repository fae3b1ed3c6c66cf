// What `tx.grid_sample` computes.

#include "Blend.h"
#include "Elements.h"
#include "tensor-opt/Reference/Sampling.h"
#include "llvm/ADT/STLExtras.h"

using llvm::Expected;

namespace mlir::tx::ref {
namespace {

/// A pixel of one axis, perhaps outside it, and its weight.
struct Tap {
  int64_t pixel;
  double weight;
};

using Taps = SmallVector<Tap, 4>;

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

/// The taps of grid value `g` on an axis of size `n`.
template <typename C>
static Taps getTaps(C g, int64_t n, const GridModes &modes) {
  C c = unnormalize(g, n, modes.alignCorners);
  if (modes.kernel == Kernel::Nearest) {
    C point = modes.roundBeforeFold ? std::nearbyint(c) : c;
    return {{std::llrint(fold(point, n, modes)), 1}};
  }
  if (modes.kernel == Kernel::Linear) {
    double folded = fold(c, n, modes);
    auto below = static_cast<int64_t>(std::floor(folded));
    auto t = static_cast<C>(folded - std::floor(folded));
    return {{below, 1 - t}, {below + 1, t}};
  }
  Taps taps;
  std::array<C, 4> weights = getCubicWeights<C>(c - std::floor(c), -0.75);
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
    return find(at, getAxisTaps(at, kY)[0], getAxisTaps(at, kX)[0]);
  }

  template <typename T>
  T blend(Position at) const {
    Taps columns = getAxisTaps(at, kX);
    T sum = 0;
    for (Tap row : getAxisTaps(at, kY)) {
      T rowSum = 0;
      for (Tap column : columns)
        if (const std::byte *pixel = find(at, row, column))
          rowSum += static_cast<T>(column.weight) *
                    *reinterpret_cast<const T *>(pixel);
      sum += static_cast<T>(row.weight) * rowSum;
    }
    return sum;
  }

private:
  static constexpr int kY = 0;
  static constexpr int kX = 1;

  Taps getAxisTaps(Position at, int which) const {
    int64_t n = image.getShape()[axes[which]];
    // The grid holds x before y.
    std::array<int64_t, 4> point = {at[0], at[axes[kY]], at[axes[kX]],
                                    which == kX ? 0 : 1};
    return grid.getElementType() == ElementType::F64
               ? getTaps(elementAt<double>(grid, point), n, modes)
               : getTaps(elementAt<float>(grid, point), n, modes);
  }

  const std::byte *find(Position at, Tap row, Tap column) const {
    SmallVector<int64_t, 4> from(at);
    from[axes[kY]] = row.pixel;
    from[axes[kX]] = column.pixel;
    for (int64_t axis : axes)
      if (from[axis] < 0 || from[axis] >= image.getShape()[axis])
        return nullptr;
    return locate(image, from);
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
  if (grid.getShape()[3] != 2)
    return makeError("a grid point has {} coordinates, not 2",
                     grid.getShape()[3]);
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
