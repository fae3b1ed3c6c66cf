// What `tx.roi_align` computes.

#include "Boxes.h"
#include "Elements.h"
#include "Sampling.h"
#include "SamplingModes.h"

#include <limits>
#include <optional>
#include <vector>

using llvm::Expected;

namespace mlir::tx::ref {
namespace {

/// The two pixels of one axis around a sample, each with its weight.
using Neighbours = std::array<std::pair<int64_t, double>, 2>;

/// One axis of a box, in the letters of the op's description.
template <typename C>
struct Side {
  /// Absent if sample `k` of bin `i` is outside.
  std::optional<Neighbours> getNeighbours(int64_t i, int64_t k) const {
    C c = lo + static_cast<C>(i) * bin +
          (static_cast<C>(k) + C(0.5)) * bin / static_cast<C>(g);
    if (std::isnan(c) || c < -1 || c > static_cast<double>(n))
      return std::nullopt;
    double inside = clampCoordinate(c, 0, n - 1);
    auto below = static_cast<int64_t>(inside);
    double t = inside - std::floor(inside);
    return Neighbours{{{below, 1 - t}, {std::min(below + 1, n - 1), t}}};
  }

  C lo;
  C len;
  C bin;
  int64_t g;
  int64_t n;
};

} // namespace

template <typename C>
static Side<C> getSide(C p, C q, int64_t n, int64_t m, const RoiModes &modes) {
  auto scale = static_cast<C>(modes.spatialScale);
  C o = modes.aligned ? 0.5 : 0;
  C lo = p * scale - o;
  C len = (q * scale - o) - lo;
  if (!modes.aligned)
    len = std::fmax(len, C(1));
  C bin = len / static_cast<C>(m);
  int64_t g = modes.samplingRatio;
  if (g == 0)
    g = std::llrint(clampCoordinate(std::ceil(bin), 0, kMaxSampledSize));
  return {lo, len, bin, g, n};
}

/// The bin in `row` and `column` of a box.
template <typename T, typename C>
static T pool(const Side<C> &y, const Side<C> &x, int64_t row, int64_t column,
              bool takesMax, function_ref<T(int64_t, int64_t)> read) {
  if (y.g == 0 || x.g == 0)
    return 0;
  T total = takesMax ? -std::numeric_limits<T>::infinity() : 0;
  auto combine = [&](T lhs, T rhs) {
    if (!takesMax)
      return lhs + rhs;
    return std::isnan(rhs) || rhs > lhs ? rhs : lhs;
  };
  const T identity = total;
  for (int64_t ky = 0; ky < y.g; ++ky) {
    std::optional<Neighbours> rows = y.getNeighbours(row, ky);
    T line = rows ? identity : 0;
    for (int64_t kx = 0; rows && kx < x.g; ++kx) {
      std::optional<Neighbours> columns = x.getNeighbours(column, kx);
      if (!columns) {
        line = combine(line, 0);
        continue;
      }
      for (auto [atY, weightY] : *rows)
        for (auto [atX, weightX] : *columns)
          line =
              combine(line, static_cast<T>(weightY * weightX) * read(atY, atX));
    }
    total = combine(total, line);
  }
  return takesMax ? total : total / static_cast<T>(y.g * x.g);
}

/// `boxes` have the type `C`.
template <typename C>
static Expected<Tensor> poolBoxes(const Tensor &input, const Tensor &boxes,
                                  const Crops &crops, ArrayRef<int64_t> axes,
                                  const RoiModes &modes) {
  std::vector<std::pair<Side<C>, Side<C>>> sides;
  for (int64_t box = 0; box < crops.shape[0]; ++box) {
    auto side = [&](int64_t axis, int64_t entry) {
      return getSide(elementAt<C>(boxes, {box, entry}),
                     elementAt<C>(boxes, {box, entry + 2}),
                     input.getShape()[axis], crops.shape[axis], modes);
    };
    auto [y, x] = sides.emplace_back(side(axes[0], 1), side(axes[1], 0));
    C area = std::fmax(y.len, C(1)) * std::fmax(x.len, C(1));
    if (modes.samplingRatio == 0 && area > kMaxAdaptiveArea)
      return makeError("box {} covers {} pixels, but without a sampling ratio "
                       "the limit is 2^28",
                       box, describeFloat(area));
  }

  return withBlendType(input, [&]<typename T>(const Tensor &pixels, T) {
    SmallVector<int64_t> from;
    auto read = [&](int64_t row, int64_t column) {
      from[axes[0]] = row;
      from[axes[1]] = column;
      return elementAt<T>(pixels, from);
    };
    return computeElements<T>(
        pixels.getElementType(), crops.shape, [&](Position at) {
          from.assign(at);
          from[0] = elementAt<int64_t>(crops.images, at[0]);
          const auto &[y, x] = sides[at[0]];
          return pool<T, C>(y, x, at[axes[0]], at[axes[1]],
                            modes.maxWeightedTap, read);
        });
  });
}

Expected<Tensor> roiAlign(const Tensor &input, const Tensor &boxes,
                          const Tensor &boxIndices, ArrayRef<int64_t> axes,
                          ArrayRef<int64_t> sizes, const RoiModes &modes) {
  Expected<Crops> crops =
      getCrops(input, boxes, boxIndices, axes, sizes, /*leastSize=*/0);
  if (!crops)
    return crops.takeError();
  if (boxes.getElementType() == ElementType::F64)
    return poolBoxes<double>(input, boxes, *crops, axes, modes);
  Expected<Tensor> ends = cast(boxes, ElementType::F32);
  if (!ends)
    return ends;
  return poolBoxes<float>(input, *ends, *crops, axes, modes);
}

} // namespace mlir::tx::ref
