// Rewrites the arithmetic that Vulkan lacks or leaves undefined, and that which
// upstream converts wrongly.

#include "Lowering.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;

/// Replaces a scalar op by the bits that `Expand` makes of its operands' bits.
template <typename OpTy, Word (*Expand)(ArrayRef<Word>)>
static LogicalResult expandOnBits(OpTy op, PatternRewriter &rewriter) {
  if (isa<VectorType>(op.getType()))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<Word> operands;
  for (Value operand : op->getOperands())
    operands.emplace_back(b, operand);
  rewriter.replaceOp(op, Expand(operands).as(op.getType()));
  return success();
}

// Signs are bits, which no device flushes or loses on a zero.
static Word flipSign(ArrayRef<Word> x) {
  return x[0] ^ llvm::minIntN(x[0].getWidth());
}
static Word clearSign(ArrayRef<Word> x) {
  return x[0] & llvm::maxIntN(x[0].getWidth());
}
static Word takeSign(ArrayRef<Word> x) {
  Word sign = x[1] & llvm::minIntN(x[1].getWidth());
  return clearSign(x) | sign;
}

/// `OpSRem` is undefined on negatives, and upstream's substitute gives the
/// least integer's remainder the wrong sign.
static Word takeSignedRemainder(ArrayRef<Word> x) {
  return x[0] - x[0].create<arith::DivSIOp>(x[0], x[1]) * x[1];
}

static Word countTrailingZeros(ArrayRef<Word> x) {
  Word below = x[0] - 1;
  return below.create<math::CtPopOp>(~x[0] & below);
}

/// Vulkan counts the bits of 32-bit words only.
template <typename OpTy>
static LogicalResult countInWords(OpTy op, PatternRewriter &rewriter) {
  if (isa<VectorType>(op.getType()) || op.getType().isInteger(32))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Word operand(b, op.getOperand());
  int64_t width = operand.getWidth();
  constexpr bool kCountsOnes = std::is_same_v<OpTy, math::CtPopOp>;
  Word count = operand.create<OpTy>(operand.resize(32));
  if (width > 32) {
    Word high = operand.create<OpTy>((operand >> 32).resize(32));
    count = high + (kCountsOnes ? count : high.is(32).choose(count, 0));
  } else if (!kCountsOnes) {
    count = count - (32 - width);
  }
  rewriter.replaceOp(op, count.as(op.getType()));
  return success();
}

static LogicalResult countOnes(math::CtPopOp op, PatternRewriter &rewriter) {
  if (!op.getType().isInteger(32))
    return failure();
  rewriter.replaceOpWithNewOp<spirv::BitCountOp>(op, op.getOperand());
  return success();
}

/// The high half of the unsigned product.
static Word multiplyHigh(Word lhs, Word rhs) {
  int64_t width = lhs.getWidth();
  if (width <= 32) {
    Word wide = lhs.resize(64);
    return (wide * rhs.resize(64) >> width).resize(width);
  }
  constexpr int64_t kLow = UINT32_MAX;
  Word lhsLow = lhs & kLow, lhsHigh = lhs >> 32;
  Word rhsLow = rhs & kLow, rhsHigh = rhs >> 32;
  Word first = lhsLow * rhsLow >> 32;
  Word second = lhsHigh * rhsLow + first;
  Word third = second & kLow;
  third = lhsLow * rhsHigh + third;
  Word carries = second >> 32;
  carries = carries + (third >> 32);
  return lhsHigh * rhsHigh + carries;
}

/// Drivers agree on extended products of 32 bits only.
template <typename OpTy>
static LogicalResult expandExtendedProduct(OpTy op, PatternRewriter &rewriter) {
  Type type = op.getLow().getType();
  if (isa<VectorType>(type) || type.isInteger(32))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Word lhs(b, op.getLhs()), rhs(b, op.getRhs());
  Word high = multiplyHigh(lhs, rhs);
  if (std::is_same_v<OpTy, arith::MulSIExtendedOp>) {
    high = high - lhs.isNegative().choose(rhs, 0);
    high = high - rhs.isNegative().choose(lhs, 0);
  }
  rewriter.replaceOp(op, {(lhs * rhs).as(type), high.as(type)});
  return success();
}

/// Mesa 22 miscompiles the comparison of a constant with the sign extension of
/// 32 bits. It does not recognize one that is put together from its halves.
template <typename OpTy>
static LogicalResult extendSignByHalves(OpTy op, PatternRewriter &rewriter) {
  if (!op.getIn().getType().isInteger(32))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Word low(b, op.getIn());
  Word high = low.create<arith::ShRSIOp>(low, low.constant(31));
  Value halves = spirv::CompositeConstructOp::create(
      b, VectorType::get(2, b.getI32Type()), ValueRange{low, high});
  Word whole(b, spirv::BitcastOp::create(b, b.getI64Type(), halves));
  rewriter.replaceOp(op, whole.as(op.getType()));
  return success();
}

/// GLSL's `FMax` and `FMin` may return either operand for a NaN or two zeros.
template <typename OpTy, bool IsMax, bool PrefersNaN>
static LogicalResult expandExtremum(OpTy op, PatternRewriter &rewriter) {
  if (!isa<Float32Type, Float64Type>(op.getType()))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Word lhs(b, op.getLhs()), rhs(b, op.getRhs());
  // As signed integers, floats are in order unless both are negative.
  Word isLess = lhs.create<arith::CmpIOp>(arith::CmpIPredicate::slt, lhs, rhs);
  isLess = isLess ^ (lhs & rhs).isNegative();
  Word result = IsMax ? isLess.choose(rhs, lhs) : isLess.choose(lhs, rhs);
  auto isNaN = [&](Value x) {
    return lhs.create<arith::CmpFOp>(arith::CmpFPredicate::UNE, x, x);
  };
  result = isNaN(op.getLhs()).choose(PrefersNaN ? lhs : rhs, result);
  result = isNaN(op.getRhs()).choose(PrefersNaN ? rhs : lhs, result);
  rewriter.replaceOp(op, result.as(op.getType()));
  return success();
}

static LogicalResult expandTruncation(math::TruncOp op,
                                      PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value magnitude =
      math::FloorOp::create(b, math::AbsFOp::create(b, op.getOperand()));
  rewriter.replaceOpWithNewOp<math::CopySignOp>(op, magnitude, op.getOperand());
  return success();
}

namespace {
/// SPIR-V's booleans are no numbers, so arithmetic on `i1` takes 32 bits. Sign
/// extension keeps the unsigned order too.
struct WidenBooleanArithmetic : RewritePattern {
  explicit WidenBooleanArithmetic(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp,
             arith::DivUIOp, arith::RemUIOp, arith::ShLIOp, arith::ShRSIOp,
             arith::ShRUIOp, arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp,
             arith::MaxUIOp, arith::CmpIOp, arith::SIToFPOp, arith::FPToSIOp,
             arith::FPToUIOp, arith::IndexCastOp, arith::IndexCastUIOp,
             math::AbsIOp>(op))
      return failure();
    Type result = op->getResult(0).getType();
    bool widensOperands = op->getOperand(0).getType().isInteger(1);
    bool widensResult = result.isInteger(1) && !isa<arith::CmpIOp>(op);
    auto comparison = dyn_cast<arith::CmpIOp>(op);
    // A widened test for equality would fold back.
    if (comparison && (comparison.getPredicate() == arith::CmpIPredicate::eq ||
                       comparison.getPredicate() == arith::CmpIPredicate::ne))
      return failure();
    if (!widensOperands && !widensResult)
      return failure();

    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    Operation *wide = op->clone();
    if (widensOperands) {
      for (OpOperand &operand : wide->getOpOperands()) {
        Word bit(b, operand.get());
        operand.set(isa<arith::IndexCastUIOp>(op) ? bit.resize(32)
                                                  : bit.resizeSigned(32));
      }
    }
    Value value = wide->getResult(0);
    if (widensResult)
      value.setType(b.getI32Type());
    b.insert(wide);
    rewriter.replaceOp(op, widensResult ? Word(b, value).as(result) : value);
    return success();
  }
};
} // namespace

void tx::populateSpirvArithPatterns(RewritePatternSet &patterns) {
  // Leaves no float where one is only moved.
  arith::BitcastOp::getCanonicalizationPatterns(patterns,
                                                patterns.getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  patterns.add<WidenBooleanArithmetic>(patterns.getContext());
  patterns.add(expandOnBits<arith::NegFOp, flipSign>)
      .add(expandOnBits<math::AbsFOp, clearSign>)
      .add(expandOnBits<math::CopySignOp, takeSign>)
      .add(expandOnBits<arith::RemSIOp, takeSignedRemainder>)
      .add(expandOnBits<math::CountTrailingZerosOp, countTrailingZeros>)
      .add(countInWords<math::CountLeadingZerosOp>)
      .add(countInWords<math::CtPopOp>)
      .add(countOnes)
      .add(extendSignByHalves<arith::ExtSIOp>)
      .add(extendSignByHalves<arith::IndexCastOp>)
      .add(expandExtendedProduct<arith::MulSIExtendedOp>)
      .add(expandExtendedProduct<arith::MulUIExtendedOp>)
      .add(expandExtremum<arith::MaximumFOp, true, true>)
      .add(expandExtremum<arith::MinimumFOp, false, true>)
      .add(expandExtremum<arith::MaxNumFOp, true, false>)
      .add(expandExtremum<arith::MinNumFOp, false, false>)
      .add(expandTruncation);
}
