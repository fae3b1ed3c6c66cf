// What a slice selects, in polynomials, so that rules can compare bounds.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SLICEWINDOW_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SLICEWINDOW_H

#include "Savings.h"

#include <vector>

namespace mlir::tx::detail {

/// The indices `start + i * stride` for `i` in `[0, size)`.
struct Progression {
  SizeExpr start;
  SizeExpr size;
  SizeExpr stride = 1;

  /// `indices` as a progression, if there are some and they are evenly spaced
  /// and distinct.
  static std::optional<Progression> fit(ArrayRef<int64_t> indices);

  SizeExpr getLast() const { return start + (size - 1) * stride; }
  /// The same elements, in an axis of size `n` that has been flipped.
  Progression mirror(const SizeExpr &n) const;
  /// Whether this is proved to be all of an axis of size `n`, in order.
  bool isWhole(const SizeExpr &n) const;
  bool isFlip(const SizeExpr &n) const { return mirror(n).isWhole(n); }

  /// What this selects from each of the segments that make up an axis, if that
  /// is proved. The last part to be reached may leave its segment, and does so
  /// only if this leaves the axis.
  std::optional<std::vector<Progression>>
  split(ArrayRef<SizeExpr> segments) const;

  bool operator==(const Progression &) const = default;
};

/// One progression for each axis.
using Window = SmallVector<Progression, 4>;

Window getWindow(SliceOp op);
Window getWholeWindow(Value tensor);
SmallVector<SizeExpr> getSizes(const Window &window);

Value createSlice(OpBuilder &builder, Location loc, Value tensor,
                  const Window &window);

/// Plans the cheapest way to `window` of `tensor`. Null if that is known to
/// leave the tensor.
Recipe planSlice(Value tensor, const Window &window, Savings &savings);

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SLICEWINDOW_H
