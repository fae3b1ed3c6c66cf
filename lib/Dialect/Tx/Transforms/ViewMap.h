// A chain of views as one map from result positions to source elements.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_VIEWMAP_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_VIEWMAP_H

#include "ViewStep.h"

namespace mlir::tx {

/// One digit of the result's row-major position.
struct Factor {
  SizeExpr size;
  /// In elements of the row-major source. 0 repeats an element.
  SizeExpr stride;
  /// Whether the digit counts down.
  bool reversed = false;
};
using Factors = SmallVector<Factor, 4>;

/// The element at a position is the source's at the sum of `offsets` and of
/// each digit times its stride. Neither shape enters that sum, so a reshape
/// changes no factor, and a disguised identity looks like any other.
struct ViewMap {
  /// The identity.
  explicit ViewMap(ArrayRef<SizeExpr> source);

  /// Fails, leaving the map unusable, if `step` cuts across a factor.
  LogicalResult apply(const ViewStep &step);

  /// The factors of each of `sizes`, which multiply to the element count.
  std::optional<SmallVector<Factors>> split(ArrayRef<SizeExpr> sizes) const;

  /// Sets the factors, and merges neighbours that move as one.
  void join(ArrayRef<Factors> groups);

  SizeExprs source;
  SizeExprs shape;
  /// Outermost first. None has size 1.
  Factors factors;
  /// Each is a constant times a stride.
  SizeExprs offsets;

private:
  std::optional<SmallVector<Factors>> splitAround(size_t begin,
                                                  size_t end) const;
  LogicalResult transpose(ArrayRef<int64_t> permutation);
  LogicalResult slice(const ViewStep &step);
  LogicalResult cut(Factors &axis, int64_t start, int64_t size, int64_t stride);
  void cut(Factor &factor, int64_t start, int64_t size, int64_t stride);
  LogicalResult repeat(size_t axis, const SizeExpr &count);
};

using ViewChain = SmallVector<ViewStep, 5>;

/// Short chains that have `map`, if any are found. Each is at most a reshape,
/// a slice, a transpose, a broadcast and a reshape or tile, in that order.
SmallVector<ViewChain, 0> planChains(const ViewMap &map);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_VIEWMAP_H
