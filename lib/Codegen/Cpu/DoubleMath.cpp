// The functions of `f32` whose steps cancel or magnify errors. In `f64` a plain
// series is exact enough, and no `f32` is subnormal.

#include "FloatBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

using namespace mlir;
using namespace mlir::tx;
using arith::CmpFPredicate;

/// Pi in two parts. The first has 33 bits, so that its multiples are exact up
/// to `kGreatestAngle`.
constexpr double kPiHigh = 0x1.921fb544p+1;
constexpr double kPiLow = 0x1.0b4611a626331p-33;
constexpr double kGreatestAngle = 1 << 20;
/// A constant exponent up to this becomes multiplications.
constexpr double kGreatestMultipliedPower = 64;

namespace {
class DoubleMath : FloatBuilder {
public:
  DoubleMath(Operation *op, bool hasFma)
      : FloatBuilder(op, Float64Type::get(op->getContext()), hasFma) {}

  Value expm1(Value x);
  Value log1p(Value x);
  Value log2(Value x);
  Value sin(Value x) { return finishAngle(x, sine(widen(x), 0)); }
  Value cos(Value x) { return finishAngle(x, sine(widen(x), 0.5)); }
  Value tan(Value x);
  Value pow(Value x, Value y);

private:
  Value widen(Value x) { return arith::ExtFOp::create(b, shaped(element), x); }
  Value narrow(Value x) {
    return arith::TruncFOp::create(b, shaped(b.getF32Type()), x);
  }
  Value isWhole(Value x) {
    return arith::CmpFOp::create(b, CmpFPredicate::OEQ, x,
                                 math::TruncOp::create(b, x));
  }
  Value useLibraryIf(Value isRare, Value result);
  Value finishAngle(Value x, Value result);
  Value sine(Value x, double halfTurns);
  Value binaryLog(Value x);
  std::pair<Value, Value> splitBinaryExp(Value x);
  Value multiplyOut(Value x, int64_t exponent);
};
} // namespace

/// The op itself gives the lanes that `isRare`. It runs only if there are any.
Value DoubleMath::useLibraryIf(Value isRare, Value result) {
  Value any = isRare;
  if (auto vector = dyn_cast<VectorType>(isRare.getType())) {
    auto flat = VectorType::get(vector.getNumElements(), b.getI1Type());
    any = vector::ReductionOp::create(
        b, vector::CombiningKind::OR,
        b.createOrFold<vector::ShapeCastOp>(flat, isRare));
  }
  auto choice =
      scf::IfOp::create(b, result.getType(), any, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, choose(isRare, b.clone(*op)->getResult(0), result));
  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, result);
  return choice.getResult(0);
}

Value DoubleMath::finishAngle(Value x, Value result) {
  result = narrow(result);
  return useLibraryIf(is(abs(x), CmpFPredicate::OGT, kGreatestAngle), result);
}

// sin(x + h pi) = (-1)^n sin(r), with r = x - (n - h) pi at most half of pi.
Value DoubleMath::sine(Value x, double halfTurns) {
  Value shifter = getShifter();
  Value turns = real(halfTurns);
  turns = mulAdd(x, real(std::numbers::inv_pi), turns);
  Value shifted = add(turns, shifter);
  Value n = sub(shifted, shifter);
  n = sub(n, real(halfTurns));
  Value r = mulAdd(n, real(-kPiHigh), x);
  r = mulAdd(n, real(-kPiLow), r);
  Value series =
      polynomial(mul(r, r), {1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                             -1.0 / 39916800, 1.0 / 6227020800});
  Value parity = toBits(shifted);
  Value sign = arith::ShLIOp::create(b, parity, integer(63));
  return fromBits(arith::XOrIOp::create(b, toBits(mul(r, series)), sign));
}

Value DoubleMath::tan(Value x) {
  Value angle = widen(x);
  Value opposite = sine(angle, 0);
  return finishAngle(x, div(opposite, sine(angle, 0.5)));
}

// log2(2^n m) = n + 2 atanh(s) / ln 2, with s = (m - 1) / (m + 1) and m within
// a factor of sqrt 2 of 1. `x` is positive and finite.
Value DoubleMath::binaryLog(Value x) {
  // With a bias n is positive. Few CPUs can shift or convert a signed `i64`.
  constexpr int64_t kBias = 1023;
  Value bits = toBits(x);
  int64_t offset = (kBias << mantissaBits) -
                   llvm::bit_cast<int64_t>(std::numbers::sqrt2 / 2);
  Value moved = arith::AddIOp::create(b, bits, integer(offset));
  Value biased = arith::ShRUIOp::create(b, moved, integer(mantissaBits));
  Value exponent = arith::SubIOp::create(b, biased, integer(kBias));
  Value removed = arith::ShLIOp::create(b, exponent, integer(mantissaBits));
  Value m = fromBits(arith::SubIOp::create(b, bits, removed));
  Value shifter = getShifter();
  Value n = sub(fromBits(arith::AddIOp::create(b, exponent, toBits(shifter))),
                shifter);

  Value one = real(1);
  Value below = sub(m, one);
  Value s = div(below, add(m, one));
  constexpr double k = 2 * std::numbers::log2e;
  Value series = polynomial(mul(s, s), {k, k / 3, k / 5, k / 7, k / 9, k / 11});
  return mulAdd(s, series, n);
}

/// `2^n` and `2^r - 1`, where `x = n + r` and `r` is at most a half.
std::pair<Value, Value> DoubleMath::splitBinaryExp(Value x) {
  x = limit(limit(x, CmpFPredicate::OLT, -160), CmpFPredicate::OGT, 160);
  Value shifter = getShifter();
  Value shifted = add(x, shifter);
  Value r = sub(x, sub(shifted, shifter));
  SmallVector<double> taylor{std::numbers::ln2};
  for (int degree : llvm::seq_inclusive(2, 8))
    taylor.push_back(taylor.back() * std::numbers::ln2 / degree);
  Value excess = mul(r, polynomial(r, taylor));
  // The shifter's own bits fall out at the top.
  return {powerOfTwo(toBits(shifted)), excess};
}

Value DoubleMath::expm1(Value x) {
  Value wide = widen(x);
  auto [scale, excess] = splitBinaryExp(mul(wide, real(std::numbers::log2e)));
  Value whole = sub(scale, real(1));
  return math::CopySignOp::create(b, narrow(mulAdd(scale, excess, whole)), x);
}

Value DoubleMath::log2(Value x) {
  Value wide = widen(x);
  return narrow(finishLog(wide, binaryLog(wide)));
}

Value DoubleMath::log1p(Value x) {
  Value sum = widen(x);
  sum = add(sum, real(1));
  Value result = binaryLog(sum);
  result = narrow(finishLog(sum, mul(result, real(std::numbers::ln2))));
  // Above this the sum is exact, and below it the result rounds to x.
  return choose(is(abs(x), CmpFPredicate::OLT, 0x1p-25), x, result);
}

Value DoubleMath::multiplyOut(Value x, int64_t exponent) {
  if (exponent < 0) {
    Value divisor = multiplyOut(x, -exponent);
    return div(real(1), divisor);
  }
  if (exponent <= 1)
    return exponent == 1 ? x : real(1);
  Value rest = multiplyOut(mul(x, x), exponent / 2);
  return exponent % 2 ? mul(rest, x) : rest;
}

static std::optional<int64_t> getSmallWholeNumber(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  APFloat number(0.0F);
  if (!matchPattern(value, m_ConstantFloat(&number)) || !number.isInteger() ||
      std::abs(number.convertToDouble()) > kGreatestMultipliedPower)
    return std::nullopt;
  return static_cast<int64_t>(number.convertToDouble());
}

// |x|^y = 2^(y log2 |x|).
Value DoubleMath::pow(Value x, Value y) {
  if (std::optional<int64_t> exponent = getSmallWholeNumber(y))
    return *exponent == 2 ? mul(x, x)
                          : narrow(multiplyOut(widen(x), *exponent));
  Value size = widen(abs(x));
  Value log = binaryLog(size);
  Value isZero = is(size, CmpFPredicate::OEQ, 0);
  log = choose(isZero, real(-kInfinity), log);
  auto [scale, excess] = splitBinaryExp(mul(log, widen(y)));
  Value result = narrow(mulAdd(scale, excess, scale));

  // A negative base needs a whole exponent, and an odd one keeps the sign.
  Value isEven = isWhole(mul(y, constant(b.getF32FloatAttr(0.5))));
  result = choose(isEven, result, math::CopySignOp::create(b, result, x));
  Value isNegative = is(x, CmpFPredicate::OLT, 0);
  Value nan = constant(b.getFloatAttr(b.getF32Type(), kNaN));
  Value ofFraction = choose(isNegative, nan, abs(result));
  result = choose(isWhole(y), result, ofFraction);

  // This takes in 0 to the power of 0, and every infinity and NaN.
  Value sum = abs(x);
  sum = add(sum, abs(y));
  Value isUnbounded = is(sum, CmpFPredicate::UEQ, kInfinity);
  return useLibraryIf(
      arith::OrIOp::create(b, isUnbounded, is(sum, CmpFPredicate::OEQ, 0)),
      result);
}

Value tx::expandInDouble(Operation *op, bool hasFma) {
  DoubleMath wide(op, hasFma);
  Value x = op->getOperand(0);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](math::ExpM1Op) { return wide.expm1(x); })
      .Case([&](math::Log1pOp) { return wide.log1p(x); })
      .Case([&](math::Log2Op) { return wide.log2(x); })
      .Case([&](math::SinOp) { return wide.sin(x); })
      .Case([&](math::CosOp) { return wide.cos(x); })
      .Case([&](math::TanOp) { return wide.tan(x); })
      .Case([&](math::PowFOp pow) { return wide.pow(x, pow.getRhs()); })
      .Default(Value());
}
