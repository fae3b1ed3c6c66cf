// What the folders and canonicalization patterns of all families share.
//
// A rule keeps every bit of a valid program's result, and leaves alone an op
// that is known to fail. An op that it rewrites keeps its run-time checks; one
// that it makes unnecessary takes them along.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_FOLDS_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_FOLDS_H

#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/PatternMatch.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

namespace mlir::tx::detail {

/// What an op's folder knows of a result that it has not computed.
struct FoldHints {
  /// Each element of the result is a copy of an element of one of these. Null
  /// stands for a tensor that is not constant.
  ArrayRef<Attribute> sources = {};
  /// The op may refuse the values of its operands even if its result is empty.
  bool mayRefuseValues = false;
};

/// The op's result as a constant, or null. Every constant fold goes through
/// here.
OpFoldResult foldToConstant(Operation *op, ArrayRef<Attribute> operands,
                            const FoldHints &hints = {});

/// The result of an op whose size only its operands' values tell, or null.
DenseElementsAttr evaluateSearch(Operation *op);

/// `value`, which equals the op's result whenever the op succeeds. Null if it
/// has another type, or if the op is known to fail.
OpFoldResult foldToValue(Operation *op, Value value);

/// Folds an op that only copies elements of its first operand: to that operand
/// if `isIdentity`, and otherwise to a constant.
OpFoldResult foldCopy(Operation *op, ArrayRef<Attribute> operands,
                      bool isIdentity);

/// Whether `tensor` is known to have `size` on `axis`.
bool hasSize(Value tensor, int64_t axis, Size size);

/// Whether `range` is known to select all of `tensor`'s `axis`, in order.
bool isWholeAxis(Value tensor, int64_t axis, const SliceRange &range);

/// Whether the type of `tensor` has a size of 0.
bool isKnownEmpty(Value tensor);

/// The location for an op that takes over the checks of `op`, under which
/// `describeOp` still names `op`.
Location getLocationNaming(Operation *op);

/// `isKnownInvalid` for an op that verifies, which says all if it is static.
bool failsAtRunTime(ShapeRuleOpInterface op);

/// The `OpTy` that defines `value`, unless it is known to fail.
template <typename OpTy>
OpTy getValidProducer(Value value) {
  auto producer = value.getDefiningOp<OpTy>();
  return producer && !failsAtRunTime(producer) ? producer : OpTy();
}

/// Replaces `op` by a new `OpTy` of the same result type, unless either is
/// known to fail. Two ops can hide a conflict that one would show its verifier.
template <typename OpTy, typename... Args>
LogicalResult replaceIfValid(PatternRewriter &rewriter, ShapeRuleOpInterface op,
                             Args &&...args) {
  OpBuilder detached(rewriter.getContext());
  OwningOpRef<OpTy> replacement =
      OpTy::create(detached, op.getLoc(), std::forward<Args>(args)...);
  (*replacement)->getResult(0).setType(op->getResult(0).getType());
  if (failsAtRunTime(op) || isKnownInvalid(*replacement))
    return rewriter.notifyMatchFailure(op, "is known to fail");
  rewriter.replaceOp(op, rewriter.insert(replacement.release()));
  return success();
}

void populateRefinementPatterns(RewritePatternSet &patterns);
void populateShapePatterns(RewritePatternSet &patterns);
void populateSlicePatterns(RewritePatternSet &patterns);
void populateMathPatterns(RewritePatternSet &patterns);
void populateReductionPatterns(RewritePatternSet &patterns);
void populateSelectionPatterns(RewritePatternSet &patterns);

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_FOLDS_H
