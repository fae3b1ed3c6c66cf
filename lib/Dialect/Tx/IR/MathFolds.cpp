// Folders and patterns of the elementwise ops.

#include "Detail.h"
#include "Folds.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldToConstant;
using tx::detail::foldToValue;
using tx::detail::getValidProducer;
using tx::detail::replaceIfValid;

/// The one value of a splat, or of a broadcast splat, or else null.
static Attribute getUniformElement(Value tensor) {
  if (auto broadcast = getValidProducer<BroadcastOp>(tensor))
    tensor = broadcast.getInput();
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)))
    return {};
  return splat.getSplatValue<Attribute>();
}

/// Whether `op(x, c)` is `x` for every `x`.
static bool isNeutral(Operation *op, const APInt &c) {
  if (isa<AddOp, SubOp, OrOp, XorOp, ShlOp, ShrOp>(op))
    return c.isZero();
  if (isa<MulOp, DivOp, FloorDivOp, PowOp>(op))
    return c.isOne();
  return isa<AndOp>(op) && c.isAllOnes();
}

static bool isNeutral(Operation *op, const APFloat &c) {
  // -0 + 0 is 0, so only -0 adds nothing.
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([&](AddOp) { return c.isNegZero(); })
      .Case([&](SubOp) { return c.isPosZero(); })
      .Case<MulOp, DivOp, PowOp>([&](auto) { return c.isExactlyValue(1); })
      .Case([&](MinOp) { return c.isPosInfinity(); })
      .Case([&](MaxOp) { return c.isNegInfinity(); })
      .Default(false);
}

/// Whether `op(x, c)` is `c` for every `x`. No float is: infinity times 0 is
/// NaN.
static bool isAbsorbing(Operation *op, const APInt &c) {
  return isa<MulOp, AndOp>(op) ? c.isZero() : isa<OrOp>(op) && c.isAllOnes();
}

// op(x, c) -> x (c is neutral), op(x, c) -> c (c absorbs)
static Value simplifyWithConstant(Operation *op, Value x, Value c) {
  Attribute element = getUniformElement(c);
  if (auto number = dyn_cast_if_present<FloatAttr>(element))
    return isNeutral(op, number.getValue()) ? x : Value();
  auto number = dyn_cast_if_present<IntegerAttr>(element);
  if (!number)
    return {};
  if (isNeutral(op, number.getValue()))
    return x;
  return isAbsorbing(op, number.getValue()) ? c : Value();
}

// min | max | and | or(x, x) -> x
static Value simplifyBinary(Operation *op, Value lhs, Value rhs) {
  if (lhs == rhs && isa<MinOp, MaxOp, AndOp, OrOp>(op))
    return lhs;
  if (Value simpler = simplifyWithConstant(op, lhs, rhs))
    return simpler;
  bool commutes = isa<AddOp, MulOp, MinOp, MaxOp, AndOp, OrOp, XorOp>(op);
  return commutes ? simplifyWithConstant(op, rhs, lhs) : Value();
}

static bool isRounding(Operation *op) {
  return isa_and_present<FloorOp, CeilOp, RoundOp, TruncOp>(op);
}

// neg(neg x) -> x, not(not x) -> x
// abs(abs x) -> abs x, sign(sign x) -> sign x
// abs(x) -> x (x is unsigned)
// rounding(x) -> x (x is a rounding, or a cast of integers)
static Value simplifyUnary(Operation *op, Value input) {
  Operation *inner = input.getDefiningOp();
  bool repeats = inner && inner->getName() == op->getName();
  if (repeats && isa<NegOp, NotOp>(op))
    return inner->getOperand(0);
  if (repeats && isa<AbsOp, SignOp>(op))
    return input;
  if (isa<AbsOp>(op) && getElementTypeOrSelf(input).isUnsignedInteger())
    return input;
  auto cast = dyn_cast_if_present<CastOp>(inner);
  bool isWhole = isRounding(inner) ||
                 (cast && getElementTypeOrSelf(cast.getInput()).isInteger());
  return isRounding(op) && isWhole ? input : Value();
}

/// Folds `op`, whose every element is `value`.
static OpFoldResult foldToInteger(Operation *op, ArrayRef<Attribute> operands,
                                  uint64_t value) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  Attribute element =
      DenseElementsAttr::get(RankedTensorType::get({}, type),
                             APInt(type.getIntOrFloatBitWidth(), value));
  return foldToConstant(op, operands, {.sources = element});
}

// sub | xor(x, x) -> 0 (integers)
OpFoldResult tx::detail::foldArithmetic(Operation *op,
                                        ArrayRef<Attribute> operands) {
  Value lhs = op->getOperands().front();
  Value rhs = op->getOperands().back();
  if (Value simpler = operands.size() == 1 ? simplifyUnary(op, lhs)
                                           : simplifyBinary(op, lhs, rhs))
    if (OpFoldResult folded = foldToValue(op, simpler))
      return folded;
  if (isa<SubOp, XorOp>(op) && lhs == rhs &&
      getElementTypeOrSelf(lhs).isInteger())
    return foldToInteger(op, operands, 0);
  return foldToConstant(op, operands);
}

// cast(x) -> x (same element type)
OpFoldResult CastOp::fold(FoldAdaptor adaptor) {
  if (OpFoldResult input = foldToValue(*this, getInput()))
    return input;
  return foldToConstant(*this, adaptor.getOperands());
}

// bitcast(x) -> x (same element type)
OpFoldResult BitcastOp::fold(FoldAdaptor adaptor) {
  if (OpFoldResult input = foldToValue(*this, getInput()))
    return input;
  return foldToConstant(*this, adaptor.getOperands());
}

// compare(x, x) -> true or false (for floats only `lt` and `gt`, since NaN
// differs from itself)
OpFoldResult CompareOp::fold(FoldAdaptor adaptor) {
  bool isStrict =
      llvm::is_contained({Predicate::Lt, Predicate::Gt}, getPredicate());
  if (getLhs() != getRhs() ||
      !(isStrict || getElementTypeOrSelf(getLhs()).isInteger()))
    return foldToConstant(*this, adaptor.getOperands());
  bool holds = llvm::is_contained({Predicate::Eq, Predicate::Le, Predicate::Ge},
                                  getPredicate());
  return foldToInteger(*this, adaptor.getOperands(), holds ? 1 : 0);
}

// select(c, x, x) -> x, select(true, x, y) -> x, select(false, x, y) -> y
OpFoldResult SelectOp::fold(FoldAdaptor adaptor) {
  auto condition =
      dyn_cast_if_present<BoolAttr>(getUniformElement(getCondition()));
  if (condition || getOnTrue() == getOnFalse()) {
    Value chosen =
        condition && condition.getValue() ? getOnTrue() : getOnFalse();
    if (OpFoldResult folded = foldToValue(*this, chosen))
      return folded;
  }
  return foldToConstant(*this, adaptor.getOperands());
}

static bool isSigned(IntegerType type) {
  return !type.isUnsigned() && type.getWidth() > 1;
}

/// The bits that an integer's magnitude takes.
static unsigned getPrecision(IntegerType type) {
  return type.getWidth() - (isSigned(type) ? 1 : 0);
}

/// Whether `to` holds every value of `from`.
static bool isLossless(Type from, Type to) {
  auto toFloat = dyn_cast<FloatType>(to);
  if (auto fromFloat = dyn_cast<FloatType>(from))
    return toFloat && APFloat::isRepresentableBy(fromFloat.getFloatSemantics(),
                                                 toFloat.getFloatSemantics());
  auto fromInteger = cast<IntegerType>(from);
  if (toFloat)
    return getPrecision(fromInteger) <= toFloat.getFPMantissaWidth();
  auto toInteger = cast<IntegerType>(to);
  return getPrecision(fromInteger) <= getPrecision(toInteger) &&
         (isSigned(toInteger) || !isSigned(fromInteger));
}

namespace {

// cast(cast x) -> cast x (the middle type holds every value of x, and so does
// the last if an integer goes through a float to an integer)
struct ComposeCasts : OpRewritePattern<CastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(CastOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<CastOp>(op.getInput());
    if (!inner)
      return failure();
    Type first = getElementTypeOrSelf(inner.getInput());
    Type middle = inner.getType().getElementType();
    Type last = op.getType().getElementType();
    if (!isLossless(first, middle))
      return rewriter.notifyMatchFailure(op, "the inner cast loses values");
    if (first.isInteger() && middle.isFloat() && last.isInteger() &&
        !isLossless(first, last))
      return rewriter.notifyMatchFailure(op, "saturates where one cast wraps");
    return replaceIfValid<CastOp>(rewriter, op, op.getType(), inner.getInput());
  }
};

// bitcast(bitcast x) -> bitcast x
struct ComposeBitcasts : OpRewritePattern<BitcastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(BitcastOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<BitcastOp>(op.getInput());
    if (!inner)
      return failure();
    return replaceIfValid<BitcastOp>(rewriter, op, op.getType(),
                                     inner.getInput());
  }
};

// abs(neg x) -> abs x (x is not unsigned)
struct DropNegUnderAbs : OpRewritePattern<AbsOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(AbsOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<NegOp>(op.getInput());
    if (!inner || op.getType().getElementType().isUnsignedInteger())
      return failure();
    return replaceIfValid<AbsOp>(rewriter, op, op.getType(), inner.getInput());
  }
};

} // namespace

void tx::detail::populateMathPatterns(RewritePatternSet &patterns) {
  patterns.add<ComposeBitcasts, ComposeCasts, DropNegUnderAbs>(
      patterns.getContext());
}
