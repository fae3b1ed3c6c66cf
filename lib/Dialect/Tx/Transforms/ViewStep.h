// Reshape, transpose, slice, broadcast and tile in one form, with their sizes
// as polynomials.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_VIEWSTEP_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_VIEWSTEP_H

#include "Savings.h"

#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"

namespace mlir::tx {

using SizeExprs = SmallVector<SizeExpr>;

using detail::multiplyAll;

struct ViewStep {
  enum Kind : uint8_t { Reshape, Transpose, Slice, Broadcast, Tile };

  /// Fails unless `op` is a view that is proved to succeed on an input of sizes
  /// `input`, has no size 0, and takes each dynamic axis whole.
  static std::optional<ViewStep> get(Operation *op, ArrayRef<SizeExpr> input);

  Value create(OpBuilder &builder, Location loc, Value input) const;

  Kind kind;
  /// Of the result.
  SizeExprs shape;
  /// A transpose's permutation, a broadcast's axes or a slice's strides.
  SmallVector<int64_t> numbers = {};
  /// A slice's starts or a tile's multiples.
  SizeExprs amounts = {};
};

bool isView(Operation *op);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_VIEWSTEP_H
