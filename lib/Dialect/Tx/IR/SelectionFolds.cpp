// Folders and patterns of the ops that give positions.

#include "Detail.h"
#include "Folds.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::getValidProducer;
using tx::detail::hasSize;

// op(x) -> splat 0 (along a unit axis)
template <typename OpTy>
static OpFoldResult foldPositions(OpTy op, ArrayRef<Attribute> operands) {
  if (!hasSize(op.getInput(), op.getAxis(), 1))
    return tx::detail::foldToConstant(op, operands);
  Attribute zero = DenseElementsAttr::get(
      RankedTensorType::get({}, op.getType().getElementType()), int64_t(0));
  return tx::detail::foldToConstant(op, operands, {.sources = zero});
}

OpFoldResult ArgReduceOp::fold(FoldAdaptor adaptor) {
  return foldPositions(*this, adaptor.getOperands());
}

OpFoldResult SortOp::fold(FoldAdaptor adaptor) {
  return foldPositions(*this, adaptor.getOperands());
}

OpFoldResult TopKOp::fold(FoldAdaptor adaptor) {
  return foldPositions(*this, adaptor.getOperands());
}

OpFoldResult UniqueOp::fold(FoldAdaptor adaptor) {
  return foldPositions(*this, adaptor.getOperands());
}

/// A folder could not do this, since a constant has another type.
static LogicalResult replaceByRows(PatternRewriter &rewriter, Operation *op,
                                   DenseElementsAttr rows) {
  if (!rows)
    return failure();
  Value constant =
      ConstantOp::create(rewriter, op->getLoc(), rows.getType(), rows);
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op->getResult(0).getType(),
                                              constant);
  return success();
}

// nonzero(x) -> tensor.cast(constant) (x is empty, all false, or a constant
// under the cap)
LogicalResult NonzeroOp::canonicalize(NonzeroOp op, PatternRewriter &rewriter) {
  if (!tx::detail::isKnownEmpty(op.getInput()) &&
      !matchPattern(op.getInput(), m_Zero()))
    return replaceByRows(rewriter, op, tx::detail::evaluateSearch(op));
  RankedTensorType none = op.getType().clone({0, op.getType().getDimSize(1)});
  return replaceByRows(rewriter, op,
                       DenseElementsAttr::get(none, ArrayRef<Attribute>()));
}

// nms(constants) -> tensor.cast(constant) (under the cap, and the op succeeds)
LogicalResult NmsOp::canonicalize(NmsOp op, PatternRewriter &rewriter) {
  return replaceByRows(rewriter, op, tx::detail::evaluateSearch(op));
}

namespace {

// search(tensor.cast x) -> search(x) (the cast only forgets sizes, and the op
// is not known to fail)
template <typename OpTy>
struct AbsorbCastsIntoSearch : OpRewritePattern<OpTy> {
  using OpRewritePattern<OpTy>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    if (!tensor::hasFoldableTensorCastOperand(op))
      return failure();
    SizeBuilder b = SizeBuilder::forAnalysis();
    if (failed(OpTy::inferRowLength(b, op)))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    rewriter.modifyOpInPlace(op, [&] { (void)tensor::foldTensorCast(op); });
    return success();
  }
};

// slice(sort x) -> slice(top_k x) (the slice is the only use, and takes the
// first k on the sorted axis)
struct ReplaceSliceOfSortByTopK : OpRewritePattern<SliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SliceOp op,
                                PatternRewriter &rewriter) const override {
    auto sort = getValidProducer<SortOp>(op.getInput());
    if (!sort)
      return failure();
    if (!sort->hasOneUse())
      return rewriter.notifyMatchFailure(op, "the sort has other uses");
    SizeBuilder b = SizeBuilder::forAnalysis();
    int64_t axis = sort.getAxis();
    SliceRange range = SliceOp::getRanges(b, op)[axis];
    if (!range.start.is(0) || !range.stride.is(1) ||
        hasSize(sort, axis, range.size))
      return rewriter.notifyMatchFailure(op, "takes no proper prefix");

    OpBuilder detached(getContext());
    OwningOpRef<TopKOp> first = TopKOp::create(
        detached, tx::detail::getLocationNaming(op), sort.getInput(),
        sort.getOrder(), axis, toOpFoldResult(getContext(), range.size));
    if (isKnownInvalid(*first))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    OwningOpRef<SliceOp> rest = cast<SliceOp>(op->clone());
    rest->getInputMutable().assign(*first);
    if (isKnownInvalid(op) || isKnownInvalid(*rest))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    rewriter.insert(first.release());
    rewriter.replaceOp(op, rewriter.insert(rest.release()));
    return success();
  }
};

// sort smallest(sort x) -> invert_permutation(sort x) (rank 1)
struct ReplaceSortOfSortByInverse : OpRewritePattern<SortOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SortOp op,
                                PatternRewriter &rewriter) const override {
    if (!getValidProducer<SortOp>(op.getInput()))
      return failure();
    if (op.getOrder() != Order::Smallest || op.getType().getRank() != 1)
      return rewriter.notifyMatchFailure(op, "is no inverse of one vector");
    return tx::detail::replaceIfValid<InvertPermutationOp>(
        rewriter, op, op.getType(), op.getInput());
  }
};

} // namespace

void tx::detail::populateSelectionPatterns(RewritePatternSet &patterns) {
  patterns.add<AbsorbCastsIntoSearch<NmsOp>, AbsorbCastsIntoSearch<NonzeroOp>,
               ReplaceSliceOfSortByTopK, ReplaceSortOfSortByInverse>(
      patterns.getContext());
}
