// The functions of `f32` whose steps cancel or magnify errors. In `f64` a plain
// series is exact enough, and no `f32` is subnormal.

#include "DoubleMath.h"

#include "Codegen/Common/FloatMath.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tx;

/// Pi in two parts. The first has 33 bits, so that its multiples are exact up
/// to `kGreatestAngle`.
// NOLINTNEXTLINE(modernize-use-std-numbers)
constexpr double kPiHigh = 0x1.921fb544p+1;
constexpr double kPiLow = 0x1.0b4611a626331p-33;
constexpr double kGreatestAngle = 1 << 20;
/// A constant exponent up to this becomes multiplications.
constexpr double kGreatestMultipliedPower = 64;

namespace {
class DoubleMath : FloatMath {
public:
  DoubleMath(Operation *op, bool hasFma)
      : FloatMath(Float64Type::get(op->getContext()), hasFma), op(op) {}

  Scalar expm1(Scalar x);
  Scalar log1p(Scalar x);
  Scalar log2(Scalar x);
  Scalar sin(Scalar x) { return finishAngle(x, sine(widen(x), 0)); }
  Scalar cos(Scalar x) { return finishAngle(x, sine(widen(x), 0.5)); }
  Scalar tan(Scalar x);
  Scalar pow(Scalar x, Scalar y);

private:
  Scalar widen(Scalar x) { return x.to(type); }
  static Scalar narrow(Scalar x) { return x.to(x.getBuilder().getF32Type()); }
  Scalar useLibraryIf(Scalar isRare, Scalar result);
  Scalar finishAngle(Scalar x, Scalar result);
  Scalar sine(Scalar x, double halfTurns);
  Scalar binaryLog(Scalar x);
  std::pair<Scalar, Scalar> splitBinaryExp(Scalar x);

  Operation *op;
};
} // namespace

/// The op itself gives the lanes that `isRare`. It runs only if there are any.
Scalar DoubleMath::useLibraryIf(Scalar isRare, Scalar result) {
  ImplicitLocOpBuilder &builder = result.getBuilder();
  Scalar any = isRare;
  if (auto vector = dyn_cast<VectorType>(isRare.getType())) {
    auto flat = VectorType::get(vector.getNumElements(), builder.getI1Type());
    any = any.create<vector::ReductionOp>(
        vector::CombiningKind::OR,
        any.create<vector::ShapeCastOp>(flat, isRare));
  }
  auto withLibrary = [&] {
    return choose(isRare, Scalar(builder, builder.clone(*op)->getResult(0)),
                  result);
  };
  return branch(any, withLibrary, [&] { return result; });
}

Scalar DoubleMath::finishAngle(Scalar x, Scalar result) {
  result = narrow(result);
  return useLibraryIf(absolute(x) > kGreatestAngle, result);
}

// sin(x + h pi) = (-1)^n sin(r), with r = x - (n - h) pi at most half of pi.
Scalar DoubleMath::sine(Scalar x, double halfTurns) {
  Scalar shifted = mulAdd(x, std::numbers::inv_pi, halfTurns) + getShifter();
  Scalar n = shifted - getShifter() - halfTurns;
  Scalar r = mulAdd(n, -kPiLow, mulAdd(n, -kPiHigh, x));
  Scalar ratio =
      polynomial(r * r, {1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                         -1.0 / 39916800, 1.0 / 6227020800});
  Scalar sign = bitsOf(shifted) << 63;
  return floatOf(x.create<arith::XOrIOp>(bitsOf(r * ratio), sign));
}

Scalar DoubleMath::tan(Scalar x) {
  Scalar angle = widen(x);
  Scalar opposite = sine(angle, 0);
  return finishAngle(x, opposite / sine(angle, 0.5));
}

// log2(2^n m) = n + 2 atanh(s) / ln 2, with s = (m - 1) / (m + 1) and m within
// a factor of sqrt 2 of 1. `x` is positive and finite.
Scalar DoubleMath::binaryLog(Scalar x) {
  // With a bias n is positive. Few CPUs can shift or convert a signed `i64`.
  Scalar bits = bitsOf(x);
  int64_t offset = (int64_t{bias} << mantissaBits) -
                   llvm::bit_cast<int64_t>(std::numbers::sqrt2 / 2);
  Scalar moved = bits + bits.constant(APInt(64, offset));
  Scalar exponent = (moved >> mantissaBits) - double(bias);
  Scalar m = floatOf(bits - (exponent << mantissaBits));
  Scalar shifter = x.constant(getShifter());
  Scalar n = floatOf(exponent + bitsOf(shifter)) - shifter;

  Scalar below = m - 1.0;
  Scalar s = below / (m + 1.0);
  Scalar ratio = series(
      s * s, 5, [](int k) { return 2 * std::numbers::log2e / (2 * k + 1); });
  return mulAdd(s, ratio, n);
}

/// `2^n` and `2^r - 1`, where `x = n + r` and `r` is at most a half.
std::pair<Scalar, Scalar> DoubleMath::splitBinaryExp(Scalar x) {
  x = atMost(atLeast(x, -160), 160);
  Scalar shifted = x + getShifter();
  Scalar r = x - (shifted - getShifter());
  SmallVector<double> taylor{std::numbers::ln2};
  for (int degree : llvm::seq_inclusive(2, 8))
    taylor.push_back(taylor.back() * std::numbers::ln2 / degree);
  Scalar excess = r * polynomial(r, taylor);
  // The shifter's own bits fall out at the top.
  return {powerOfTwo(bitsOf(shifted)), excess};
}

Scalar DoubleMath::expm1(Scalar x) {
  auto [power, excess] = splitBinaryExp(widen(x) * std::numbers::log2e);
  return copySign(narrow(mulAdd(power, excess, power - 1.0)), x);
}

Scalar DoubleMath::log2(Scalar x) {
  Scalar wide = widen(x);
  return narrow(finishLog(wide, binaryLog(wide)));
}

Scalar DoubleMath::log1p(Scalar x) {
  Scalar sum = widen(x) + 1.0;
  Scalar result = narrow(finishLog(sum, binaryLog(sum) * std::numbers::ln2));
  // Above this the sum is exact, and below it the result rounds to x.
  return choose(absolute(x) < 0x1p-25, x, result);
}

static Scalar multiplyOut(Scalar x, int64_t exponent) {
  if (exponent < 0)
    return 1.0 / multiplyOut(x, -exponent);
  if (exponent <= 1)
    return exponent == 1 ? x : x.constant(1);
  Scalar rest = multiplyOut(x * x, exponent / 2);
  return exponent % 2 ? rest * x : rest;
}

static std::optional<int64_t> getSmallWholeNumber(Value value) {
  std::optional<double> number = getConstantFloat(value);
  if (!number || *number != std::trunc(*number) ||
      std::abs(*number) > kGreatestMultipliedPower)
    return std::nullopt;
  return static_cast<int64_t>(*number);
}

// |x|^y = 2^(y log2 |x|).
Scalar DoubleMath::pow(Scalar x, Scalar y) {
  if (std::optional<int64_t> exponent = getSmallWholeNumber(y))
    return *exponent == 2 ? x * x : narrow(multiplyOut(widen(x), *exponent));
  Scalar size = widen(absolute(x));
  Scalar log = binaryLog(size);
  log = choose(size == 0.0, -kInfinity, log);
  auto [power, excess] = splitBinaryExp(log * widen(y));
  Scalar result = narrow(mulAdd(power, excess, power));

  // A negative base needs a whole exponent, and an odd one keeps the sign.
  Scalar isEven = isWhole(y * 0.5);
  result = choose(isEven, result, copySign(result, x));
  Scalar isNegative = x < 0.0;
  Scalar ofFraction = choose(isNegative, kNaN, absolute(result));
  result = choose(isWhole(y), result, ofFraction);

  // This takes in 0 to the power of 0, and every infinity and NaN.
  Scalar sum = absolute(x);
  sum = sum + absolute(y);
  Scalar isUnbounded = sum.create<arith::CmpFOp>(arith::CmpFPredicate::UEQ, sum,
                                                 sum.constant(kInfinity));
  return useLibraryIf(isUnbounded | (sum == 0.0), result);
}

Value tx::expandInDouble(Operation *op, bool hasFma) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  DoubleMath wide(op, hasFma);
  Scalar x(builder, op->getOperand(0));
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](math::ExpM1Op) { return wide.expm1(x); })
      .Case([&](math::Log1pOp) { return wide.log1p(x); })
      .Case([&](math::Log2Op) { return wide.log2(x); })
      .Case([&](math::SinOp) { return wide.sin(x); })
      .Case([&](math::CosOp) { return wide.cos(x); })
      .Case([&](math::TanOp) { return wide.tan(x); })
      .Case([&](math::PowFOp pow) {
        return wide.pow(x, {builder, pow.getRhs()});
      })
      .Default(Value());
}
