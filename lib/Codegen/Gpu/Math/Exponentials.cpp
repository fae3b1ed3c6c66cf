// The relatives of `exp` and `log`, and the hyperbolic functions.

#include "DeviceMath.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tx;

// 2^n (1 + rest) - 1 = 2^n (rest + (1 - 2^-n)).
Scalar DeviceMath::expm1(Scalar x) const {
  // Beyond these bounds, one of exp(x) and 1 is lost beside the other.
  auto [n, exponent, rest] = splitExp(atLeast(x, -40));
  Scalar bounded = x.create<arith::MinSIOp>(exponent, exponent.constant(64));
  Scalar whole = 1.0 - powerOfTwo(0.0 - bounded);
  return copySign(scale(rest + whole, exponent), x);
}

// log(sum + lost) = log(sum) + lost / sum, where `sum` is 1 + x, rounded.
Scalar DeviceMath::log1p(Scalar x) const {
  Scalar sum = x + 1.0;
  Scalar lost = x - (sum - 1.0);
  auto [n, exponent, f] = reduceLog(sum);
  Scalar deficit = mulAdd(n, -getLn2Low(), logDeficit(f));
  deficit = deficit - lost / sum;
  return finishLog(sum, copySign(mulAdd(n, getLn2High(), f - deficit), x));
}

Scalar DeviceMath::log2(Scalar x) const {
  auto [n, exponent, f] = reduceLog(x);
  return finishLog(x, mulAdd(f - logDeficit(f), std::numbers::log2e, n));
}

/// `exp(x) / 2`, which is finite for a little longer than `exp(x)`.
Scalar DeviceMath::halfExp(Scalar x) const {
  Reduced power = splitExp(x);
  Scalar mantissa = power.rest + 1.0;
  return scale(mantissa, power.exponent - 1.0);
}

Scalar DeviceMath::sinh(Scalar x) const {
  Scalar size = absolute(x);
  Scalar square = x * x;
  Scalar tail = series(square, byPrecision(4, 8),
                       [](int k) { return inverseFactorial(2 * k + 3); });
  Scalar near = mulAdd(size * square, tail, size);
  Scalar half = halfExp(size);
  Scalar far = half - 0.25 / half;
  return copySign(choose(size < 1.0, near, far), x);
}

Scalar DeviceMath::cosh(Scalar x) const {
  Scalar half = halfExp(absolute(x));
  return half + 0.25 / half;
}

/// From here on `asinh(x)` and `acosh(x)` are `log1p(x) + ln 2`. Below it no
/// square overflows.
constexpr double kHuge = 0x1p56;

// log(x + sqrt(x^2 + 1)), with the 1 taken out of the root.
Scalar DeviceMath::asinh(Scalar x) const {
  Scalar size = absolute(x);
  Scalar square = x * x;
  Scalar excess = size + square / (squareRoot(square + 1.0) + 1.0);
  Scalar isHuge = size > kHuge;
  Scalar result = log1p(choose(isHuge, size, excess));
  return copySign(choose(isHuge, result + std::numbers::ln2, result), x);
}

// log(x + sqrt(x^2 - 1)), in terms of t = x - 1.
Scalar DeviceMath::acosh(Scalar x) const {
  Scalar t = x - 1.0;
  Scalar excess = t + squareRoot(mulAdd(t, t, t + t));
  Scalar isHuge = x > kHuge;
  Scalar result = log1p(choose(isHuge, x, excess));
  result = choose(isHuge, result + std::numbers::ln2, result);
  return choose(x < 1.0, kNaN, result);
}

// log((1 + x) / (1 - x)) / 2, where the quotient is 1 + 2x + 2x^2 / (1 - x).
Scalar DeviceMath::atanh(Scalar x) const {
  Scalar size = absolute(x);
  Scalar twice = size + size;
  Scalar result = log1p(mulAdd(twice, size / (1.0 - size), twice)) * 0.5;
  return copySign(choose(size > 1.0, kNaN, result), x);
}
