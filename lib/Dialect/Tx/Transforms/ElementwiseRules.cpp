// Rules that move an elementwise op to where it has less to do.

#include "Dialect/Tx/IR/Folds.h"
#include "Savings.h"

#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

/// The elementwise op of one operand that defines `tensor`, or null.
static Operation *getUnaryProducer(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !op->hasTrait<SameSizeElementwise>() || op->getNumOperands() != 1)
    return nullptr;
  return getValidProducer<ShapeRuleOpInterface>(tensor);
}

/// The type of `shaped`, with the elements of `elements`.
static ShapedType combineTypes(Value shaped, Value elements) {
  return cast<ShapedType>(shaped.getType())
      .clone(getElementTypeOrSelf(elements));
}

/// Replaces `mover` by `unary` of the same op on `operands`.
static void swapWithUnary(PatternRewriter &rewriter, Operation *mover,
                          ValueRange operands, Operation *unary) {
  Value result = mover->getResult(0);
  Value moved = cloneWith(rewriter, mover, operands,
                          combineTypes(result, operands.front()));
  rewriter.replaceOp(mover,
                     cloneWith(rewriter, unary, moved, result.getType()));
}

namespace {

// f(broadcast a, broadcast b) -> broadcast(f(a, b)) (f is elementwise; a and b
// have the same sizes and axes, or one of them is a splat or has rank 0)
struct SinkBroadcasts : OpTraitRewritePattern<SameSizeElementwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  /// Plans the tensor that `model` would broadcast to `operand`.
  static Recipe planSource(Value operand, BroadcastOp model, Savings &savings) {
    TypedValue<RankedTensorType> small = model.getInput();
    ShapedType type = combineTypes(small, operand);
    SplatElementsAttr splat;
    if (matchPattern(operand, m_Constant(&splat)) && type.hasStaticShape())
      return [=](OpBuilder &builder, Location loc) mutable -> Value {
        return ConstantOp::create(builder, loc, splat.resizeSplat(type));
      };
    auto broadcast = getValidProducer<BroadcastOp>(operand);
    if (!broadcast)
      return nullptr;
    Value input = broadcast.getInput();
    SmallVector<SizeExpr> shape = SizeExpr::getShape(small);
    if (broadcast.getAxes() == model.getAxes() &&
        SizeExpr::getShape(input) == shape) {
      savings.release(operand);
      savings.keep(input);
      return [=](OpBuilder &, Location) { return input; };
    }
    if (!getDataAxes(broadcast).empty())
      return nullptr;
    return planBroadcast(broadcast, shape, {}, savings);
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    BroadcastOp model;
    for (Value operand : op->getOperands())
      if (auto broadcast = getValidProducer<BroadcastOp>(operand))
        if (!model || getDataAxes(model).empty())
          model = broadcast;
    if (!model || isKnownInvalid(cast<ShapeRuleOpInterface>(op)))
      return failure();
    Value result = op->getResult(0);
    if (isa<DivOp, FloorDivOp, RemOp, ModOp>(op) &&
        getElementTypeOrSelf(result).isInteger() &&
        !(multiplyAll(SizeExpr::getShape(result)) - 1).isNonNegative())
      return rewriter.notifyMatchFailure(op, "may not reach a zero divisor");

    Savings savings;
    savings.rebuild(op);
    savings.create(SizeExpr::getShape(model.getInput()), result);
    SmallVector<Recipe, 3> sources;
    for (Value operand : op->getOperands())
      if (!sources.emplace_back(planSource(operand, model, savings)))
        return failure();
    if (!savings.pays())
      return rewriter.notifyMatchFailure(op, "is not proved to save work");

    SmallVector<Value> operands =
        llvm::map_to_vector(sources, [&](const Recipe &source) {
          return source(rewriter, op->getLoc());
        });
    Value small = cloneWith(rewriter, op, operands,
                            combineTypes(model.getInput(), result));
    replaceWithCast(
        rewriter, op,
        cloneWith(rewriter, model, small, combineTypes(model, result)));
    return success();
  }
};

// gather(f x, i) -> f(gather(x, i)) (f is unary, and then writes less)
struct HoistGatherOfUnary : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    Operation *unary = getUnaryProducer(op.getInput());
    if (!unary || isKnownInvalid(op))
      return failure();
    Value source = unary->getOperand(0);
    Savings savings;
    savings.rebuild(op);
    savings.release(op.getInput());
    savings.keep(op.getIndices());
    savings.create(SizeExpr::getShape(op), source);
    if (source.getType() != combineTypes(op.getInput(), source) ||
        !savings.pays())
      return rewriter.notifyMatchFailure(op, "is not proved to save work");
    swapWithUnary(rewriter, op, source, unary);
    return success();
  }
};

// concat(f a, f b) -> f(concat(a, b)) (f is unary and has no other users, and
// its operands are no wider than its results)
struct HoistConcatOfUnary : OpRewritePattern<ConcatOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConcatOp op,
                                PatternRewriter &rewriter) const override {
    Operation *first = getUnaryProducer(op.getInputs().front());
    if (!first || isKnownInvalid(op))
      return failure();
    Savings savings;
    savings.rebuild(op);
    SmallVector<Value> sources;
    for (Value input : op.getInputs()) {
      Operation *unary = getUnaryProducer(input);
      if (!unary || unary->getName() != first->getName() ||
          unary->getOperand(0).getType() !=
              combineTypes(input, first->getOperand(0)))
        return failure();
      sources.push_back(unary->getOperand(0));
      savings.release(input);
      savings.keep(sources.back());
    }
    savings.create(SizeExpr::getShape(op), sources.front());
    if (!savings.pays())
      return rewriter.notifyMatchFailure(op, "is not proved to save work");
    swapWithUnary(rewriter, op, sources, first);
    return success();
  }
};

} // namespace

void tx::populateElementwisePatterns(RewritePatternSet &patterns) {
  patterns.add<SinkBroadcasts, HoistGatherOfUnary, HoistConcatOfUnary>(
      patterns.getContext());
}
