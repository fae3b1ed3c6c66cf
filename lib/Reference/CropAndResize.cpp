// What `tx.crop_and_resize` computes.

#include "Boxes.h"
#include "Elements.h"
#include "Sampling.h"

using llvm::Expected;

namespace mlir::tx::ref {

/// Where output `i` of `m` is read, in a box from `p` to `q` on an axis of `n`.
static float getCoordinate(float p, float q, int64_t n, int64_t m, int64_t i) {
  auto lastPixel = static_cast<float>(n - 1);
  if (m == 1)
    return 0.5F * (p + q) * lastPixel;
  float step = (q - p) * lastPixel / static_cast<float>(m - 1);
  return p * lastPixel + static_cast<float>(i) * step;
}

/// Blends `read(floor(c))` and `read(ceil(c))`.
static float interpolate(float c, function_ref<float(int64_t)> read) {
  return lerp(read(static_cast<int64_t>(std::floor(c))),
              read(static_cast<int64_t>(std::ceil(c))), c - std::floor(c));
}

Expected<Tensor> cropAndResize(const Tensor &input, const Tensor &boxes,
                               const Tensor &boxIndices, ArrayRef<int64_t> axes,
                               ArrayRef<int64_t> sizes, Kernel kernel,
                               float extrapolation) {
  Expected<Crops> crops =
      getCrops(input, boxes, boxIndices, axes, sizes, /*leastSize=*/1);
  if (!crops)
    return crops.takeError();
  Expected<Tensor> pixels = cast(input, ElementType::F32);
  if (!pixels)
    return pixels;

  SmallVector<int64_t> from;
  return computeElements<float>(
      ElementType::F32, crops->shape, [&](Position at) {
        std::array<float, 2> yx{};
        for (int k = 0; k < 2; ++k) {
          int64_t n = input.getShape()[axes[k]];
          yx[k] = getCoordinate(elementAt<float>(boxes, {at[0], k}),
                                elementAt<float>(boxes, {at[0], k + 2}), n,
                                sizes[k], at[axes[k]]);
          if (!isInside(yx[k], n))
            return extrapolation;
        }
        from.assign(at);
        from[0] = elementAt<int64_t>(crops->images, at[0]);
        auto read = [&](int64_t row, int64_t column) {
          from[axes[0]] = row;
          from[axes[1]] = column;
          return elementAt<float>(*pixels, from);
        };
        if (kernel == Kernel::Nearest)
          return read(std::llround(yx[0]), std::llround(yx[1]));
        return interpolate(yx[0], [&](int64_t row) {
          return interpolate(yx[1],
                             [&](int64_t column) { return read(row, column); });
        });
      });
}

} // namespace mlir::tx::ref
