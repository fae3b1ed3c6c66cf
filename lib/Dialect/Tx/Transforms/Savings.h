// How a rule plans a rewrite, and tells whether it pays, before it creates ops.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SAVINGS_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SAVINGS_H

#include "mlir/IR/PatternMatch.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <functional>

namespace mlir::tx::detail {

/// Creates the ops of a planned value. Null if there is no plan.
using Recipe = std::function<Value(OpBuilder &, Location)>;

/// The bytes and ops that a rewrite would save. Constants are free, and a
/// reshape writes no bytes.
class Savings {
public:
  /// The rewrite replaces `op`.
  void erase(Operation *op);
  /// The rewrite replaces `op` by one of the same cost.
  void rebuild(Operation *op) { erased.insert(op); }
  /// The producer of `tensor` goes too if all its users do, unless it is kept.
  void release(Value tensor) { released.push_back(tensor); }
  /// A new op reads `tensor`.
  void keep(Value tensor) { kept.insert(tensor); }

  /// A new op writes `shape`, with the element type of `like`.
  void create(ArrayRef<SizeExpr> shape, Value like);
  void createReshape() { --ops; }

  /// Whether the bytes are proved to fall, or to stay with fewer ops.
  bool pays();

private:
  /// `width` bytes saved for each of `count` elements.
  struct Term {
    SizeExpr count;
    int64_t width;
  };

  void add(ArrayRef<SizeExpr> shape, int64_t width);

  SmallVector<Term, 4> terms;
  SmallVector<Value> released;
  llvm::SmallPtrSet<Operation *, 8> erased;
  llvm::SmallPtrSet<Value, 8> kept;
  int64_t ops = 0;
};

SizeExpr multiplyAll(ArrayRef<SizeExpr> sizes);

SmallVector<OpFoldResult> materializeAll(OpBuilder &builder, Location loc,
                                         ArrayRef<SizeExpr> sizes);

/// Whether a view of `tensor` that does not enlarge it folds to a constant.
bool isFoldableConstant(Value tensor);

/// The axes of the result along which `op` may do more than repeat.
SmallVector<int64_t> getDataAxes(BroadcastOp op);

/// Plans a broadcast of the input of `op` to `shape`, with `axes` in place of
/// its data axes.
Recipe planBroadcast(BroadcastOp op, ArrayRef<SizeExpr> shape,
                     ArrayRef<int64_t> axes, Savings &savings);

/// `tensor` under `type`, which is more or less static than its own.
Value castToType(OpBuilder &builder, Location loc, Value tensor, Type type);

/// Replaces `op` by `tensor`, cast to its result type.
void replaceWithCast(PatternRewriter &rewriter, Operation *op, Value tensor);

/// Creates an op like `op`, but for its first operands and its result type.
Value cloneWith(OpBuilder &builder, Operation *op, ValueRange operands,
                Type type);

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SAVINGS_H
