// Rules that merge the inputs of a concat, or find that it is a simpler op.

#include "Dialect/Tx/IR/Folds.h"
#include "SliceWindow.h"

#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

/// The one range that is `first` and then `second`, if there is one.
static std::optional<Progression> join(const Progression &first,
                                       const Progression &second) {
  // A single element has any stride.
  SizeExpr stride = first.size == 1 ? second.start - first.start : first.stride;
  if (stride.getConstant().value_or(0) == 0 ||
      (second.size != 1 && second.stride != stride) ||
      second.start != first.start + first.size * stride)
    return std::nullopt;
  return Progression{first.start, first.size + second.size, stride};
}

/// How many of the first `inputs` are slices that make up one `window`.
static size_t joinSlices(ValueRange inputs, int64_t axis, Window &window) {
  auto first = getValidProducer<SliceOp>(inputs.front());
  if (!first)
    return 0;
  window = getWindow(first);
  for (auto [k, input] : llvm::drop_begin(llvm::enumerate(inputs))) {
    auto next = getValidProducer<SliceOp>(input);
    if (!next || next.getInput() != first.getInput())
      return k;
    Window part = getWindow(next);
    std::optional<Progression> joined = join(window[axis], part[axis]);
    part[axis] = window[axis];
    if (!joined || part != window)
      return k;
    window[axis] = *joined;
  }
  return inputs.size();
}

namespace {
/// The first inputs of a list, and the value that replaces them, if any.
struct Run {
  size_t length = 0;
  Value merged;
};
} // namespace

/// Replaces each run that `mergeFirst` merges at the front of the inputs left.
static LogicalResult mergeRuns(PatternRewriter &rewriter, ConcatOp op,
                               function_ref<Run(ValueRange)> mergeFirst) {
  if (isKnownInvalid(op))
    return rewriter.notifyMatchFailure(op, "is known to fail");
  SmallVector<Value> inputs;
  for (ValueRange rest = op.getInputs(); !rest.empty();) {
    Run run = mergeFirst(rest);
    size_t length = std::max<size_t>(run.length, 1);
    if (run.merged)
      inputs.push_back(run.merged);
    else
      llvm::append_range(inputs, rest.take_front(length));
    rest = rest.drop_front(length);
  }
  if (inputs.size() == op.getInputs().size())
    return failure();
  replaceWithCast(rewriter, op,
                  inputs.size() == 1 ? inputs.front()
                                     : ConcatOp::create(rewriter, op.getLoc(),
                                                        inputs, op.getAxis()));
  return success();
}

namespace {

// concat(..., slice x, slice x, ...) -> concat(..., slice x, ...) (each range
// continues the one before, and the other axes agree)
struct MergeAdjacentSlices : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  static Recipe planRun(ConcatOp op, ValueRange run, const Window &window) {
    Savings savings;
    if (run.size() == op.getInputs().size())
      savings.erase(op);
    // The concat may read a slice outside the run as well.
    for (Value slice : run)
      if (slice.hasOneUse())
        savings.erase(slice.getDefiningOp());
    Value source = run.front().getDefiningOp<SliceOp>().getInput();
    savings.keep(source);
    Recipe merged = planSlice(source, window, savings);
    return merged && savings.pays() ? merged : nullptr;
  }

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    return mergeRuns(rewriter, op, [&](ValueRange rest) {
      Window window;
      size_t length = joinSlices(rest, op.getAxis(), window);
      Recipe merged =
          length > 1 ? planRun(op, rest.take_front(length), window) : nullptr;
      return Run{length, merged ? merged(rewriter, op.getLoc()) : Value()};
    });
  }
};

// concat(..., c1, c2, ...) -> concat(..., c12, ...) (they fold: equal splats,
// or under the cap together)
struct MergeAdjacentConstants : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  static ElementsAttr foldRun(ConcatOp op, ValueRange run) {
    OpBuilder detached(op.getContext());
    OwningOpRef<ConcatOp> part =
        ConcatOp::create(detached, op.getLoc(), run, op.getAxis());
    SmallVector<OpFoldResult, 1> folded;
    if (failed((*part)->fold(folded)))
      return {};
    return cast<ElementsAttr>(cast<Attribute>(folded.front()));
  }

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    return mergeRuns(rewriter, op, [&](ValueRange rest) {
      size_t length =
          llvm::find_if_not(rest, isFoldableConstant) - rest.begin();
      ElementsAttr merged =
          length > 1 ? foldRun(op, rest.take_front(length)) : nullptr;
      return Run{length, merged
                             ? ConstantOp::create(rewriter, op.getLoc(), merged)
                             : Value()};
    });
  }
};

// concat(x, x, ...) -> tile x (which, unlike a concat, composes with views)
struct ConvertConcatToTile : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getInputs().size() < 2 || !llvm::all_equal(op.getInputs()))
      return failure();
    SmallVector<OpFoldResult> multiples(op.getType().getRank(),
                                        rewriter.getIndexAttr(1));
    multiples[op.getAxis()] = rewriter.getIndexAttr(op.getInputs().size());
    return replaceIfValid<TileOp>(rewriter, op, op.getInputs().front(),
                                  multiples);
  }
};

// concat(broadcast v, x, broadcast v) -> pad(x, v) (v has rank 0, either end
// may be missing, and a broadcast has no other user)
struct ConvertConcatToPad : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    ValueRange inputs = op.getInputs();
    Savings savings;
    Value value;
    auto takeBorder = [&](Value end) -> std::optional<SizeExpr> {
      auto broadcast = getValidProducer<BroadcastOp>(end);
      if (inputs.size() == 1 || !broadcast || !broadcast.getAxes().empty() ||
          (value && value != broadcast.getInput()))
        return std::nullopt;
      value = broadcast.getInput();
      savings.release(end);
      return SizeExpr::getDim(end, op.getAxis());
    };
    std::optional<SizeExpr> before = takeBorder(inputs.front());
    inputs = inputs.drop_front(before ? 1 : 0);
    std::optional<SizeExpr> after = takeBorder(inputs.back());
    inputs = inputs.drop_back(after ? 1 : 0);
    if (!value || inputs.size() != 1 || isKnownInvalid(op))
      return failure();
    savings.rebuild(op);
    savings.keep(inputs.front());
    if (!savings.pays())
      return rewriter.notifyMatchFailure(op, "the borders have other users");

    auto getAmounts = [&](const std::optional<SizeExpr> &amount) {
      SmallVector<SizeExpr> amounts(op.getType().getRank());
      amounts[op.getAxis()] = amount.value_or(0);
      return materializeAll(rewriter, op.getLoc(), amounts);
    };
    SmallVector<OpFoldResult> low = getAmounts(before);
    replaceWithCast(rewriter, op,
                    PadOp::create(rewriter, op.getLoc(), inputs.front(), low,
                                  getAmounts(after), PadMode::Constant, value));
    return success();
  }
};

} // namespace

void tx::populateConcatPatterns(RewritePatternSet &patterns) {
  patterns.add<MergeAdjacentSlices, MergeAdjacentConstants, ConvertConcatToTile,
               ConvertConcatToPad>(patterns.getContext());
}
