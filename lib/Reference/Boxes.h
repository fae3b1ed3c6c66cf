// What the ops that cut boxes out of a batch of images share.

#ifndef TENSOR_OPT_LIB_REFERENCE_BOXES_H
#define TENSOR_OPT_LIB_REFERENCE_BOXES_H

#include "Blend.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::tx::ref {

struct Crops {
  /// Of the result.
  SmallVector<int64_t> shape;
  /// The image of each box, as `i64`.
  Tensor images;
};

/// Checks the operands. No entry of `sizes` may be below `leastSize`.
inline llvm::Expected<Crops>
getCrops(const Tensor &input, const Tensor &boxes, const Tensor &boxIndices,
         ArrayRef<int64_t> axes, ArrayRef<int64_t> sizes, int64_t leastSize) {
  SmallVector<int64_t> shape(input.getShape());
  for (auto [axis, size] : llvm::zip_equal(axes, sizes)) {
    if (llvm::Error error = checkSampledSize("input", shape[axis], axis, 1))
      return error;
    if (llvm::Error error = checkSampledSize("output", size, axis, leastSize))
      return error;
    shape[axis] = size;
  }
  if (boxes.getShape()[1] != 4)
    return makeError("a box has {} coordinates, not 4", boxes.getShape()[1]);
  if (boxes.getShape()[0] != boxIndices.getShape()[0])
    return makeError("there are {} boxes but {} box indices",
                     boxes.getShape()[0], boxIndices.getShape()[0]);

  llvm::Expected<Tensor> ends = cast(boxes, ElementType::F64);
  if (!ends)
    return ends.takeError();
  for (auto [offset, value] : llvm::enumerate(ends->getElements<double>()))
    if (!std::isfinite(value))
      return makeError("coordinate {} of box {} is not finite",
                       describeFloat(value), offset / 4);
  llvm::Expected<Tensor> images = cast(boxIndices, ElementType::I64);
  if (!images)
    return images.takeError();
  for (int64_t index : images->getElements<int64_t>())
    if (index < 0 || index >= shape[0])
      return makeError("box index {} is out of range for a batch of size {}",
                       index, shape[0]);
  shape[0] = boxes.getShape()[0];
  return Crops{shape, *images};
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_BOXES_H
