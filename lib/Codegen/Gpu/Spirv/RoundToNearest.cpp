// Correctly rounded division, square roots and fused multiply-adds, for devices
// that promise none of them. Significands are integers throughout, so denormals
// come out right even where the device would flush them.

#include "Lowering.h"
#include "Word.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Codegen/Gpu/Patterns.h"

#include <cmath>

namespace mlir::tx {
#define GEN_PASS_DEF_GPUROUNDTONEARESTPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
/// A float, taken apart. The significand always has its leading bit.
struct FloatParts {
  /// In its place.
  Word sign;
  /// A biased `i32`, which is below 1 for a denormal.
  Word exponent;
  Word significand;
  Word isZero, isInfinite, isNaN;
};

/// An integer of twice a float's width.
struct WordPair {
  Word high, low;
};

/// Computes in one float type.
class NearestBuilder {
public:
  NearestBuilder(ImplicitLocOpBuilder &b, FloatType type)
      : b(b), type(type), width(type.getWidth()),
        precision(type.getFPMantissaWidth()),
        bias(APFloat::semanticsMaxExponent(type.getFloatSemantics())),
        infinity((2 * bias + 1) << (precision - 1)),
        nan(infinity | (int64_t(1) << (precision - 2))) {}

  Value divide(Value lhs, Value rhs);
  Value takeRoot(Value operand);
  Value multiplyAdd(Value lhs, Value rhs, Value addend);

private:
  FloatParts unpack(Value value);
  Word pack(Word sign, Word exponent, Word significand);
  Word search(Word estimate, Word scaledTarget, int64_t steps,
              function_ref<Word(Word)> getImage,
              function_ref<Word(Word, int64_t)> getGrowth);
  Value refine(Value estimate, Value target, Value divisor);

  Value real(double value) {
    return arith::ConstantOp::create(b, b.getFloatAttr(type, value));
  }
  /// `integer * 2^power`, which must be exact.
  Value toFloat(Word integer, int64_t power) {
    Value value = b.createOrFold<arith::UIToFPOp>(type, integer);
    return b.createOrFold<arith::MulFOp>(
        value, real(std::ldexp(1.0, static_cast<int>(power))));
  }
  Word toInteger(Value value) {
    return {b, arith::FPToUIOp::create(b, b.getIntegerType(width), value)};
  }
  Value estimateQuotient(Value lhs, Value rhs) {
    return arith::DivFOp::create(b, lhs, rhs, arith::FastMathFlags::afn);
  }

  ImplicitLocOpBuilder &b;
  FloatType type;
  int64_t width, precision, bias;
  /// As bits.
  int64_t infinity, nan;
};
} // namespace

/// Sets the lowest bit if any that is set falls off.
static Word shiftRightSticky(Word word, Word::Operand amount) {
  Word shifted = word >> amount;
  return shifted | (shifted << amount).isNot(word).resize(word.getWidth());
}

static WordPair choosePair(Word condition, WordPair onTrue, WordPair onFalse) {
  return {condition.choose(onTrue.high, onFalse.high),
          condition.choose(onTrue.low, onFalse.low)};
}

static WordPair addPairs(WordPair lhs, WordPair rhs) {
  Word low = lhs.low + rhs.low;
  Word carry = low.isBelow(lhs.low).resize(low.getWidth());
  return {lhs.high + rhs.high + carry, low};
}

static WordPair negatePairIf(Word condition, WordPair pair) {
  Word carry = pair.low.is(0).resize(pair.low.getWidth());
  return choosePair(condition, {~pair.high + carry, -pair.low}, pair);
}

static WordPair shiftPairLeft(WordPair pair, Word amount) {
  int64_t last = pair.low.getWidth() - 1;
  Word within = amount & last;
  Word crossing = pair.low >> 1 >> (within ^ last);
  Word low = pair.low << within;
  return choosePair(amount.isAbove(last), {low, low.constant(0)},
                    {pair.high << within | crossing, low});
}

/// By any amount, which is not negative.
static WordPair shiftPairRightSticky(WordPair pair, Word amount) {
  int64_t last = pair.low.getWidth() - 1;
  amount = amount.minSigned(2 * last + 1);
  Word within = amount & last;
  Word crossing = pair.high << 1 << (within ^ last);
  Word high = pair.high >> within;
  Word farLow = shiftRightSticky(pair.high, within);
  farLow = farLow | pair.low.isNot(0).resize(last + 1);
  return choosePair(amount.isAbove(last), {high.constant(0), farLow},
                    {high, shiftRightSticky(pair.low, within) | crossing});
}

FloatParts NearestBuilder::unpack(Value value) {
  Word bits(b, value);
  Word magnitude = bits & llvm::maxIntN(width);
  Word shift =
      (magnitude.countLeadingZeros() - (width - precision)).maxSigned(0);
  Word field = (magnitude >> (precision - 1)).resize(32);
  int64_t leading = int64_t(1) << (precision - 1);
  return {bits ^ magnitude,
          field.maxSigned(1) - shift,
          (magnitude << shift & (leading - 1)) | leading,
          magnitude.is(0),
          magnitude.is(infinity),
          magnitude.isAbove(infinity)};
}

/// Rounds to nearest even. `significand` has two bits more than a float's, of
/// which the last is sticky.
Word NearestBuilder::pack(Word sign, Word exponent, Word significand) {
  Word field = exponent.maxSigned(1);
  Word bits = shiftRightSticky(significand,
                               (field - exponent).minSigned(precision + 2));
  Word isOdd = bits >> 2 & 1;
  Word rounded = (bits + isOdd + 1) >> 2;
  // The leading bit, and any carry, add to the exponent.
  Word finite = ((field - 1).resize(width) << (precision - 1)) + rounded;
  return sign | field.isAbove(2 * bias).choose(infinity, finite);
}

/// The greatest integer whose image does not exceed a target, followed by a
/// sticky bit. It must lie within `2^(steps - 1)` of `estimate`: then the
/// remainder fits a word, although the target and the images wrap.
/// `getGrowth(x, n)` is the image of `x + 2^n` less that of `x`.
Word NearestBuilder::search(Word estimate, Word scaledTarget, int64_t steps,
                            function_ref<Word(Word)> getImage,
                            function_ref<Word(Word, int64_t)> getGrowth) {
  Word found = estimate - (int64_t(1) << (steps - 1));
  Word remainder = scaledTarget - getImage(found);
  for (int64_t step = steps - 1; step >= 0; --step) {
    Word growth = getGrowth(found, step);
    Word overshoots = remainder.isBelow(growth);
    remainder = overshoots.choose(remainder, remainder - growth);
    found = overshoots.choose(found, found + (int64_t(1) << step));
  }
  Word isInexact = remainder.isNot(0).resize(width);
  return found << 1 | isInexact;
}

/// Vulkan promises only `f32`'s accuracy for `f64`. Newton's method improves an
/// estimate of `target / divisor`, or without a divisor of the square root.
Value NearestBuilder::refine(Value estimate, Value target, Value divisor) {
  if (type.isF32())
    return estimate;
  Value slope = divisor ? estimateQuotient(real(1), divisor)
                        : estimateQuotient(real(0.5), estimate);
  for (int step = 0; step < 2; ++step) {
    Value image =
        arith::MulFOp::create(b, estimate, divisor ? divisor : estimate);
    Value excess = arith::SubFOp::create(b, image, target);
    estimate = arith::SubFOp::create(b, estimate,
                                     arith::MulFOp::create(b, excess, slope));
  }
  return estimate;
}

Value NearestBuilder::divide(Value lhs, Value rhs) {
  FloatParts x = unpack(lhs);
  FloatParts y = unpack(rhs);
  Word isSmaller = x.significand.isBelow(y.significand);
  Word dividend = x.significand << isSmaller;
  Value target = toFloat(dividend, precision);
  Value divisor = toFloat(y.significand, 0);
  Word estimate =
      toInteger(refine(estimateQuotient(target, divisor), target, divisor));
  // Four steps correct 3 ulp. Vulkan allows 2.5.
  Word quotient = search(
      estimate, dividend << precision, 4,
      [&](Word found) { return found * y.significand; },
      [&](Word, int64_t step) { return y.significand << step; });

  Word sign = x.sign ^ y.sign;
  Word exponent = x.exponent - y.exponent + bias;
  Word result = pack(sign, exponent - isSmaller.resize(32), quotient);
  Word vanishes = x.isZero | y.isInfinite;
  Word diverges = x.isInfinite | y.isZero;
  result = vanishes.choose(sign, result);
  result = diverges.choose(sign | infinity, result);
  Word isNaN = (vanishes & diverges) | x.isNaN | y.isNaN;
  return isNaN.choose(nan, result).as(type);
}

Value NearestBuilder::takeRoot(Value operand) {
  FloatParts x = unpack(operand);
  Word twiceExponent = x.exponent + bias;
  Word radicand = x.significand << (twiceExponent & 1);
  Value target = toFloat(radicand, precision + 1);
  Value root = math::SqrtOp::create(b, target, arith::FastMathFlags::afn);
  Word estimate = toInteger(refine(root, target, nullptr));
  // Five steps correct 7 ulp. Vulkan allows the reciprocal of an inverse root
  // that is 2 ulp off, which comes to 6.5.
  Word significand = search(
      estimate, radicand << (precision + 1), 5,
      [](Word found) { return found * found; },
      [](Word found, int64_t step) {
        return ((found << 1) + (int64_t(1) << step)) << step;
      });

  Word result = pack(x.sign, twiceExponent >> 1, significand);
  Word bits(b, operand);
  result = x.isInfinite.choose(bits, result);
  result = (x.sign.isNot(0) | x.isNaN).choose(nan, result);
  return x.isZero.choose(bits, result).as(type);
}

Value NearestBuilder::multiplyAdd(Value lhs, Value rhs, Value addend) {
  FloatParts x = unpack(lhs);
  FloatParts y = unpack(rhs);
  FloatParts z = unpack(addend);
  // In both terms 1 stands at the fourth bit from the top, which leaves room
  // for the product's second bit, a carry and a sign.
  int64_t spare = width - precision;
  Word left = x.significand << spare;
  auto halves =
      arith::MulUIExtendedOp::create(b, left, y.significand << (spare - 2));
  WordPair product{{b, halves.getHigh()}, {b, halves.getLow()}};
  Word productSign = x.sign ^ y.sign;
  Word productExponent = x.exponent + y.exponent - bias;
  WordPair term{z.isZero.choose(0, z.significand << (spare - 3)),
                left.constant(0)};
  Word termExponent = z.isZero.choose(productExponent, z.exponent);

  Word exponent = productExponent.maxSigned(termExponent);
  product = shiftPairRightSticky(product, exponent - productExponent);
  term = shiftPairRightSticky(term, exponent - termExponent);
  Word subtracts = productSign.isNot(z.sign);
  WordPair sum = addPairs(product, negatePairIf(subtracts, term));
  Word isTermLarger = sum.high.isNegative();
  sum = negatePairIf(isTermLarger, sum);

  Word cancels = (sum.high | sum.low).is(0);
  Word lowZeros = (sum.low | 1).countLeadingZeros() + width;
  Word highZeros = sum.high.countLeadingZeros();
  Word zeros = sum.high.is(0).choose(lowZeros, highZeros);
  sum = shiftPairLeft(sum, zeros);
  Word significand =
      shiftRightSticky(sum.high | sum.low.isNot(0).resize(width), spare - 2);
  Word sign = isTermLarger.choose(z.sign, productSign);
  Word result =
      cancels.choose(0, pack(sign, exponent + 3 - zeros, significand));

  Word vanishes = x.isZero | y.isZero;
  Word diverges = x.isInfinite | y.isInfinite;
  Word termBits(b, addend);
  Word termAlone = z.isZero.choose(productSign & z.sign, termBits);
  result = (vanishes | z.isInfinite).choose(termAlone, result);
  result = diverges.choose(productSign | infinity, result);
  Word isInvalid = ((z.isInfinite & subtracts) | vanishes) & diverges;
  Word isNaN = isInvalid | x.isNaN | y.isNaN | z.isNaN;
  return isNaN.choose(nan, result).as(type);
}

/// Replaces `op` by what `build` makes, unless `waiver` excuses its rounding.
template <typename OpTy>
static LogicalResult
replaceByNearest(OpTy op, PatternRewriter &rewriter,
                 arith::FastMathFlags waiver,
                 function_ref<Value(NearestBuilder &)> build) {
  if (!isa<Float32Type, Float64Type>(op.getType()) ||
      bitEnumContainsAll(op.getFastmath(), waiver))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  NearestBuilder nearest(b, cast<FloatType>(op.getType()));
  rewriter.replaceOp(op, build(nearest));
  return success();
}

static LogicalResult roundDivision(arith::DivFOp op,
                                   PatternRewriter &rewriter) {
  // x / 2^n -> x * 2^-n
  APFloat divisor(0.0);
  if (isa<FloatType>(op.getType()) &&
      matchPattern(op.getRhs(), m_ConstantFloat(&divisor))) {
    APFloat inverse = divisor;
    if (divisor.getExactInverse(&inverse)) {
      Value factor = arith::ConstantOp::create(
          rewriter, op.getLoc(), rewriter.getFloatAttr(op.getType(), inverse));
      rewriter.replaceOpWithNewOp<arith::MulFOp>(op, op.getLhs(), factor);
      return success();
    }
  }
  return replaceByNearest(op, rewriter, arith::FastMathFlags::afn,
                          [&](NearestBuilder &nearest) {
                            return nearest.divide(op.getLhs(), op.getRhs());
                          });
}

static LogicalResult roundRoot(math::SqrtOp op, PatternRewriter &rewriter) {
  return replaceByNearest(op, rewriter, arith::FastMathFlags::afn,
                          [&](NearestBuilder &nearest) {
                            return nearest.takeRoot(op.getOperand());
                          });
}

static LogicalResult roundMultiplyAdd(math::FmaOp op,
                                      PatternRewriter &rewriter) {
  return replaceByNearest(op, rewriter, arith::FastMathFlags::contract,
                          [&](NearestBuilder &nearest) {
                            return nearest.multiplyAdd(op.getA(), op.getB(),
                                                       op.getC());
                          });
}

void tx::populateRoundToNearestPatterns(RewritePatternSet &patterns) {
  patterns.add(roundDivision).add(roundRoot).add(roundMultiplyAdd);
}

namespace {
struct GpuRoundToNearestPass
    : tx::impl::GpuRoundToNearestPassBase<GpuRoundToNearestPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateRoundToNearestPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
