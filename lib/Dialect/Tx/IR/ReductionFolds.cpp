// Folders and patterns of the reductions.

#include "Detail.h"
#include "Folds.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldCopy;
using tx::detail::foldToConstant;
using tx::detail::foldToValue;
using tx::detail::hasSize;

/// Whether the combiner gives one of its two operands.
static bool selects(Combiner combiner) {
  return combiner == Combiner::Min || combiner == Combiner::Max;
}

/// Whether a single element combines to itself. A float sum turns -0 into +0.
static bool keepsSingleElement(Combiner combiner, Value input) {
  return combiner != Combiner::Sum || !holdsFloats(input);
}

// reduce(x) -> x (no axes, and not a float sum)
// reduce(splat c) -> splat c (min or max)
OpFoldResult ReduceOp::fold(FoldAdaptor adaptor) {
  if (getAxes().empty() && keepsSingleElement(getCombiner(), getInput()))
    if (OpFoldResult input = foldToValue(*this, getInput()))
      return input;
  if (selects(getCombiner()))
    return foldCopy(*this, adaptor.getOperands(), /*isIdentity=*/false);
  return foldToConstant(*this, adaptor.getOperands());
}

// scan(x) -> x (inclusive, along a unit axis, and not a float sum)
OpFoldResult ScanOp::fold(FoldAdaptor adaptor) {
  if (!getExclusive() && hasSize(getInput(), getAxis(), 1) &&
      keepsSingleElement(getCombiner(), getInput()))
    if (OpFoldResult input = foldToValue(*this, getInput()))
      return input;
  return foldToConstant(*this, adaptor.getOperands());
}

namespace {

// reduce(x) -> reshape(x) (only unit axes, and not a float sum)
struct ReplaceUnitReduceByReshape : OpRewritePattern<ReduceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ReduceOp op,
                                PatternRewriter &rewriter) const override {
    Value input = op.getInput();
    if (!llvm::all_of(op.getAxes(),
                      [&](int64_t axis) { return hasSize(input, axis, 1); }))
      return failure();
    if (!keepsSingleElement(op.getCombiner(), input))
      return rewriter.notifyMatchFailure(op, "turns -0 into +0");
    if (isKnownInvalid(op))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    SizeBuilder b(rewriter, op.getLoc());
    Shape shape = *ReduceOp::inferShape(b, op);
    auto reshape =
        ReshapeOp::create(rewriter, tx::detail::getLocationNaming(op), input,
                          toOpFoldResults(getContext(), shape));
    reshape.getResult().setType(op.getType());
    rewriter.replaceOp(op, reshape);
    return success();
  }
};

// reduce(reduce x) -> reduce(x) (one combiner that does not round, and no other
// use of the inner result)
struct ComposeReduces : OpRewritePattern<ReduceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ReduceOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = tx::detail::getValidProducer<ReduceOp>(op.getInput());
    if (!inner || inner.getCombiner() != op.getCombiner())
      return failure();
    if (holdsFloats(op) && !selects(op.getCombiner()))
      return rewriter.notifyMatchFailure(op, "inner result is rounded");
    if (!inner->hasOneUse())
      return rewriter.notifyMatchFailure(op, "inner result has other uses");

    SmallVector<int64_t> axes;
    int64_t outerAxis = 0;
    for (int64_t axis : llvm::seq(getRank(inner.getInput())))
      if (llvm::is_contained(inner.getAxes(), axis) ||
          llvm::is_contained(op.getAxes(), outerAxis++))
        axes.push_back(axis);
    return tx::detail::replaceIfValid<ReduceOp>(
        rewriter, op, op.getType(), inner.getInput(), op.getCombiner(), axes);
  }
};

} // namespace

void tx::detail::populateReductionPatterns(RewritePatternSet &patterns) {
  patterns.add<ComposeReduces, ReplaceUnitReduceByReshape>(
      patterns.getContext());
}
