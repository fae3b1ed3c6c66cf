// Folders and patterns of the ops that create tensors or move elements, slices
// aside.

#include "Detail.h"
#include "Folds.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldCopy;
using tx::detail::foldToConstant;
using tx::detail::getValidProducer;
using tx::detail::hasSize;
using tx::detail::replaceIfValid;

/// The axes on which `tensor`, of as many axes, may differ from `sizes`.
static SmallVector<int64_t> getUnprovedAxes(Value tensor, const Shape &sizes) {
  return llvm::filter_to_vector(llvm::seq(getRank(tensor)), [&](int64_t axis) {
    return !hasSize(tensor, axis, sizes[axis]);
  });
}

static bool areAll(ArrayRef<int64_t> entries, int64_t expected) {
  return llvm::all_of(entries,
                      [&](int64_t entry) { return entry == expected; });
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

// iota -> 0 (its axis has size 1)
OpFoldResult IotaOp::fold(FoldAdaptor adaptor) {
  Attribute zero;
  if (getStaticSizes()[getAxis()] == 1)
    zero = Builder(getContext()).getZeroAttr(getType().clone({1}));
  return foldToConstant(*this, adaptor.getOperands(), {.sources = zero});
}

// reshape(x) -> x (same rank and sizes; the element count proves one size if
// the others are known not to be 0)
OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  auto keepsSizes = [&] {
    SizeBuilder b = SizeBuilder::forAnalysis();
    Shape sizes = b.get(getStaticSizes(), getSizes());
    SmallVector<int64_t> unproved = getUnprovedAxes(getInput(), sizes);
    if (unproved.size() != 1)
      return unproved.empty();
    sizes.erase(sizes.begin() + unproved.front());
    return llvm::all_of(sizes, [](Size size) { return (size > 0).is(true); });
  };
  return foldCopy(*this, adaptor.getOperands(),
                  getInput().getType() == getType() && keepsSizes());
}

// transpose(x) -> x (only axes of size 1 move)
OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  bool isIdentity =
      llvm::all_of(llvm::seq(getRank(getInput())), [&](int64_t k) {
        return getPermutation()[k] == k || hasSize(getInput(), k, 1);
      });
  return foldCopy(*this, adaptor.getOperands(), isIdentity);
}

/// Such a broadcast is not folded, so that a bias keeps one number for each
/// channel.
static bool repeatsManyFloats(Attribute input, RankedTensorType result) {
  constexpr int64_t kMaxRepeatedFloats = 1024;
  auto elements = dyn_cast_if_present<ElementsAttr>(input);
  if (!elements || isa<SplatElementsAttr>(elements) ||
      !isa<FloatType>(elements.getElementType()) || !result.hasStaticShape())
    return false;
  Shape shape(result.getShape().begin(), result.getShape().end());
  return (saturatingProduct(shape) >
          std::max(elements.size(), kMaxRepeatedFloats))
      .is(true);
}

// broadcast(x) -> x (same rank and sizes)
OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  bool isIdentity =
      getInput().getType() == getType() &&
      getUnprovedAxes(getInput(), b.get(getStaticSizes(), getSizes())).empty();
  if (!isIdentity && repeatsManyFloats(adaptor.getInput(), getType()))
    return {};
  return foldCopy(*this, adaptor.getOperands(), isIdentity);
}

// concat(x) -> x
OpFoldResult ConcatOp::fold(FoldAdaptor adaptor) {
  if (getInputs().size() == 1)
    return foldCopy(*this, adaptor.getOperands(), /*isIdentity=*/true);
  return foldToConstant(*this, adaptor.getOperands(),
                        {.sources = adaptor.getInputs()});
}

// pad(x) -> x (all amounts are 0)
OpFoldResult PadOp::fold(FoldAdaptor adaptor) {
  bool isIdentity = areAll(getStaticLow(), 0) && areAll(getStaticHigh(), 0);
  if (isIdentity || !getValue())
    return foldCopy(*this, adaptor.getOperands(), isIdentity);
  SmallVector<Attribute, 2> sources = {adaptor.getValue()};
  if (!tx::detail::isKnownEmpty(getInput()))
    sources.push_back(adaptor.getInput());
  return foldToConstant(*this, adaptor.getOperands(), {.sources = sources});
}

// tile(x) -> x (all multiples are 1)
OpFoldResult TileOp::fold(FoldAdaptor adaptor) {
  return foldCopy(*this, adaptor.getOperands(),
                  areAll(getStaticMultiples(), 1));
}

/// Merges two lists of counts entry by entry. A run-time count merges only with
/// `neutral`, since anything else could hide that it is negative.
static FailureOr<SmallVector<OpFoldResult>>
mergeCounts(MLIRContext *context, ArrayRef<OpFoldResult> inner,
            ArrayRef<OpFoldResult> outer, int64_t neutral,
            function_ref<Size(Size, Size)> merge) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  Shape merged;
  for (auto [first, second] : llvm::zip_equal(b.get(inner), b.get(outer))) {
    if (first.is(neutral) || second.is(neutral))
      merged.push_back(first.is(neutral) ? second : first);
    else if (first.getConstant() && second.getConstant())
      merged.push_back(merge(first, second));
    else
      return failure();
  }
  return toOpFoldResults(context, merged);
}

namespace {

// reshape(reshape x) -> reshape x
struct ComposeReshapes : OpRewritePattern<ReshapeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ReshapeOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<ReshapeOp>(op.getInput());
    if (!inner)
      return failure();
    return replaceIfValid<ReshapeOp>(rewriter, op, inner.getInput(),
                                     op.getMixedSizes());
  }
};

// transpose(transpose(x, p), q) -> transpose(x, p[q])
struct ComposeTransposes : OpRewritePattern<TransposeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TransposeOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<TransposeOp>(op.getInput());
    if (!inner)
      return failure();
    return replaceIfValid<TransposeOp>(
        rewriter, op, op.getType(), inner.getInput(),
        applyPermutation(inner.getPermutation(), op.getPermutation()));
  }
};

// broadcast(broadcast x) -> broadcast x (each inner size is known to be 1 or
// the size that it becomes)
struct ComposeBroadcasts : OpRewritePattern<BroadcastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(BroadcastOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<BroadcastOp>(op.getInput());
    if (!inner)
      return failure();
    SizeBuilder b = SizeBuilder::forAnalysis();
    Shape sizes = b.get(op.getStaticSizes(), op.getSizes());
    for (int64_t axis : llvm::seq(getRank(inner)))
      if (!hasSize(inner, axis, 1) &&
          !hasSize(inner, axis, sizes[op.getAxes()[axis]]))
        return rewriter.notifyMatchFailure(op, "checks a size of its input");
    SmallVector<int64_t> axes = llvm::map_to_vector(
        inner.getAxes(), [&](int64_t axis) { return op.getAxes()[axis]; });
    return replaceIfValid<BroadcastOp>(rewriter, op, inner.getInput(),
                                       op.getMixedSizes(), axes);
  }
};

// concat(a, concat(b, c)) -> concat(a, b, c) (same axis, and the inner one has
// no other use)
struct FlattenConcats : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> inputs;
    for (Value input : op.getInputs()) {
      auto inner = getValidProducer<ConcatOp>(input);
      if (inner && inner.getAxis() == op.getAxis() && input.hasOneUse())
        llvm::append_range(inputs, inner.getInputs());
      else
        inputs.push_back(input);
    }
    if (llvm::equal(inputs, op.getInputs()))
      return failure();
    return replaceIfValid<ConcatOp>(rewriter, op, op.getType(), inputs,
                                    op.getAxis());
  }
};

// concat(a, e) -> concat(a) (e has size 0 on the axis, and its other sizes are
// known to be a's)
struct DropEmptyConcatInputs : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    auto addsNothing = [&](Value input) {
      return hasSize(input, op.getAxis(), 0);
    };
    auto kept = llvm::find_if_not(op.getInputs(), addsNothing);
    if (kept == op.getInputs().end())
      return failure();
    SizeBuilder b = SizeBuilder::forAnalysis();
    SmallVector<Value> inputs =
        llvm::filter_to_vector(op.getInputs(), [&](Value input) {
          return !addsNothing(input) ||
                 getUnprovedAxes(*kept, b.getShape(input)) !=
                     ArrayRef(op.getAxis());
        });
    if (inputs.size() == op.getInputs().size())
      return failure();
    return replaceIfValid<ConcatOp>(rewriter, op, op.getType(), inputs,
                                    op.getAxis());
  }
};

// pad(pad x) -> pad x (same mode and value; outside `constant` and `edge` mode
// they extend different axes, since the outer one would mirror or wrap another
// period)
struct ComposePads : OpRewritePattern<PadOp> {
  using OpRewritePattern::OpRewritePattern;

  static bool extends(PadOp op, int64_t axis) {
    return op.getStaticLow()[axis] != 0 || op.getStaticHigh()[axis] != 0;
  }

  LogicalResult matchAndRewrite(PadOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<PadOp>(op.getInput());
    if (!inner || inner.getMode() != op.getMode() ||
        inner.getValue() != op.getValue())
      return failure();
    if (op.getMode() != PadMode::Constant && op.getMode() != PadMode::Edge)
      for (int64_t axis : llvm::seq(getRank(op)))
        if (extends(inner, axis) && extends(op, axis))
          return rewriter.notifyMatchFailure(op, "repeats the inner padding");

    auto add = [](Size lhs, Size rhs) { return lhs + rhs; };
    auto low = mergeCounts(getContext(), inner.getMixedLow(), op.getMixedLow(),
                           /*neutral=*/0, add);
    auto high = mergeCounts(getContext(), inner.getMixedHigh(),
                            op.getMixedHigh(), /*neutral=*/0, add);
    if (failed(low) || failed(high))
      return rewriter.notifyMatchFailure(op, "an amount may be negative");
    return replaceIfValid<PadOp>(rewriter, op, inner.getInput(), *low, *high,
                                 op.getMode(), op.getValue());
  }
};

// tile(tile(x, a), b) -> tile(x, a * b)
struct ComposeTiles : OpRewritePattern<TileOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TileOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<TileOp>(op.getInput());
    if (!inner)
      return failure();
    auto multiples = mergeCounts(
        getContext(), inner.getMixedMultiples(), op.getMixedMultiples(),
        /*neutral=*/1,
        [](Size lhs, Size rhs) { return saturatingProduct({lhs, rhs}); });
    if (failed(multiples))
      return rewriter.notifyMatchFailure(op, "a multiple may be negative");
    return replaceIfValid<TileOp>(rewriter, op, inner.getInput(), *multiples);
  }
};

// assert(true) -> nothing
struct EraseTrueAssert : OpRewritePattern<AssertOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(AssertOp op,
                                PatternRewriter &rewriter) const override {
    if (!matchPattern(op.getCondition(), m_One()))
      return failure();
    rewriter.eraseOp(op);
    return success();
  }
};

} // namespace

void tx::detail::populateShapePatterns(RewritePatternSet &patterns) {
  patterns.add<ComposeReshapes, ComposeTransposes, ComposeBroadcasts,
               FlattenConcats, DropEmptyConcatInputs, ComposePads, ComposeTiles,
               EraseTrueAssert>(patterns.getContext());
}
