// Folders and patterns of matrix products, convolutions and pools.

#include "Detail.h"
#include "Folds.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldToConstant;
using tx::detail::foldToValue;
using tx::detail::getValidProducer;
using tx::detail::replaceIfValid;

OpFoldResult MatmulOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(*this, adaptor.getOperands());
}

OpFoldResult ConvOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(*this, adaptor.getOperands());
}

// pool(x) -> x (no axes, and not a float sum, which turns -0 into +0)
OpFoldResult PoolOp::fold(FoldAdaptor adaptor) {
  if (getAxes().empty() && (getCombiner() != Combiner::Sum ||
                            !isa<FloatType>(getType().getElementType())))
    if (OpFoldResult input = foldToValue(*this, getInput()))
      return input;
  return foldToConstant(*this, adaptor.getOperands());
}

/// Whether `element` is a constant that changes no total of `combiner`. A sum
/// starts from +0, so either zero will do.
static bool isNeutral(Value element, Combiner combiner) {
  APFloat real(0.0);
  if (matchPattern(element, m_ConstantFloat(&real))) {
    if (combiner == Combiner::Sum || combiner == Combiner::Prod)
      return combiner == Combiner::Sum ? real.isZero() : real.isExactlyValue(1);
    return real.isInfinity() &&
           real.isNegative() == (combiner == Combiner::Max);
  }
  APInt integer;
  if (!matchPattern(element, m_ConstantInt(&integer)))
    return false;
  if (combiner == Combiner::Sum || combiner == Combiner::Prod)
    return combiner == Combiner::Sum ? integer.isZero() : integer.isOne();
  if (getElementTypeOrSelf(element).isUnsignedInteger())
    return combiner == Combiner::Max ? integer.isZero() : integer.isAllOnes();
  return combiner == Combiner::Max ? integer.isMinSignedValue()
                                   : integer.isMaxSignedValue();
}

/// Adds the amounts of `pad` to the `slides` of `axes`, if that is all it does.
static LogicalResult absorbPad(PatternRewriter &rewriter, PadOp pad,
                               Combiner combiner, ArrayRef<int64_t> axes,
                               MutableArrayRef<Slide> slides) {
  if (!pad || pad.getMode() != PadMode::Constant)
    return failure();
  if (!isNeutral(pad.getValue(), combiner))
    return rewriter.notifyMatchFailure(pad, "pads with a value that counts");
  if (!pad.getLow().empty() || !pad.getHigh().empty())
    return rewriter.notifyMatchFailure(pad, "pads by a run-time amount");
  for (auto [axis, low, high] :
       llvm::enumerate(pad.getStaticLow(), pad.getStaticHigh())) {
    if (low == 0 && high == 0)
      continue;
    size_t k = llvm::find(axes, static_cast<int64_t>(axis)) - axes.begin();
    if (k == axes.size() || slides[k].inputDilation != 1)
      return rewriter.notifyMatchFailure(
          pad, "pads an axis that is dilated, or has no window");
    slides[k].low += low;
    slides[k].high += high;
  }
  return success();
}

namespace {

// conv(pad x) -> conv(x) (zeros, by static amounts, on pixel axes that are not
// dilated)
struct FoldConvOfPad : OpRewritePattern<ConvOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConvOp op,
                                PatternRewriter &rewriter) const override {
    auto pad = getValidProducer<PadOp>(op.getInput());
    SmallVector<Slide, 3> slides = op.getSlides();
    auto axes = llvm::to_vector(llvm::seq<int64_t>(1, std::ssize(slides) + 1));
    if (failed(absorbPad(rewriter, pad, Combiner::Sum, axes, slides)))
      return failure();
    return replaceIfValid<ConvOp>(rewriter, op, pad.getInput(), op.getWeights(),
                                  slides, op.getGroups());
  }
};

// pool(pad x) -> pool(x) (the combiner's identity, by static amounts, on pooled
// axes)
struct FoldPoolOfPad : OpRewritePattern<PoolOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(PoolOp op,
                                PatternRewriter &rewriter) const override {
    auto pad = getValidProducer<PadOp>(op.getInput());
    SmallVector<Slide, 3> slides = op.getSlides();
    if (failed(
            absorbPad(rewriter, pad, op.getCombiner(), op.getAxes(), slides)))
      return failure();
    return replaceIfValid<PoolOp>(rewriter, op, pad.getInput(),
                                  op.getCombiner(), op.getAxes(),
                                  op.getWindow(), slides);
  }
};

// pool(x) -> pool(x) on fewer axes (one tap, at stride 1, without padding)
struct DropIdlePoolAxes : OpRewritePattern<PoolOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(PoolOp op,
                                PatternRewriter &rewriter) const override {
    SmallVector<int64_t> axes;
    SmallVector<int64_t> window;
    SmallVector<Slide> slides;
    for (auto [axis, taps, slide] :
         llvm::zip_equal(op.getAxes(), op.getWindow(), op.getSlides())) {
      if (taps == 1 && slide == Slide{.dilation = slide.dilation})
        continue;
      axes.push_back(axis);
      window.push_back(taps);
      slides.push_back(slide);
    }
    if (axes.size() == op.getAxes().size())
      return failure();
    return replaceIfValid<PoolOp>(rewriter, op, op.getInput(), op.getCombiner(),
                                  axes, window, slides);
  }
};

// pool(x) -> reshape(reduce x) (one window, which is all of each axis, and
// whose axes are in order)
struct ReplaceGlobalPoolByReduce : OpRewritePattern<PoolOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(PoolOp op,
                                PatternRewriter &rewriter) const override {
    Value input = op.getInput();
    for (auto [axis, taps, slide] :
         llvm::zip_equal(op.getAxes(), op.getWindow(), op.getSlides()))
      if (slide != Slide{.stride = slide.stride} ||
          !tx::detail::hasSize(input, axis, taps))
        return failure();
    if (op.getAxes().empty() || !llvm::is_sorted(op.getAxes()))
      return failure();
    if (isKnownInvalid(op))
      return rewriter.notifyMatchFailure(op, "is known to fail");

    SizeBuilder b(rewriter, op.getLoc());
    Shape shape = b.getShape(input);
    Shape kept = shape;
    for (int64_t axis : llvm::reverse(op.getAxes())) {
      shape[axis] = 1;
      kept.erase(kept.begin() + axis);
    }
    Location loc = tx::detail::getLocationNaming(op);
    Value totals = ReduceOp::create(rewriter, loc,
                                    op.getType().clone(getStaticShape(kept)),
                                    input, op.getCombiner(), op.getAxes());
    auto reshape = ReshapeOp::create(rewriter, loc, totals,
                                     toOpFoldResults(getContext(), shape));
    reshape.getResult().setType(op.getType());
    rewriter.replaceOp(op, reshape);
    return success();
  }
};

} // namespace

void ConvOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                         MLIRContext *context) {
  patterns.add<FoldConvOfPad>(context);
}

void PoolOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                         MLIRContext *context) {
  patterns.add<DropIdlePoolAxes, FoldPoolOfPad, ReplaceGlobalPoolByReduce>(
      context);
}
