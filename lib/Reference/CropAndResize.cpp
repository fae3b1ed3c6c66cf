// What `tx.crop_and_resize` computes.

#include "Blend.h"
#include "Elements.h"
#include "tensor-opt/Reference/Sampling.h"
#include "llvm/ADT/STLExtras.h"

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

/// `boxIndices` are `i64`.
static llvm::Error checkBoxes(const Tensor &boxes, const Tensor &boxIndices,
                              int64_t batch) {
  if (boxes.getShape()[1] != 4)
    return makeError("a box has {} coordinates, not 4", boxes.getShape()[1]);
  if (boxes.getShape()[0] != boxIndices.getShape()[0])
    return makeError("there are {} boxes but {} box indices",
                     boxes.getShape()[0], boxIndices.getShape()[0]);
  for (auto [offset, value] : llvm::enumerate(boxes.getElements<float>()))
    if (!std::isfinite(value))
      return makeError("coordinate {} of box {} is not finite",
                       describeFloat(value), offset / 4);
  for (int64_t index : boxIndices.getElements<int64_t>())
    if (index < 0 || index >= batch)
      return makeError("box index {} is out of range for a batch of size {}",
                       index, batch);
  return llvm::Error::success();
}

Expected<Tensor> cropAndResize(const Tensor &input, const Tensor &boxes,
                               const Tensor &boxIndices, ArrayRef<int64_t> axes,
                               ArrayRef<int64_t> sizes, Kernel kernel,
                               float extrapolation) {
  SmallVector<int64_t> shape(input.getShape());
  for (auto [axis, size] : llvm::zip_equal(axes, sizes)) {
    if (llvm::Error error = checkSampledSize("input", shape[axis], axis, 1))
      return error;
    if (llvm::Error error = checkSampledSize("output", size, axis, 1))
      return error;
    shape[axis] = size;
  }
  Expected<Tensor> images = cast(boxIndices, ElementType::I64);
  if (!images)
    return images;
  if (llvm::Error error = checkBoxes(boxes, *images, shape[0]))
    return error;
  shape[0] = boxes.getShape()[0];
  Expected<Tensor> pixels = cast(input, ElementType::F32);
  if (!pixels)
    return pixels;

  SmallVector<int64_t> from;
  return computeElements<float>(ElementType::F32, shape, [&](Position at) {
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
    from[0] = elementAt<int64_t>(*images, at[0]);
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
