// Rules that turn a gather into a plainer one or a view, or compose views into
// its indices. A view counts as simpler than a gather that writes as much.

#include "Dialect/Tx/IR/Folds.h"
#include "SliceWindow.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

using Indices = SmallVector<int64_t>;

/// The elements of a constant, unless it is a splat above the cap.
static std::optional<Indices> readConstant(Value tensor) {
  ElementsAttr attr;
  if (!matchPattern(tensor, m_Constant(&attr)) ||
      (attr.isSplat() && attr.size() > kMaxFoldedElements))
    return std::nullopt;
  std::optional<Tensor> values = llvm::expectedToOptional(toTensor(attr));
  if (!values)
    return std::nullopt;
  if (values->getElementType() == ElementType::I32)
    return llvm::to_vector_of<int64_t>(values->getElements<int32_t>());
  return llvm::to_vector_of<int64_t>(values->getElements<int64_t>());
}

static std::optional<int64_t> getAxisSize(GatherOp op) {
  return SizeExpr::getDim(op.getInput(), op.getAxis()).getConstant();
}

/// The constant indices of `op`, unless one is known to be out of range. They
/// are negative only if the size of the axis is unknown.
static std::optional<Indices> readIndices(GatherOp op) {
  std::optional<Indices> indices = readConstant(op.getIndices());
  if (!indices)
    return std::nullopt;
  std::optional<int64_t> n = getAxisSize(op);
  int64_t limit = n.value_or(kMaxSize);
  for (int64_t &index : *indices) {
    if (index < (op.getWrapNegative() ? -limit : 0) || index >= limit)
      return std::nullopt;
    if (index < 0)
      index += n.value_or(0);
  }
  return indices;
}

static bool isKnownToFail(GatherOp op) {
  return isKnownInvalid(op) ||
         (matchPattern(op.getIndices(), m_Constant()) && !readIndices(op));
}

/// Whether `op` picks a list of entries, the same for each batch.
static bool picksList(GatherOp op) {
  return op.getBatchDims() == 0 && op.getIndices().getType().getRank() == 1;
}

/// Replaces `op` by `range` of `source` on its axis.
static LogicalResult replaceBySlice(PatternRewriter &rewriter, GatherOp op,
                                    Value source, const Progression &range) {
  Window window = getWholeWindow(source);
  window[op.getAxis()] = range;
  Savings savings;
  savings.keep(source);
  Recipe slice = planSlice(source, window, savings);
  if (!slice)
    return rewriter.notifyMatchFailure(op, "is known to fail");
  Value result = slice(rewriter, getLocationNaming(op));
  if (!picksList(op))
    result = ReshapeOp::create(
        rewriter, op.getLoc(), result,
        materializeAll(rewriter, op.getLoc(), SizeExpr::getShape(op)));
  replaceWithCast(rewriter, op, result);
  return success();
}

/// Replaces `op` by a gather from `source` at other constant `indices`.
static void replaceIndices(PatternRewriter &rewriter, GatherOp op, Value source,
                           ArrayRef<int64_t> indices) {
  Value constant = ConstantOp::create(
      rewriter, op.getLoc(),
      DenseElementsAttr::get(
          op.getIndices().getType().clone(rewriter.getI64Type()), indices));
  bool wraps = llvm::any_of(indices, [](int64_t index) { return index < 0; });
  replaceWithCast(rewriter, op,
                  GatherOp::create(rewriter, op.getLoc(), source, constant,
                                   op.getAxis(), op.getBatchDims(), wraps));
}

/// Whether `inverse` is `invert_permutation(p)`, and that may succeed.
static bool inverts(Value inverse, Value p) {
  auto op = getValidProducer<InvertPermutationOp>(inverse);
  if (!op || op.getInput() != p)
    return false;
  std::optional<Indices> known = readConstant(p);
  return known ? isPermutationVector(*known) : !matchPattern(p, m_Constant());
}

static bool areInverses(Value p, Value q) {
  return inverts(p, q) || inverts(q, p);
}

/// Whether `list` is 0, 1, ... in a type that holds each of them.
static bool isCounting(Value list) {
  auto iota = getValidProducer<IotaOp>(list);
  if (!iota || iota.getType().getRank() != 1)
    return false;
  int64_t n = iota.getType().getDimSize(0);
  return iota.getType().getElementType().isInteger(64) ||
         (ShapedType::isStatic(n) && llvm::isInt<32>(n));
}

/// Replaces `op` by a gather along the first axis past the batch axes.
template <typename OpTy>
static void replaceByGather(PatternRewriter &rewriter, OpTy op, Value indices,
                            int64_t batchDims) {
  replaceWithCast(rewriter, op,
                  GatherOp::create(rewriter, getLocationNaming(op),
                                   op.getInput(), indices, batchDims, batchDims,
                                   op.getWrapNegative()));
}

namespace {

// gather_nd(x, i) -> gather(x, reshape i) (the depth is 1)
struct ConvertGatherNdToGather : OpRewritePattern<GatherNdOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherNdOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getIndices().getType().getShape().back() != 1 || isKnownInvalid(op))
      return failure();
    SmallVector<OpFoldResult> sizes =
        tensor::getMixedSizes(rewriter, op.getLoc(), op.getIndices());
    sizes.pop_back();
    replaceByGather(
        rewriter, op,
        ReshapeOp::create(rewriter, op.getLoc(), op.getIndices(), sizes),
        op.getBatchDims());
    return success();
  }
};

// gather_elements(x, i) -> gather(x, i) (i has the other sizes of x, and any
// axes past the indexed one only repeat it, at least once)
struct ConvertGatherElementsToGather : OpRewritePattern<GatherElementsOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherElementsOp op,
                                PatternRewriter &rewriter) const override {
    int64_t axis = op.getAxis();
    Value indices = op.getIndices();
    SmallVector<SizeExpr> shape = SizeExpr::getShape(indices);
    SmallVector<SizeExpr> whole = SizeExpr::getShape(op.getInput());
    whole[axis] = shape[axis];
    if (shape != whole || isKnownInvalid(op))
      return failure();

    if (ArrayRef<SizeExpr> inner = ArrayRef(shape).drop_front(axis + 1);
        !inner.empty()) {
      auto broadcast = getValidProducer<BroadcastOp>(indices);
      if (!broadcast)
        return failure();
      SmallVector<int64_t> axes = getDataAxes(broadcast);
      if (llvm::any_of(axes, [&](int64_t other) { return other > axis; }))
        return failure();
      if (!(multiplyAll(inner) - 1).isNonNegative())
        return rewriter.notifyMatchFailure(op, "may not reach a bad index");
      Savings savings;
      indices = planBroadcast(broadcast, ArrayRef(shape).take_front(axis + 1),
                              axes, savings)(rewriter, op.getLoc());
    }
    replaceByGather(rewriter, op, indices, axis);
    return success();
  }
};

// scatter_elements(x, broadcast i, u) -> scatter_nd(x, i, u) (along axis 0; the
// other axes are as long as those of x, and only repeat i, at least once)
struct ConvertScatterElementsToRows : OpRewritePattern<ScatterElementsOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ScatterElementsOp op,
                                PatternRewriter &rewriter) const override {
    auto broadcast = getValidProducer<BroadcastOp>(op.getIndices());
    if (!broadcast || op.getAxis() != 0 || isKnownInvalid(op) ||
        llvm::any_of(getDataAxes(broadcast),
                     [](int64_t axis) { return axis > 0; }))
      return failure();
    SmallVector<SizeExpr> shape = SizeExpr::getShape(broadcast);
    SmallVector<SizeExpr> whole = SizeExpr::getShape(op.getInput());
    whole.front() = shape.front();
    if (shape.size() < 2 || shape != whole)
      return failure();
    if (!(multiplyAll(ArrayRef(shape).drop_front()) - 1).isNonNegative())
      return rewriter.notifyMatchFailure(op, "may not reach a bad index");

    Savings savings;
    Value tuples =
        planBroadcast(broadcast, {shape.front(), 1}, getDataAxes(broadcast),
                      savings)(rewriter, op.getLoc());
    replaceWithCast(rewriter, op,
                    ScatterNdOp::create(rewriter, getLocationNaming(op),
                                        op.getInput(), tuples, op.getUpdates(),
                                        op.getCombiner(),
                                        op.getWrapNegative()));
    return success();
  }
};

// gather(x, i) -> reshape(slice x) (i is an iota, or constant and evenly
// spaced; on an axis of unknown size, of one sign)
struct ConvertGatherToSlice : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getBatchDims() != 0 || isKnownInvalid(op))
      return failure();
    if (isCounting(op.getIndices()))
      return replaceBySlice(rewriter, op, op.getInput(),
                            {0, SizeExpr::getDim(op.getIndices(), 0)});
    std::optional<Indices> indices = readIndices(op);
    auto range = indices ? Progression::fit(*indices) : std::nullopt;
    if (!range || (indices->front() < 0) != (indices->back() < 0))
      return failure();
    if (indices->front() < 0)
      range->start =
          range->start + SizeExpr::getDim(op.getInput(), op.getAxis());
    return replaceBySlice(rewriter, op, op.getInput(), *range);
  }
};

// gather(x, i) -> broadcast(reshape x) (i is constant, and the axis has size 1)
struct ConvertGatherToBroadcast : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    if (getAxisSize(op) != 1 || isKnownInvalid(op) ||
        !(matchPattern(op.getIndices(), m_Zero()) || readIndices(op)))
      return failure();
    Location loc = op.getLoc();
    SmallVector<SizeExpr> rest = SizeExpr::getShape(op.getInput());
    rest.erase(rest.begin() + op.getAxis());
    int64_t picked = op.getType().getRank() - std::ssize(rest);
    SmallVector<int64_t> axes =
        llvm::map_to_vector(llvm::seq(std::ssize(rest)), [&](int64_t k) {
          return k < op.getAxis() ? k : k + picked;
        });
    Value entry = ReshapeOp::create(rewriter, loc, op.getInput(),
                                    materializeAll(rewriter, loc, rest));
    replaceWithCast(rewriter, op,
                    BroadcastOp::create(
                        rewriter, loc, entry,
                        materializeAll(rewriter, loc, SizeExpr::getShape(op)),
                        axes));
    return success();
  }
};

// gather(gather(x, i), j) -> gather(x, gather(i, j)) (same axis, and i is a
// list)
struct ComposeGathers : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = op.getInput().getDefiningOp<GatherOp>();
    if (!inner || !picksList(inner) || op.getAxis() != inner.getAxis() ||
        op.getBatchDims() != 0 || isKnownToFail(inner) || isKnownToFail(op))
      return failure();
    std::optional<Indices> first = readIndices(inner);
    std::optional<Indices> second = readIndices(op);
    if (first && second && getAxisSize(op) == std::ssize(*first)) {
      for (int64_t &index : *second)
        index = (*first)[index];
      // A view is simpler even if the inner gather stays.
      if (!inner->hasOneUse() &&
          !(getAxisSize(inner) && Progression::fit(*second)))
        return rewriter.notifyMatchFailure(op, "its input has other users");
      replaceIndices(rewriter, op, inner.getInput(), *second);
      return success();
    }

    Savings savings;
    savings.rebuild(op);
    savings.release(inner);
    savings.keep(op.getIndices());
    savings.create(SizeExpr::getShape(op.getIndices()), inner.getIndices());
    if (!savings.pays())
      return rewriter.notifyMatchFailure(op, "is not proved to save work");
    Value indices =
        GatherOp::create(rewriter, op.getLoc(), inner.getIndices(),
                         op.getIndices(), 0, 0, op.getWrapNegative());
    replaceWithCast(rewriter, op,
                    GatherOp::create(rewriter, inner.getLoc(), inner.getInput(),
                                     indices, op.getAxis(), 0,
                                     inner.getWrapNegative()));
    return success();
  }
};

// gather(slice x, i) -> gather(x, start + i * stride) (i is constant; the slice
// has no other user, and is static or a flip on the axis and whole elsewhere)
struct ComposeGatherOfSlice : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    auto slice = getValidProducer<SliceOp>(op.getInput());
    if (!slice || !slice->hasOneUse() || isKnownInvalid(op))
      return failure();
    Window window = getWindow(slice);
    SmallVector<SizeExpr> shape = SizeExpr::getShape(slice.getInput());
    for (int64_t axis : llvm::seq(std::ssize(shape)))
      if (axis != op.getAxis() && !window[axis].isWhole(shape[axis]))
        return rewriter.notifyMatchFailure(op, "another axis is sliced");

    const Progression &range = window[op.getAxis()];
    std::optional<int64_t> start = range.start.getConstant();
    std::optional<int64_t> stride = range.stride.getConstant();
    // Negative indices count from the end, whatever the size.
    if (!start && range.isFlip(shape[op.getAxis()]))
      start = -1;
    else if (!range.size.getConstant() ||
             range.getLast().getConstant().value_or(-1) < 0)
      return failure();
    std::optional<Indices> indices = readIndices(op);
    if (!start || !stride || !indices)
      return failure();
    for (int64_t &index : *indices)
      index = *start + index * *stride;
    replaceIndices(rewriter, op, slice.getInput(), *indices);
    return success();
  }
};

// gather(gather(x, p), invert p) -> x, and with p and its inverse exchanged (if
// p may be shorter than the axis, its first entries)
struct CancelInverseGathers : OpRewritePattern<GatherOp> {
  // Composing the two first would cost a detour.
  explicit CancelInverseGathers(MLIRContext *context)
      : OpRewritePattern(context, /*benefit=*/2) {}

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<GatherOp>(op.getInput());
    if (!inner || !picksList(inner) || !picksList(op) ||
        op.getAxis() != inner.getAxis() || isKnownInvalid(op) ||
        !areInverses(inner.getIndices(), op.getIndices()))
      return failure();
    return replaceBySlice(rewriter, op, inner.getInput(),
                          {0, SizeExpr::getDim(op.getIndices(), 0)});
  }
};

// gather(p, invert p) -> iota, gather(invert p, p) -> iota
struct FoldGatherOfInverse : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    if (!areInverses(op.getInput(), op.getIndices()) || isKnownInvalid(op))
      return failure();
    replaceWithCast(
        rewriter, op,
        IotaOp::create(
            rewriter, op.getLoc(), op.getType().getElementType(),
            materializeAll(rewriter, op.getLoc(), SizeExpr::getShape(op)), 0));
    return success();
  }
};

// invert_permutation(iota) -> iota
struct FoldInverseOfIota : OpRewritePattern<InvertPermutationOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(InvertPermutationOp op,
                                PatternRewriter &rewriter) const override {
    if (!isCounting(op.getInput()) || isKnownInvalid(op))
      return failure();
    replaceWithCast(rewriter, op, op.getInput());
    return success();
  }
};

} // namespace

void tx::populateGatherPatterns(RewritePatternSet &patterns) {
  patterns.add<ConvertGatherNdToGather, ConvertGatherElementsToGather,
               ConvertScatterElementsToRows, ConvertGatherToSlice,
               ConvertGatherToBroadcast, ComposeGathers, ComposeGatherOfSlice,
               CancelInverseGathers, FoldGatherOfInverse, FoldInverseOfIota>(
      patterns.getContext());
}
