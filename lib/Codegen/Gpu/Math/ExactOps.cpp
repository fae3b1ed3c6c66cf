// Ops with one right result, for which a device may have no instruction.

#include "DeviceMath.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;

DeviceMath::Unpacked DeviceMath::unpack(Scalar size) const {
  Builder &builder = size.getBuilder();
  Scalar bits = bitsOf(size);
  Scalar field = bits >> mantissaBits;
  // A subnormal number has the least exponent, and no leading bit.
  Scalar steps = bits.create<arith::MaxUIOp>(field, field.constant(1)) - 1.0;
  Scalar mantissa = (bits - (steps << mantissaBits)).to(builder.getI64Type());
  return {mantissa,
          steps.to(builder.getI32Type()) + double(1 - bias - mantissaBits)};
}

/// The remainder, by long division of the mantissas in steps that fill an
/// `i64`.
Scalar DeviceMath::divideLong(Scalar dividend, Scalar divisor) const {
  ImplicitLocOpBuilder &builder = dividend.getBuilder();
  Unpacked x = unpack(dividend);
  Unpacked y = unpack(divisor);
  Scalar modulus =
      divisor.create<arith::MaxUIOp>(y.mantissa, y.mantissa.constant(1));
  Scalar stride = x.exponent.constant(63 - mantissaBits);
  auto loop = scf::ForOp::create(
      builder, y.exponent, x.exponent + 1.0, stride, Value(x.mantissa),
      [&](OpBuilder &, Location, Value done, ValueRange rest) {
        Scalar left = x.exponent - Scalar(builder, done);
        Scalar step = left.create<arith::MinSIOp>(left, stride);
        Scalar shifted =
            step.create<arith::ShLIOp>(rest[0], step.to(modulus.getType()));
        scf::YieldOp::create(
            builder, Value(step.create<arith::RemUIOp>(shifted, modulus)));
      });
  Type bitsType = builder.getIntegerType(type.getIntOrFloatBitWidth());
  Scalar rest = Scalar(builder, loop.getResult(0)).to(bitsType).to(type);
  return scale(rest, y.exponent.to(bitsType));
}

Scalar DeviceMath::remainder(Scalar x, Scalar y) const {
  Scalar dividend = absolute(x);
  Scalar divisor = absolute(y);
  auto ofAnySize = [&] {
    Scalar rest = divideLong(dividend, divisor);
    rest = choose(divisor > 0.0, rest, kNaN);
    return choose(dividend < kInfinity, rest, kNaN);
  };
  Scalar rest;
  if (hasFma) {
    // A small quotient is right or one too large, and the product is exact.
    Scalar quotient = floor(dividend / divisor);
    auto ofModestSize = [&] {
      Scalar excess = mulAdd(-quotient, divisor, dividend);
      Scalar raised = excess + divisor;
      return choose(excess < 0.0, raised, excess);
    };
    rest = branch(quotient < std::ldexp(1.0, mantissaBits), ofModestSize,
                  ofAnySize);
  } else {
    rest = ofAnySize();
  }
  return copySign(choose(dividend < divisor, dividend, rest), x);
}

Scalar DeviceMath::round(Scalar x) const {
  // A whole half would carry the float just below a half up to 1.
  double almostHalf = 0.5 - std::ldexp(0.25, -mantissaBits);
  return copySign(floor(absolute(x) + almostHalf), x);
}

Scalar tx::extreme(Scalar a, Scalar b, bool isMax, bool keepsNaN) {
  Scalar wins = isMax ? a > b : a < b;
  Scalar result = choose(wins | isNaN(keepsNaN ? a : b), a, b);
  if (getConstantFloat(b).value_or(0) != 0)
    return result;
  // Equal floats differ at most in the sign of a zero.
  Scalar bits = bitsOf(a);
  Scalar tie = floatOf(isMax ? bits & bitsOf(b) : bits | bitsOf(b));
  return choose(compare(Predicate::Eq, a, b), tie, result);
}
