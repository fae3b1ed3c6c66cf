#include "ViewStep.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

using MaybeStep = std::optional<ViewStep>;

bool tx::isView(Operation *op) {
  return isa_and_nonnull<ReshapeOp, TransposeOp, SliceOp, BroadcastOp, TileOp>(
      op);
}

static SizeExprs getExprs(ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector(
      sizes, [](OpFoldResult size) { return SizeExpr::get(size); });
}

static MaybeStep getStep(ReshapeOp op, ArrayRef<SizeExpr> input) {
  SizeExprs shape = getExprs(op.getMixedSizes());
  if (multiplyAll(shape) != multiplyAll(input))
    return std::nullopt;
  return ViewStep{ViewStep::Reshape, shape};
}

static MaybeStep getStep(TransposeOp op, ArrayRef<SizeExpr> input) {
  return ViewStep{ViewStep::Transpose,
                  applyPermutation(input, op.getPermutation()),
                  llvm::to_vector(op.getPermutation())};
}

static bool isValidRange(const SizeExpr &start, const SizeExpr &size,
                         int64_t stride, const SizeExpr &n) {
  if (!start.getConstant() || !size.getConstant() || !n.getConstant())
    return size == n &&
           ((stride == 1 && start == 0) || (stride == -1 && start == n - 1));
  SizeBuilder b = SizeBuilder::forTypes();
  requireInBounds(b, {*start.getConstant(), *size.getConstant(), stride},
                  *n.getConstant(), 0);
  return !b.getViolation();
}

static MaybeStep getStep(SliceOp op, ArrayRef<SizeExpr> input) {
  ViewStep step{ViewStep::Slice, getExprs(op.getMixedSizes()),
                llvm::to_vector(op.getStaticStrides()),
                getExprs(op.getMixedStarts())};
  if (!op.getStrides().empty())
    return std::nullopt;
  for (auto [start, size, stride, n] :
       llvm::zip_equal(step.amounts, step.shape, step.numbers, input)) {
    if (!isValidRange(start, size, stride, n))
      return std::nullopt;
    // Only a second element bounds the stride.
    if (size == 1)
      stride = 1;
  }
  return step;
}

static MaybeStep getStep(BroadcastOp op, ArrayRef<SizeExpr> input) {
  SizeExprs shape = getExprs(op.getMixedSizes());
  for (auto [n, axis] : llvm::zip_equal(input, op.getAxes()))
    if (n != 1 && n != shape[axis])
      return std::nullopt;
  return ViewStep{ViewStep::Broadcast, shape, llvm::to_vector(op.getAxes())};
}

static MaybeStep getStep(TileOp op, ArrayRef<SizeExpr> input) {
  ViewStep step{ViewStep::Tile, {}, {}, getExprs(op.getMixedMultiples())};
  for (auto [n, multiple] : llvm::zip_equal(input, step.amounts)) {
    if (!multiple.hasNoNegativeTerm())
      return std::nullopt;
    step.shape.push_back(n * multiple);
  }
  return step;
}

MaybeStep ViewStep::get(Operation *op, ArrayRef<SizeExpr> input) {
  MaybeStep step =
      llvm::TypeSwitch<Operation *, MaybeStep>(op)
          .Case<ReshapeOp, TransposeOp, SliceOp, BroadcastOp, TileOp>(
              [&](auto view) { return getStep(view, input); })
          .Default([](Operation *) { return std::nullopt; });
  if (!step)
    return std::nullopt;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  for (auto [size, declared] : llvm::zip_equal(step->shape, type.getShape())) {
    bool isSize = size.hasNoNegativeTerm() || llvm::is_contained(input, size);
    if (!isSize || size == 0 ||
        (ShapedType::isStatic(declared) && size != declared))
      return std::nullopt;
  }
  // The verifier bounds a static result. Others may hide a constant too large.
  if (!type.hasStaticShape() && isKnownInvalid(cast<ShapeRuleOpInterface>(op)))
    return std::nullopt;
  return step;
}

Value ViewStep::create(OpBuilder &builder, Location loc, Value input) const {
  auto materialize = [&](ArrayRef<SizeExpr> sizes) {
    return tx::detail::materializeAll(builder, loc, sizes);
  };
  switch (kind) {
  case Reshape:
    return ReshapeOp::create(builder, loc, input, materialize(shape));
  case Transpose:
    return TransposeOp::create(builder, loc, input, numbers);
  case Slice: {
    SmallVector<OpFoldResult> starts = materialize(amounts);
    return SliceOp::create(
        builder, loc, input, starts, materialize(shape),
        getAsIndexOpFoldResult(builder.getContext(), numbers));
  }
  case Broadcast:
    return BroadcastOp::create(builder, loc, input, materialize(shape),
                               numbers);
  case Tile:
    return TileOp::create(builder, loc, input, materialize(amounts));
  }
  llvm_unreachable("unknown view");
}
