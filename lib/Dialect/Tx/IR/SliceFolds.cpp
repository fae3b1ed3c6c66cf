// Folders and patterns of `tx.strided_slice`, `tx.slice` and `tx.insert_slice`.

#include "Detail.h"
#include "Folds.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldCopy;
using tx::detail::isWholeAxis;

OpFoldResult StridedSliceOp::fold(FoldAdaptor adaptor) {
  // Identities show once the op is a slice.
  return foldCopy(*this, adaptor.getOperands(), /*isIdentity=*/false);
}

/// Whether `other`, a slice or an insertion, is known to address the elements
/// that `insertion` writes.
template <typename OpTy>
static bool hasRangesOf(OpTy other, InsertSliceOp insertion) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  SmallVector<SliceRange> ranges = OpTy::getRanges(b, other);
  SmallVector<SliceRange> written = InsertSliceOp::getRanges(b, insertion);
  return llvm::all_of(llvm::seq(std::ssize(ranges)), [&](int64_t k) {
    return isSameSize(ranges[k].start, written[k].start) &&
           (ranges[k].size.is(1) ||
            isSameSize(ranges[k].stride, written[k].stride)) &&
           tx::detail::hasSize(insertion.getUpdate(), k, ranges[k].size);
  });
}

// insert_slice(u into x) -> x (u is empty, or is that very slice of x)
// insert_slice(u into x) -> u (u has the sizes of x)
OpFoldResult InsertSliceOp::fold(FoldAdaptor adaptor) {
  auto slice = tx::detail::getValidProducer<SliceOp>(getUpdate());
  if (tx::detail::isKnownEmpty(getUpdate()) ||
      (slice && slice.getInput() == getInput() && hasRangesOf(slice, *this)))
    if (OpFoldResult input = tx::detail::foldToValue(*this, getInput()))
      return input;
  SizeBuilder b = SizeBuilder::forAnalysis();
  SmallVector<SliceRange> ranges = getRanges(b, *this);
  if (llvm::all_of(llvm::seq(getRank(getInput())), [&](int64_t k) {
        return isWholeAxis(getInput(), k, ranges[k]);
      }))
    if (OpFoldResult update = tx::detail::foldToValue(*this, getUpdate()))
      return update;
  ArrayRef<Attribute> operands = adaptor.getOperands();
  return tx::detail::foldToConstant(*this, operands,
                                    {.sources = operands.take_front(2)});
}

// slice(x) -> x (every range is its whole axis, in order)
// slice(insert_slice(u into x)) -> u (the ranges are the same)
OpFoldResult SliceOp::fold(FoldAdaptor adaptor) {
  auto insertion = tx::detail::getValidProducer<InsertSliceOp>(getInput());
  if (insertion && hasRangesOf(*this, insertion))
    if (OpFoldResult update =
            tx::detail::foldToValue(*this, insertion.getUpdate()))
      return update;
  if (getInput().getType() != getType())
    return foldCopy(*this, adaptor.getOperands(), /*isIdentity=*/false);
  SizeBuilder b = SizeBuilder::forAnalysis();
  SmallVector<SliceRange> ranges = getRanges(b, *this);
  bool isIdentity =
      llvm::all_of(llvm::seq(getRank(getInput())), [&](int64_t k) {
        return isWholeAxis(getInput(), k, ranges[k]);
      });
  return foldCopy(*this, adaptor.getOperands(), isIdentity);
}

/// Whether some single index has a stride that must be checked at run time.
static bool hasIndexWithRunTimeStride(StridedSliceOp op) {
  int64_t indices =
      op.getShrinkAxisMask() & ~(op.getEllipsisMask() | op.getNewAxisMask());
  return llvm::any_of(llvm::enumerate(op.getMixedStrides()), [&](auto entry) {
    return (indices >> entry.index() & 1) != 0 &&
           !getConstantIntValue(entry.value());
  });
}

static bool isProvedInBounds(Value tensor, int64_t axis,
                             const SliceRange &range) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  requireInBounds(b, range, b.getDim(tensor, axis), axis);
  return !b.getViolation() && !b.hasUndecided();
}

/// The ranges of one slice that selects the same as `outer` of `inner`. Fails
/// if it would accept bounds that `outer` refuses.
static FailureOr<SmallVector<SliceRange>>
composeSlices(SizeBuilder &b, SliceOp inner, SliceOp outer) {
  SmallVector<SliceRange> ranges;
  for (auto [first, second] : llvm::zip_equal(SliceOp::getRanges(b, inner),
                                              SliceOp::getRanges(b, outer))) {
    int64_t axis = std::ssize(ranges);
    if (isWholeAxis(inner.getInput(), axis, first))
      ranges.push_back(second);
    else if (isWholeAxis(inner, axis, second) ||
             isProvedInBounds(inner, axis, second))
      ranges.push_back(composeRanges(first, second));
    else
      return failure();
  }
  return ranges;
}

namespace {

// strided_slice(x) -> reshape(slice x) (no single index has a run-time stride,
// which a slice could not check)
struct NormalizeStridedSlice : OpRewritePattern<StridedSliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(StridedSliceOp op,
                                PatternRewriter &rewriter) const override {
    if (hasIndexWithRunTimeStride(op))
      return rewriter.notifyMatchFailure(op, "checks the stride of an index");
    if (isKnownInvalid(op))
      return rewriter.notifyMatchFailure(op, "is known to fail");

    SizeBuilder b(rewriter, op.getLoc());
    NormalizedSlice normalized = *StridedSliceOp::normalize(b, op);
    Value slice = SliceOp::create(rewriter, tx::detail::getLocationNaming(op),
                                  op.getInput(), normalized.ranges);
    // Emitted arithmetic can fold to a size that contradicts the result type.
    // As operands the sizes verify anyway, and are inlined if they agree.
    SmallVector<Value> sizes = llvm::map_to_vector(
        normalized.shape, [&](Size size) { return b.materialize(size); });
    rewriter.replaceOpWithNewOp<ReshapeOp>(
        op, op.getType(), slice, sizes,
        SmallVector<int64_t>(sizes.size(), ShapedType::kDynamic));
    return success();
  }
};

// slice [s] [1] [k] -> slice [s] [1] [1], slice [s] [0] [k] -> slice [0] [0]
// [1] (k is known not to be 0)
struct CanonicalizeSliceRanges : OpRewritePattern<SliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SliceOp op,
                                PatternRewriter &rewriter) const override {
    SizeBuilder b = SizeBuilder::forAnalysis();
    SmallVector<SliceRange> ranges = SliceOp::getRanges(b, op);
    bool changed = false;
    for (SliceRange &range : ranges) {
      SliceRange old = std::exchange(range, canonicalizeRange(range));
      changed |= !isSameSize(old.start, range.start) ||
                 !isSameSize(old.stride, range.stride);
    }
    if (!changed)
      return failure();
    return tx::detail::replaceIfValid<SliceOp>(rewriter, op, op.getInput(),
                                               ranges);
  }
};

// slice(slice x) -> slice x (on each axis one of them takes everything, or the
// outer range is known to lie within the inner one)
struct ComposeSlices : OpRewritePattern<SliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SliceOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = tx::detail::getValidProducer<SliceOp>(op.getInput());
    if (!inner || tx::detail::failsAtRunTime(op))
      return failure();
    SizeBuilder analysis = SizeBuilder::forAnalysis();
    auto known = composeSlices(analysis, inner, op);
    if (failed(known))
      return rewriter.notifyMatchFailure(op, "checks a bound of its input");
    for (int64_t axis : llvm::seq(getRank(op)))
      requireInBounds(analysis, (*known)[axis],
                      analysis.getDim(inner.getInput(), axis), axis);
    if (analysis.getViolation())
      return rewriter.notifyMatchFailure(op, "is known to fail");

    SizeBuilder b(rewriter, op.getLoc());
    auto slice = SliceOp::create(rewriter, op.getLoc(), inner.getInput(),
                                 *composeSlices(b, inner, op));
    rewriter.modifyOpInPlace(slice,
                             [&] { slice.getResult().setType(op.getType()); });
    rewriter.replaceOp(op, slice);
    return success();
  }
};

// insert_slice(v into insert_slice(u into x)) -> insert_slice(v into x) (the
// ranges are the same, and the inner op has no other use, for which x would
// have to be copied)
struct DropOverwrittenInsertion : OpRewritePattern<InsertSliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(InsertSliceOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = tx::detail::getValidProducer<InsertSliceOp>(op.getInput());
    if (!inner || !inner->hasOneUse() || !hasRangesOf(op, inner))
      return failure();
    return tx::detail::replaceIfValid<InsertSliceOp>(
        rewriter, op, inner.getInput(), op.getUpdate(), op.getMixedStarts(),
        op.getMixedStrides());
  }
};

} // namespace

void tx::detail::populateSlicePatterns(RewritePatternSet &patterns) {
  patterns.add<NormalizeStridedSlice, CanonicalizeSliceRanges, ComposeSlices,
               DropOverwrittenInsertion>(patterns.getContext());
}
