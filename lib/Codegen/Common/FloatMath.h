// The functions that every target writes as arithmetic, and their parts.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_FLOATMATH_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_FLOATMATH_H

#include "Conversion/TxToLinalg/Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>

namespace mlir::tx {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
/// What a double lacks of `ln 2`.
constexpr double kLn2Rest = 0x1.abc9e3b39803fp-56;

Scalar operator-(Scalar x);
Scalar operator/(double lhs, Scalar rhs);
Scalar operator&(Scalar lhs, int64_t mask);
Scalar operator<<(Scalar lhs, int count);
/// Shifts zeros in.
Scalar operator>>(Scalar lhs, int count);

Scalar absolute(Scalar x);
Scalar squareRoot(Scalar x);
Scalar copySign(Scalar size, Scalar sign);
/// Infinities count as whole.
Scalar isWhole(Scalar x);
/// Unlike `clamp`, these keep NaN.
Scalar atLeast(Scalar x, double bound);
Scalar atMost(Scalar x, double bound);

Scalar bitsOf(Scalar x);
/// An `f32` or an `f64`, by the width of `bits`.
Scalar floatOf(Scalar bits);

/// The value of `onTrue` or of `onFalse`, of which only one runs.
Scalar branch(Scalar condition, function_ref<Scalar()> onTrue,
              function_ref<Scalar()> onFalse);

/// The number that `value` is, in every lane.
std::optional<double> getConstantFloat(Value value);

/// `result`, but for the logarithms of infinity, 0, a negative `x` and NaN.
Scalar finishLog(Scalar x, Scalar result);

/// Builds functions of `f32` or `f64`, or of vectors of one. They keep
/// subnormal numbers, and leave a back end no choice of roundings: a value that
/// two kernels both compute must be the same in both.
class FloatMath {
public:
  FloatMath(FloatType type, bool hasFma);

  Scalar exp(Scalar x) const;
  Scalar log(Scalar x) const;
  Scalar tanh(Scalar x) const;
  Scalar erf(Scalar x) const;

protected:
  /// `2^n (1 + rest)` for a logarithm, `n ln 2 + rest` for an exponential.
  struct Reduced {
    Scalar n;
    /// `n` as an integer.
    Scalar exponent;
    Scalar rest;
  };

  template <typename T>
  T byPrecision(T inSingle, T inDouble) const {
    return mantissaBits < 32 ? inSingle : inDouble;
  }

  /// `x * y + z`, in one rounding or in two.
  Scalar mulAdd(Scalar x, ScalarOrNumber y, ScalarOrNumber z) const;
  /// The coefficients start with the constant term.
  Scalar polynomial(Scalar x, ArrayRef<double> coefficients) const;
  /// The sum of `coefficient(k) x^k`, for `k` from 0 to `degree`.
  Scalar series(Scalar x, int degree,
                function_ref<double(int)> coefficient) const;
  static double inverseFactorial(int n);

  /// Adding this rounds to an integer, and leaves it in the low bits.
  double getShifter() const;
  Scalar powerOfTwo(Scalar exponent) const;
  /// `x * 2^exponent`, where the power alone may be out of range.
  Scalar scale(Scalar x, Scalar exponent) const;

  /// `ln 2` in two parts. The first is so short that its multiples are exact.
  double getLn2High() const;
  double getLn2Low() const;
  /// From this size on, even half of an exponential is 0 or infinite.
  double getExpLimit() const { return byPrecision(104.0, 746.0); }
  /// The rest is exact, since it still holds `n` times the low part of `ln 2`.
  Reduced reduceExp(Scalar x) const;
  /// `(exp(r) - 1 - r) / r^2`, where `r` is at most half of `ln 2`.
  Scalar expTail(Scalar r) const;
  /// `exp(x)` as `2^n (1 + rest)`.
  Reduced splitExp(Scalar x) const;

  /// `1 + rest` is within a factor of `sqrt 2` of 1. `x` is positive and
  /// finite.
  Reduced reduceLog(Scalar x) const;
  /// `f - log(1 + f)`, for such a rest.
  Scalar logDeficit(Scalar f) const;

  FloatType type;
  bool hasFma;
  int mantissaBits;
  int bias;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_FLOATMATH_H
