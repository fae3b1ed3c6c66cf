// Patterns that make an op of any family more static.

#include "Detail.h"
#include "Folds.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::tx;

SmallVector<int64_t> tx::detail::inlineConstants(ArrayRef<int64_t> statics,
                                                 MutableOperandRange values) {
  SmallVector<int64_t> entries(statics);
  unsigned next = 0;
  for (int64_t &entry :
       llvm::make_filter_range(entries, ShapedType::isDynamic)) {
    if (auto constant = getConstantIntValue(values[next].get())) {
      entry = toStaticEntry(*constant);
      values.erase(next);
    } else {
      ++next;
    }
  }
  return entries;
}

namespace {

// op [%c] -> op [4] (%c is a constant, and the op is not known to fail)
template <typename OpTy>
struct InlineConstantEntries : OpRewritePattern<OpTy> {
  using OpRewritePattern<OpTy>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    if (llvm::none_of(op->getOperands(), [](Value operand) {
          return operand.getType().isIndex() && getConstantIntValue(operand);
        }))
      return failure();
    if (isKnownInvalid(op))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    rewriter.modifyOpInPlace(op, [&] { op.inlineConstantEntries(); });
    return success();
  }
};

// op(tensor.cast x) -> op(x) (the cast only forgets sizes, and the op is not
// known to fail)
struct AbsorbTensorCasts : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!tensor::hasFoldableTensorCastOperand(op))
      return failure();
    if (isKnownInvalid(op))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    rewriter.modifyOpInPlace(op, [&] { (void)tensor::foldTensorCast(op); });
    return success();
  }
};

// op : tensor<?> -> tensor.cast(op : tensor<4>) (the shape rule knows the size)
struct RefineResultType : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    if (type.hasStaticShape())
      return failure();
    SizeBuilder b = SizeBuilder::forAnalysis();
    FailureOr<Shape> shape = checkShape(op, b, op->getOperands());
    if (failed(shape))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    RankedTensorType refinedType = type.clone(getStaticShape(*shape));
    if (refinedType == type)
      return failure();

    Operation *refined = op->clone();
    refined->getResult(0).setType(refinedType);
    rewriter.insert(refined);
    rewriter.replaceOpWithNewOp<tensor::CastOp>(op, type,
                                                refined->getResult(0));
    return success();
  }
};

// tensor.dim(op, k) -> size k of the op's shape rule (the op is not known to
// fail)
struct ResolveDim : OpRewritePattern<tensor::DimOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(tensor::DimOp op,
                                PatternRewriter &rewriter) const override {
    auto producer = op.getSource().getDefiningOp<ShapeRuleOpInterface>();
    std::optional<int64_t> axis = op.getConstantIndex();
    if (!producer || !axis || *axis < 0 || *axis >= getRank(op.getSource()))
      return failure();
    if (isKnownInvalid(producer))
      return rewriter.notifyMatchFailure(op, "source is known to fail");
    SizeBuilder b(rewriter, op.getLoc());
    Shape shape = *producer.computeShape(b, producer->getOperands());
    rewriter.replaceOp(op, b.materialize(shape[*axis]));
    return success();
  }
};

// scf.for(tensor.cast x) -> scf.while(tensor.cast x) (the cast only forgets
// sizes, and the body may change them)
// Upstream would give the carried tensor the type of x, whatever the body does.
// This goes first, since the patterns above make such casts.
struct KeepCarriedSizesOpen : OpRewritePattern<scf::ForOp> {
  explicit KeepCarriedSizesOpen(MLIRContext *context)
      : OpRewritePattern(context, /*benefit=*/2) {}

  static bool mayChangeSizes(BlockArgument carried, Value initial, Value next) {
    auto castOp = initial.getDefiningOp<tensor::CastOp>();
    if (!castOp || !tensor::preservesStaticInformation(
                       castOp.getType(), castOp.getSource().getType()))
      return false;
    while (next != carried && next.getType() != castOp.getSource().getType()) {
      Operation *op = next.getDefiningOp();
      if (auto update = dyn_cast_or_null<DestinationStyleOpInterface>(op))
        next = update.getTiedOpOperand(cast<OpResult>(next))->get();
      else if (op && (isa<tensor::CastOp, InsertSliceOp>(op) ||
                      op->hasTrait<SameSizeElementwise>()))
        next = op->getOperand(0);
      else
        return true;
    }
    return false;
  }

  LogicalResult matchAndRewrite(scf::ForOp op,
                                PatternRewriter &rewriter) const override {
    if (llvm::none_of(
            llvm::zip_equal(op.getRegionIterArgs(), op.getInitArgs(),
                            op.getYieldedValues()),
            [](auto values) { return std::apply(mayChangeSizes, values); }))
      return failure();
    SmallVector<Value> inits{op.getLowerBound()};
    llvm::append_range(inits, op.getInitArgs());
    auto test = [&](OpBuilder &b, Location loc, ValueRange arguments) {
      Value more =
          arith::CmpIOp::create(b, loc,
                                op.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                    : arith::CmpIPredicate::slt,
                                arguments.front(), op.getUpperBound());
      scf::ConditionOp::create(b, loc, more, arguments);
    };
    auto loop = scf::WhileOp::create(rewriter, op.getLoc(),
                                     ValueRange(inits).getTypes(), inits, test,
                                     nullptr);
    rewriter.mergeBlocks(op.getBody(), loop.getAfterBody(),
                         loop.getAfterArguments());
    scf::YieldOp yield = loop.getYieldOp();
    rewriter.setInsertionPoint(yield);
    Value next = arith::AddIOp::create(
        rewriter, op.getLoc(), loop.getAfterArguments().front(), op.getStep());
    rewriter.modifyOpInPlace(yield, [&] { yield->insertOperands(0, next); });
    rewriter.replaceOp(op, loop.getResults().drop_front());
    return success();
  }
};

} // namespace

template <typename... Ops>
static void addListPatterns(RewritePatternSet &patterns) {
  auto add = [&]<typename OpTy>() {
    // `tx.strided_slice` has its own rule, which reads constant operands.
    if constexpr (requires(OpTy op) { op.inlineConstantEntries(); } &&
                  !std::is_same_v<OpTy, StridedSliceOp>)
      patterns.add<InlineConstantEntries<OpTy>>(patterns.getContext());
  };
  (add.template operator()<Ops>(), ...);
}

void tx::detail::populateRefinementPatterns(RewritePatternSet &patterns) {
  patterns.add<AbsorbTensorCasts, KeepCarriedSizesOpen, RefineResultType,
               ResolveDim>(patterns.getContext());
  addListPatterns<
#define GET_OP_LIST
#include "tensor-opt/Dialect/Tx/IR/Ops.cpp.inc"
      >(patterns);
}
