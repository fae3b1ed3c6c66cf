// The arithmetic of slices, for constants and run-time values alike.

#ifndef TENSOR_OPT_DIALECT_TX_IR_SLICEBOUNDS_H
#define TENSOR_OPT_DIALECT_TX_IR_SLICEBOUNDS_H

#include "tensor-opt/Dialect/Tx/IR/Size.h"

namespace mlir::tx {

/// The indices `start + i * stride` for `i` in `[0, size)`.
struct SliceRange {
  Size start;
  Size size;
  Size stride = 1;
};

struct NormalizedSlice {
  /// One for each axis of the input.
  SmallVector<SliceRange> ranges;
  /// The result's sizes: new axes added, and indexed ones dropped.
  Shape shape;
};

/// What `begin:end:stride` selects on an axis of size `n`; a missing bound is
/// open. Nothing overflows, whatever the operands. A zero stride is passed on,
/// for the slice to refuse.
SliceRange normalizeRange(Size n, std::optional<Size> begin,
                          std::optional<Size> end, Size stride);

/// What `outer` selects from the result of `inner`. Both must be valid.
SliceRange composeRanges(const SliceRange &inner, const SliceRange &outer);

/// Writes a range known to be empty as (0, 0, 1) and a single element as
/// (start, 1, 1), so that equal selections have equal ranges.
SliceRange canonicalizeRange(const SliceRange &range);

/// Requires that `range` is valid on axis `axis`, of size `n`.
void requireInBounds(SizeBuilder &b, const SliceRange &range, Size n,
                     int64_t axis);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_IR_SLICEBOUNDS_H
