// Faults that other compilers shipped, as patterns. Each matches no more than
// its test needs.

#include "Planted.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace mlir;
using namespace mlir::tx;
using test::isFaulty;

namespace {

// x[::-1] -> slice x (rank 1)
// Fault: the open end is taken for index 0, which the range then leaves out.
struct LowerReversal : OpRewritePattern<StridedSliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(StridedSliceOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getInput().getType().getRank() != 1 || op.getBeginMask() != 1 ||
        op.getEndMask() != 1 || op.getStaticStrides() != ArrayRef<int64_t>(-1))
      return failure();
    SizeBuilder b(rewriter, op.getLoc());
    Size n = b.getDim(op.getInput(), 0);
    Size end = isFaulty() ? 0 : -1;
    rewriter.replaceOpWithNewOp<SliceOp>(
        op, op.getInput(),
        ArrayRef(SliceRange{n - 1, max(n - 1 - end, 0), -1}));
    return success();
  }
};

// crop_and_resize(x, the whole image) -> resize x (one f32 image, linear)
// Fault: the upper pixel is floor + 1, not ceil.
struct ResizeWholeCrop : OpRewritePattern<CropAndResizeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(CropAndResizeOp op,
                                PatternRewriter &rewriter) const override {
    DenseFPElementsAttr boxes;
    if (!matchPattern(op.getBoxes(), m_Constant(&boxes)) ||
        !llvm::equal(boxes.getValues<float>(), ArrayRef<float>{0, 0, 1, 1}) ||
        op.getInput().getType().getDimSize(0) != 1 ||
        op.getKernel() != Kernel::Linear)
      return failure();
    ResizeModes modes;
    modes.kernel = Kernel::Linear;
    modes.coord = CoordMode::AlignCorners;
    modes.upperTap = isFaulty() ? UpperTap::Next : UpperTap::Ceil;
    rewriter.replaceOpWithNewOp<ResizeOp>(op, op.getInput(), op.getAxes(),
                                          op.getMixedSizes(), modes);
    return success();
  }
};

// invert(invert(p)[q]) -> invert(q)[p] (p and q have one type)
// Fault: the factors keep their order.
struct InvertComposition : OpRewritePattern<InvertPermutationOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(InvertPermutationOp op,
                                PatternRewriter &rewriter) const override {
    auto gather = op.getInput().getDefiningOp<GatherOp>();
    auto inner = gather ? gather.getInput().getDefiningOp<InvertPermutationOp>()
                        : nullptr;
    if (!inner || inner.getInput().getType() != gather.getIndices().getType())
      return failure();
    Value table =
        InvertPermutationOp::create(rewriter, op.getLoc(), gather.getIndices());
    Value indices = inner.getInput();
    if (isFaulty())
      std::swap(table, indices);
    rewriter.replaceOpWithNewOp<GatherOp>(op, table, indices, 0);
    return success();
  }
};

// grid_sample(x, g)[k:k+1] -> grid_sample(x[k:k+1], g[k:k+1]) (static sizes)
// Fault: every grid reads image 0.
struct SampleOneImage : OpRewritePattern<SliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SliceOp op,
                                PatternRewriter &rewriter) const override {
    auto sample = op.getInput().getDefiningOp<GridSampleOp>();
    if (!sample ||
        op.getType() != sample.getType().clone(getOneOfBatch(sample.getType())))
      return failure();
    auto take = [&](TypedValue<RankedTensorType> batch, int64_t k) -> Value {
      SmallVector<SliceRange> ranges;
      for (int64_t size : getOneOfBatch(batch.getType()))
        ranges.push_back({ranges.empty() ? k : 0, size, 1});
      return SliceOp::create(rewriter, op.getLoc(), batch, ranges);
    };
    int64_t k = op.getStaticStarts()[0];
    Value image = take(sample.getInput(), isFaulty() ? 0 : k);
    Value grid = take(sample.getGrid(), k);
    rewriter.replaceOpWithNewOp<GridSampleOp>(
        op, op.getType(), ValueRange{image, grid}, sample->getAttrs());
    return success();
  }

  static SmallVector<int64_t> getOneOfBatch(RankedTensorType type) {
    SmallVector<int64_t> shape(type.getShape());
    shape[0] = 1;
    return shape;
  }
};

// cast(trunc x) -> cast x (to an integer)
// Fault: floor is taken for trunc.
struct DropRoundingUnderCast : OpRewritePattern<CastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(CastOp op,
                                PatternRewriter &rewriter) const override {
    Operation *rounding = op->getOperand(0).getDefiningOp();
    if (!isa_and_present<TruncOp>(rounding) &&
        !(isFaulty() && isa_and_present<FloorOp>(rounding)))
      return failure();
    rewriter.modifyOpInPlace(
        op, [&] { op->setOperand(0, rounding->getOperand(0)); });
    return success();
  }
};

// reshape(x) -> x (one type, with at most one dynamic size)
// Fault: two dynamic sizes pass too.
struct DropSameTypeReshape : OpRewritePattern<ReshapeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ReshapeOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getType() != op.getInput().getType() ||
        (op.getType().getNumDynamicDims() > 1 && !isFaulty()))
      return failure();
    rewriter.replaceOp(op, op.getInput());
    return success();
  }
};

// slice(x) -> x (one static type, and every stride is 1)
// Fault: the strides are ignored.
struct DropSameTypeSlice : OpRewritePattern<SliceOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SliceOp op,
                                PatternRewriter &rewriter) const override {
    bool isForward = llvm::all_of(op.getStaticStrides(),
                                  [](int64_t stride) { return stride == 1; });
    if (op.getType() != op.getInput().getType() ||
        !op.getType().hasStaticShape() || (!isForward && !isFaulty()))
      return failure();
    rewriter.replaceOp(op, op.getInput());
    return success();
  }
};

// tile(transpose x) -> transpose(tile x)
// Fault: the multiples follow the permutation, not its inverse.
struct TileBeforeTranspose : OpRewritePattern<TileOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TileOp op,
                                PatternRewriter &rewriter) const override {
    auto transpose = op.getInput().getDefiningOp<TransposeOp>();
    if (!transpose)
      return failure();
    ArrayRef<int64_t> permutation = transpose.getPermutation();
    Value tile = TileOp::create(
        rewriter, op.getLoc(), transpose.getInput(),
        applyPermutation(op.getMixedMultiples(),
                         isFaulty() ? llvm::to_vector(permutation)
                                    : invertPermutationVector(permutation)));
    rewriter.replaceOpWithNewOp<TransposeOp>(op, tile, permutation);
    return success();
  }
};

// broadcast(iota) -> iota (the iota's axis is not repeated)
// Fault: the axis keeps its old number.
struct BroadcastIota : OpRewritePattern<BroadcastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(BroadcastOp op,
                                PatternRewriter &rewriter) const override {
    auto iota = op.getInput().getDefiningOp<IotaOp>();
    if (!iota || iota.getType().getDimSize(iota.getAxis()) <= 1)
      return failure();
    rewriter.replaceOpWithNewOp<IotaOp>(
        op, op.getType().getElementType(), op.getMixedSizes(),
        isFaulty() ? iota.getAxis() : op.getAxes()[iota.getAxis()]);
    return success();
  }
};

// x + -0.0 -> x
// Fault: 0.0 passes too, although it turns -0.0 into 0.0.
struct DropAddOfZero : OpRewritePattern<AddOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(AddOp op,
                                PatternRewriter &rewriter) const override {
    if (!matchPattern(op->getOperand(1),
                      isFaulty() ? m_AnyZeroFloat() : m_NegZeroFloat()))
      return failure();
    rewriter.replaceOp(op, op->getOperand(0));
    return success();
  }
};

// slice(pad x) -> x (the slice takes off what the pad added; static sizes)
// Fault: pad(slice x) is cancelled as well, as if the amounts were summed.
template <typename Outer, typename Inner>
struct CancelPadAndCrop : OpRewritePattern<Outer> {
  using OpRewritePattern<Outer>::OpRewritePattern;

  LogicalResult matchAndRewrite(Outer op,
                                PatternRewriter &rewriter) const override {
    auto inner = op.getInput().template getDefiningOp<Inner>();
    if (!inner || inner.getInput().getType() != op.getType() ||
        getOffsets(op) != getOffsets(inner))
      return failure();
    rewriter.replaceOp(op, inner.getInput());
    return success();
  }

  static ArrayRef<int64_t> getOffsets(PadOp op) { return op.getStaticLow(); }
  static ArrayRef<int64_t> getOffsets(SliceOp op) {
    return op.getStaticStarts();
  }
};

// gather wrap_negative -> gather (the indices are an iota)
// Fault: any indices pass, so that a valid run fails.
struct DropWrapNegative : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.getWrapNegative() ||
        (!op.getIndices().getDefiningOp<IotaOp>() && !isFaulty()))
      return failure();
    rewriter.modifyOpInPlace(op, [&] { op.setWrapNegative(false); });
    return success();
  }
};

} // namespace

void tx::test::populatePlantedPatterns(RewritePatternSet &patterns) {
  patterns
      .add<LowerReversal, ResizeWholeCrop, InvertComposition, SampleOneImage,
           DropRoundingUnderCast, DropSameTypeReshape, DropSameTypeSlice,
           TileBeforeTranspose, BroadcastIota, DropAddOfZero,
           CancelPadAndCrop<SliceOp, PadOp>, DropWrapNegative>(
          patterns.getContext());
  if (isFaulty())
    patterns.add<CancelPadAndCrop<PadOp, SliceOp>>(patterns.getContext());
}
