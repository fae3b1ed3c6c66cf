// Compositions that choose elements, by their position or by their value.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_SELECTIONS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_SELECTIONS_H

#include "GraphBuilder.h"

namespace mlir::tx {

/// A new `axis` of size `depth`, which is `on` at each index and else `off`. An
/// index out of range has no `on`. `on` and `off` have rank 0.
Value oneHot(GraphBuilder &b, Value indices, Size depth, int64_t axis, Value on,
             Value off);

/// The `i64` matrix of `column - row`, which is 0 on the main diagonal.
Value numberDiagonals(GraphBuilder &b, ArrayRef<Size> matrix);

/// Zeroes the last two axes below (if `keepUpper`) or above a diagonal.
Value triangle(GraphBuilder &b, Value input, bool keepUpper, Size diagonal);

/// `tx.nonzero` for any element type.
Value nonzero(GraphBuilder &b, Value input);
/// The slices along `axis` at which the vector `mask` is true. It may be
/// shorter than the axis.
Value compress(GraphBuilder &b, Value input, Value mask, int64_t axis);

struct Picked {
  Value values;
  Value indices;
};
Picked sort(GraphBuilder &b, Order order, Value input, int64_t axis);
Picked topK(GraphBuilder &b, Order order, Value input, int64_t axis, Size k);

struct Distinct {
  Value values;
  /// Where each value first appears.
  Value indices;
  Value inverse;
  Value counts;
};
Distinct unique(GraphBuilder &b, Value input, int64_t axis, bool sorted);

struct NmsOptions {
  Size limit = kMaxSize;
  /// Tensors of one element. `scoreThreshold` may be null.
  Value iouThreshold;
  Value scoreThreshold;
  bool sortCorners = false;
};
/// `tx.nms`, for `batch x n x 4` boxes.
Value nms(GraphBuilder &b, Value boxes, Value scores,
          const NmsOptions &options);
/// The indices that it keeps of `n x 4` boxes with `n` scores.
Value nmsIndices(GraphBuilder &b, Value boxes, Value scores,
                 const NmsOptions &options);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_SELECTIONS_H
