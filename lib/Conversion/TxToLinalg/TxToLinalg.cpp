// The pass, and what it does to the ops around the tx ops.

#include "Conversion/TxToLinalg/Selection/SearchLimits.h"
#include "Lowering.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CONVERTTXTOLINALGPASS
#include "tensor-opt/Conversion/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

void tx::populateSignlessTypeConversions(TypeConverter &converter) {
  converter.addConversion([](Type type) { return getSignless(type); });
  converter.addConversion([](TensorType type) -> Type {
    return type.cloneWith(std::nullopt, getSignless(type.getElementType()));
  });
}

void tx::populateTxToLinalgPatterns(
    const TypeConverter &converter, RewritePatternSet &patterns,
    const ConvertTxToLinalgPassOptions &options) {
  LoweringPatterns lowerings(converter, patterns, options);
  addShapeLowerings(lowerings);
  addConcatAndPadLowerings(lowerings);
  addGatherLowerings(lowerings);
  addScatterLowerings(lowerings);
  addInvertPermutationLowering(lowerings);
  addMathLowerings(lowerings);
  addReductionLowerings(lowerings);
  addMatmulLowering(lowerings);
  addConvLowering(lowerings);
  addPoolLowering(lowerings);
  addSortLowerings(lowerings);
  addSearchLowerings(lowerings);
  addResizeLowering(lowerings);
  addWarpLowerings(lowerings);
  addBoxLowerings(lowerings);
}

/// Ops that only move elements or read sizes, whatever their sign.
static bool ignoresSign(Operation *op) {
  return isa<arith::SelectOp>(op) ||
         (isa_and_nonnull<tensor::TensorDialect>(op->getDialect()) &&
          op->getNumRegions() == 0 && !isa<tensor::YieldOp>(op));
}

namespace {
struct RetypeTensorOp : ConversionPattern {
  RetypeTensorOp(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/1,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!ignoresSign(op))
      return failure();
    FailureOr<Operation *> retyped =
        convertOpResultTypes(op, operands, *getTypeConverter(), rewriter);
    if (failed(retyped))
      return failure();
    rewriter.replaceOp(op, *retyped);
    return success();
  }
};
} // namespace

static void recordOriginalTypes(func::FuncOp function,
                                const TypeConverter &converter) {
  constexpr StringLiteral kName = "tx.type";
  for (auto [k, type] : llvm::enumerate(function.getArgumentTypes()))
    if (!converter.isLegal(type))
      function.setArgAttr(k, kName, TypeAttr::get(type));
  for (auto [k, type] : llvm::enumerate(function.getResultTypes()))
    if (!converter.isLegal(type))
      function.setResultAttr(k, kName, TypeAttr::get(type));
}

/// Upstream leaves a false claim undefined, and kernels would trust it.
static void checkClaimedSizes(tensor::CastOp op,
                              const ConvertTxToLinalgPassOptions &options) {
  auto from = dyn_cast<RankedTensorType>(op.getSource().getType());
  auto to = dyn_cast<RankedTensorType>(op.getType());
  if (!from || !to)
    return;
  OpBuilder builder(op);
  Lowering l(op, builder, options);
  for (auto [axis, size] : llvm::enumerate(to.getShape()))
    if (from.isDynamicDim(axis) && ShapedType::isStatic(size))
      l.sizes.requireEqual(
          l.sizes.getDim(op.getSource(), static_cast<int64_t>(axis)), size,
          "axis " + Twine(axis) + " has size {}, but the cast claims {}");
}

/// Canonicalization makes a select of a branch that only chooses a tensor. As
/// an elementwise op, it would be taken to have operands of one size.
static void restoreBranch(arith::SelectOp op) {
  if (!isa<TensorType>(op.getType()) ||
      !op.getCondition().getType().isInteger())
    return;
  auto yield = [](Value value) {
    return [=](OpBuilder &builder, Location loc) {
      scf::YieldOp::create(builder, loc, value);
    };
  };
  OpBuilder builder(op);
  op->replaceAllUsesWith(
      scf::IfOp::create(builder, op.getLoc(), op.getCondition(),
                        yield(op.getTrueValue()), yield(op.getFalseValue())));
  op.erase();
}

namespace {
struct ConvertTxToLinalgPass
    : tx::impl::ConvertTxToLinalgPassBase<ConvertTxToLinalgPass> {
  using Base::Base;

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    ConvertTxToLinalgPassOptions options{strategy, checks};
    TypeConverter converter;
    populateSignlessTypeConversions(converter);
    // Foreign ops keep their types, behind casts.
    auto materialize = [](OpBuilder &builder, Type type, ValueRange inputs,
                          Location loc) -> Value {
      return UnrealizedConversionCastOp::create(builder, loc, type, inputs)
          .getResult(0);
    };
    converter.addSourceMaterialization(materialize);
    converter.addTargetMaterialization(materialize);

    limitSearches(getOperation());
    if (strategy != Strategy::Portable)
      moveChannelsLast(getOperation());
    getOperation().walk([&](Operation *op) {
      if (auto function = dyn_cast<func::FuncOp>(op))
        recordOriginalTypes(function, converter);
      else if (auto castOp = dyn_cast<tensor::CastOp>(op))
        checkClaimedSizes(castOp, options);
      else if (auto select = dyn_cast<arith::SelectOp>(op))
        restoreBranch(select);
    });

    ConversionTarget target(*context);
    target.addIllegalDialect<TxDialect>();
    target.markUnknownOpDynamicallyLegal([&](Operation *op) {
      if (auto function = dyn_cast<func::FuncOp>(op))
        return converter.isSignatureLegal(function.getFunctionType());
      bool follows = isa<func::CallOp, func::ReturnOp>(op) || ignoresSign(op);
      return !follows || converter.isLegal(op);
    });

    RewritePatternSet patterns(context);
    populateTxToLinalgPatterns(converter, patterns, options);
    patterns.add<RetypeTensorOp>(converter, context);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   converter);
    populateCallOpTypeConversionPattern(patterns, converter);
    populateReturnOpTypeConversionPattern(patterns, converter);
    scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                         target);
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
