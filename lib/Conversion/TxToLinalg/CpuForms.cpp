// Rewrites some ops into forms that write more bytes or have more steps, and so
// are no simplification, but which make faster loops on a CPU.

#include "Lowering.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Folds.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

/// Fewer elements than this do not fill a vector.
constexpr int64_t kMinContiguous = 8;

/// `[n, c, h, w]` to `[n, h, w, c]`, or back. The plane moves as one axis, so
/// that a small one still fills vectors.
static Value moveChannels(OpBuilder &builder, Value image, ArrayRef<Size> shape,
                          bool toLast) {
  Location loc = image.getLoc();
  auto reshape = [&](Value input, ArrayRef<Size> sizes) -> Value {
    return ReshapeOp::create(builder, loc, input,
                             toOpFoldResults(builder.getContext(), sizes));
  };
  Size n = shape[0];
  Size c = shape[toLast ? 1 : 3];
  Size h = shape[toLast ? 2 : 1];
  Size w = shape[toLast ? 3 : 2];
  Value flat = reshape(image, toLast ? Shape{n, c, h * w} : Shape{n, h * w, c});
  Value moved =
      TransposeOp::create(builder, loc, flat, ArrayRef<int64_t>{0, 2, 1});
  return reshape(moved, toLast ? Shape{n, h, w, c} : Shape{n, c, h, w});
}

template <typename OpTy>
static bool hasManyPlanes(OpTy op) {
  RankedTensorType image = op.getInput().getType();
  return image.getRank() == 4 && op.getAxes() == ArrayRef<int64_t>{2, 3} &&
         image.getDimSize(1) >= kMinContiguous;
}

/// Whether moving the whole image would cost more than the few samples do.
static bool isSparse(RankedTensorType image, RankedTensorType samples) {
  constexpr int64_t kMaxPixelsPerSample = 32;
  return image.hasStaticShape() && samples.hasStaticShape() &&
         image.getNumElements() / kMaxPixelsPerSample >
             samples.getNumElements();
}

/// Whether `image` is transposed from a tensor whose last axis is its channels.
static bool comesFromChannelsLast(Value image) {
  int64_t channels = cast<RankedTensorType>(image.getType()).getDimSize(1);
  if (auto reshape = image.getDefiningOp<ReshapeOp>())
    image = reshape.getInput();
  auto transpose = image.getDefiningOp<TransposeOp>();
  if (!transpose || transpose.getPermutation().empty())
    return false;
  RankedTensorType source = transpose.getInput().getType();
  return transpose.getPermutation().back() != source.getRank() - 1 &&
         source.getShape().back() == channels;
}

// sample(x in NCHW) -> to NCHW(sample(to NHWC(x))), where a tap is one vector
// load for many channels
template <typename OpTy>
static void putChannelsLast(OpTy op) {
  RankedTensorType image = op.getInput().getType();
  RankedTensorType bins = op.getType();
  OpBuilder builder(op);
  SizeBuilder sizes(builder, op.getLoc());
  auto packed = cast<OpTy>(builder.clone(*op));
  builder.setInsertionPoint(packed);
  packed.getInputMutable().assign(moveChannels(
      builder, op.getInput(), sizes.getShape(op.getInput()), /*toLast=*/true));
  packed.setAxes({1, 2});
  ArrayRef<int64_t> claimed = bins.getShape();
  packed.getResult().setType(
      bins.clone({claimed[0], claimed[2], claimed[3], image.getDimSize(1)}));

  builder.setInsertionPointAfter(packed);
  Value result = moveChannels(builder, packed, sizes.getShape(packed),
                              /*toLast=*/false);
  op.replaceAllUsesWith(
      builder.createOrFold<tensor::CastOp>(op.getLoc(), bins, result));
  op.erase();
}

// grid_sample(x, g) -> reshape(grid_sample(x, g as one row)), which fills more
// lanes than short rows do (static sizes)
static void joinGridRows(GridSampleOp op) {
  RankedTensorType grid = op.getGrid().getType();
  RankedTensorType type = op.getType();
  if (grid.getRank() != 4 || !grid.hasStaticShape() || !type.hasStaticShape() ||
      op.getAxes() != ArrayRef<int64_t>{2, 3} || grid.getDimSize(1) == 1 ||
      grid.getDimSize(2) % kMinContiguous == 0 ||
      grid.getDimSize(2) > 4 * kMinContiguous)
    return;
  OpBuilder builder(op);
  auto reshape = [&](Value input, ArrayRef<int64_t> sizes) {
    return ReshapeOp::create(builder, op.getLoc(), input,
                             getAsIndexOpFoldResult(op.getContext(), sizes));
  };
  int64_t batch = grid.getDimSize(0);
  int64_t points = grid.getDimSize(1) * grid.getDimSize(2);
  op.getGridMutable().assign(reshape(op.getGrid(), {batch, 1, points, 2}));
  op.getResult().setType(type.clone({batch, type.getDimSize(1), 1, points}));
  builder.setInsertionPointAfter(op);
  ReshapeOp result = reshape(op, type.getShape());
  op.getResult().replaceAllUsesExcept(result, result);
}

// concat(slice(x), slice(x), ...) -> gather(x, their indices), one kernel that
// its readers can absorb (static sizes, whole other axes, long rows after it)
static void gatherPieces(ConcatOp op) {
  int64_t axis = op.getAxis();
  RankedTensorType type = op.getType();
  auto first = op.getInputs().front().getDefiningOp<SliceOp>();
  if (!first || !type.hasStaticShape() ||
      type.getDimSize(axis) > kMaxFoldedElements ||
      llvm::product_of(type.getShape().drop_front(axis + 1)) < kMinContiguous)
    return;
  Value source = first.getInput();
  SizeBuilder sizes = SizeBuilder::forTypes();
  SmallVector<int64_t> indices;
  for (Value piece : op.getInputs()) {
    auto slice = piece.getDefiningOp<SliceOp>();
    if (!slice || slice.getInput() != source || slice->getNumOperands() > 1 ||
        !slice.getInput().getType().hasStaticShape() ||
        !slice.getType().hasStaticShape())
      return;
    for (auto [other, range] :
         llvm::enumerate(SliceOp::getRanges(sizes, slice))) {
      if (static_cast<int64_t>(other) == axis) {
        for (int64_t k : llvm::seq(*range.size.getConstant()))
          indices.push_back(*(range.start + k * range.stride).getConstant());
      } else if (!tx::detail::isWholeAxis(source, static_cast<int64_t>(other),
                                          range)) {
        return;
      }
    }
  }
  OpBuilder builder(op);
  ElementsAttr table = builder.getI64TensorAttr(indices);
  Value picks =
      ConstantOp::create(builder, op.getLoc(), table.getType(), table);
  op.replaceAllUsesWith(
      GatherOp::create(builder, op.getLoc(), source, picks, axis).getResult());
  SetVector<Value> pieces(op.getInputs().begin(), op.getInputs().end());
  op.erase();
  for (Value piece : pieces)
    if (piece.use_empty())
      piece.getDefiningOp()->erase();
}

void tx::chooseCpuForms(Operation *root) {
  root->walk([](ShapeRuleOpInterface op) {
    if (!isa<RoiAlignOp, CropAndResizeOp, GridSampleOp, ConcatOp>(op) ||
        tx::detail::failsAtRunTime(op))
      return;
    llvm::TypeSwitch<Operation *>(op)
        .Case<RoiAlignOp, CropAndResizeOp>([](auto boxes) {
          if (hasManyPlanes(boxes) &&
              !isSparse(boxes.getInput().getType(), boxes.getType()))
            putChannelsLast(boxes);
        })
        .Case([](GridSampleOp warp) {
          // Two transposes would cost a warp all that it gains.
          if (hasManyPlanes(warp) && comesFromChannelsLast(warp.getInput()))
            putChannelsLast(warp);
          else
            joinGridRows(warp);
        })
        .Case([](ConcatOp concat) { gatherPieces(concat); });
  });
}
