// The views that can be undone. Each class has the members of `Transposition`.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_LAYOUTS_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_LAYOUTS_H

#include "Savings.h"

namespace mlir::tx::detail {

/// The members that most layouts share.
struct LayoutBase {
  /// Whether some layout of this kind commutes with `op`, and whether this one
  /// does.
  static bool mayCross(Operation *op) {
    return op->hasTrait<SameSizeElementwise>();
  }
  static bool crosses(Operation *op) { return mayCross(op); }
  /// Adapts the attributes of `op`, whose data now has this layout.
  static void relabel(Operation *op) {}
  /// Counts one view of `tensor`.
  static void count(Value tensor, Savings &savings) {
    savings.create(SizeExpr::getShape(tensor), tensor);
  }
  /// Whether the view needs no run-time sizes but its input's, so that it can
  /// be created anywhere.
  static bool isPortable() { return true; }
  /// Whether the view is not known to fail.
  static bool isPossible() { return true; }
};

struct Transposition : LayoutBase {
  using ViewOp = TransposeOp;

  /// What `op` does, if it is a valid view of this kind. It may be null.
  static std::optional<Transposition> match(Operation *op);
  Transposition invert() const;
  Transposition then(const Transposition &next) const;
  /// This layout, for `tensor` in particular.
  Transposition on(Value tensor) const { return *this; }
  bool isIdentity() const;
  /// Where `axis` goes, if it stays as it is.
  std::optional<int64_t> mapAxis(int64_t axis) const;
  SmallVector<SizeExpr> apply(ArrayRef<SizeExpr> shape) const;
  RankedTensorType apply(RankedTensorType type) const;
  Value create(OpBuilder &builder, Location loc, Value tensor) const;

  static bool mayCross(Operation *op);
  bool crosses(Operation *op) const;
  void relabel(Operation *op) const;

  SmallVector<int64_t> permutation;
};

struct Reshaping : LayoutBase {
  using ViewOp = ReshapeOp;

  static std::optional<Reshaping> match(Operation *op);
  Reshaping invert() const { return {{}, to, from}; }
  Reshaping then(const Reshaping &next) const { return {{}, from, next.to}; }
  Reshaping on(Value tensor) const {
    return {{}, SizeExpr::getShape(tensor), to};
  }
  bool isIdentity() const { return from == to; }
  std::optional<int64_t> mapAxis(int64_t axis) const;
  SmallVector<SizeExpr> apply(ArrayRef<SizeExpr>) const { return to; }
  RankedTensorType apply(RankedTensorType type) const;
  Value create(OpBuilder &builder, Location loc, Value tensor) const;

  static void count(Value, Savings &savings) { savings.createReshape(); }
  bool isPortable() const;
  bool isPossible() const;

  SmallVector<SizeExpr> from;
  SmallVector<SizeExpr> to;
};

struct Flipping : LayoutBase {
  using ViewOp = SliceOp;

  static std::optional<Flipping> match(Operation *op);
  Flipping invert() const { return *this; }
  Flipping then(const Flipping &next) const;
  Flipping on(Value) const { return *this; }
  bool isIdentity() const { return !llvm::is_contained(isFlipped, true); }
  std::optional<int64_t> mapAxis(int64_t axis) const {
    return isFlipped[axis] ? std::nullopt : std::optional(axis);
  }
  static SmallVector<SizeExpr> apply(ArrayRef<SizeExpr> shape) {
    return llvm::to_vector(shape);
  }
  static RankedTensorType apply(RankedTensorType type) { return type; }
  Value create(OpBuilder &builder, Location loc, Value tensor) const;

  SmallVector<bool> isFlipped;
};

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_LAYOUTS_H
