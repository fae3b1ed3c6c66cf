// `pow`, which magnifies the error of its logarithm up to 745 times, and so
// computes in pairs of floats. A power that is a float comes out exactly.

#include "DeviceMath.h"

#include <numbers>

using namespace mlir;
using namespace mlir::tx;

DeviceMath::Pair DeviceMath::constantPair(Scalar like, double high,
                                          double low) const {
  auto rounded = byPrecision<double>(static_cast<float>(high), high);
  return {like.constant(rounded), like.constant(high - rounded + low)};
}

DeviceMath::Pair DeviceMath::addExactly(Scalar a, Scalar b) {
  Scalar sum = a + b;
  return {sum, b - (sum - a)};
}

DeviceMath::Pair DeviceMath::multiplyExactly(Scalar a, Scalar b) const {
  Scalar product = a * b;
  if (hasFma)
    return {product, mulAdd(a, b, -product)};
  // The products of halves are exact, except the least of them in `f64`.
  auto halve = [&](Scalar x) {
    Scalar high = floatOf(bitsOf(x) & -(int64_t{2} << mantissaBits / 2));
    return Pair{high, x - high};
  };
  Pair x = halve(a);
  Pair y = halve(b);
  Scalar error = x.high * y.high - product;
  error = mulAdd(x.high, y.low, error);
  error = mulAdd(x.low, y.high, error);
  return {product, mulAdd(x.low, y.low, error)};
}

DeviceMath::Pair DeviceMath::multiply(Pair a, Pair b) const {
  auto [high, low] = multiplyExactly(a.high, b.high);
  return {high, mulAdd(a.high, b.low, mulAdd(a.low, b.high, low))};
}

// n ln 2 + 2s + s^3 (2/3 + 2/5 s^2 + ...), with s = f / (2 + f).
DeviceMath::Pair DeviceMath::preciseLog(Scalar x) const {
  auto [n, exponent, f] = reduceLog(x);
  Pair divisor = addExactly(x.constant(2), f);
  Scalar inverse = 1.0 / divisor.high;
  Scalar quotient = f * inverse;
  Pair back = multiplyExactly(quotient, divisor.high);
  Scalar missing = f - back.high - back.low;
  missing = missing - quotient * divisor.low;
  Pair s{quotient, missing * inverse};

  Pair square = multiply(s, s);
  Scalar tail = series(square.high, byPrecision(4, 10),
                       [](int k) { return 2.0 / (2 * k + 5); });
  Pair twoThirds = constantPair(x, 2.0 / 3, 0x1p-53 / 3);
  Pair factor = addExactly(twoThirds.high, square.high * tail);
  factor.low = mulAdd(square.low, tail, factor.low + twoThirds.low);
  Pair cubic = multiply(multiply(square, s), factor);

  Pair head = addExactly(n * getLn2High(), s.high + s.high);
  Pair sum = addExactly(head.high, cubic.high);
  Scalar low = mulAdd(s.low, 2.0, cubic.low) + head.low + sum.low;
  return addExactly(sum.high, mulAdd(n, getLn2Low(), low));
}

/// Only the last sum has a rounding that counts.
Scalar DeviceMath::preciseExp(Pair x) const {
  auto [n, exponent, rest] = reduceExp(x.high);
  Scalar isInRange = absolute(x.high) < getExpLimit();
  Scalar low = mulAdd(n, -getLn2Low(), choose(isInRange, x.low, 0.0));
  Pair r = addExactly(rest, low);
  Pair head = addExactly(r.high.constant(1), r.high);
  Scalar small = mulAdd(r.low, head.high, head.low);
  Scalar tail = expTail(r.high);
  return scale(head.high + mulAdd(r.high * r.high, tail, small), exponent);
}

Scalar DeviceMath::exp2(Scalar x) const {
  Pair ln2 = constantPair(x, std::numbers::ln2, kLn2Rest);
  auto [high, low] = multiplyExactly(x, ln2.high);
  return preciseExp({high, mulAdd(x, ln2.low, low)});
}

Scalar DeviceMath::log10(Scalar x) const {
  Pair factor = constantPair(x, std::numbers::log10e, 0x1.95355baaafad3p-57);
  auto [high, low] = multiply(preciseLog(x), factor);
  return finishLog(x, high + low);
}

/// Null unless a few ops round `x^exponent` as well as the general formula.
static Scalar raiseToConstant(Scalar x, std::optional<double> exponent) {
  if (exponent == 1)
    return x;
  if (exponent == 2)
    return x * x;
  if (exponent == 3)
    return x * x * x;
  if (exponent == -1)
    return 1.0 / x;
  if (exponent != 0.5)
    return {};
  Scalar root = absolute(squareRoot(x));
  return choose(x == -kInfinity, kInfinity, root);
}

// |x|^y = exp(y log |x|).
Scalar DeviceMath::pow(Scalar x, Scalar y) const {
  if (Scalar result = raiseToConstant(x, getConstantFloat(y)))
    return result;
  Scalar size = absolute(x);
  Pair log = preciseLog(size);
  auto [high, low] = multiplyExactly(y, finishLog(size, log.high));
  Scalar result = preciseExp({high, mulAdd(y, log.low, low)});
  result = choose(size == 1.0, 1.0, result);
  result = choose(y == 0.0, 1.0, result);

  // A finite negative base needs a whole exponent. An odd one keeps the sign.
  Scalar isEven = isWhole(y * 0.5);
  Scalar ofWhole = choose(isEven, result, copySign(result, x));
  Scalar isNegative = x < 0.0;
  Scalar ofFraction = choose(isNegative & (size < kInfinity), kNaN, result);
  return choose(isWhole(y), ofWhole, ofFraction);
}
