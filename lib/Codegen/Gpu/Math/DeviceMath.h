// The functions for which a CPU has its C library, or a fast `f64`.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_MATH_DEVICEMATH_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_MATH_DEVICEMATH_H

#include "Codegen/Common/FloatMath.h"

namespace mlir::tx {

/// Builds functions of scalars, with no wider float than their own.
class DeviceMath : public FloatMath {
public:
  using FloatMath::FloatMath;

  Scalar expm1(Scalar x) const;
  Scalar log1p(Scalar x) const;
  Scalar log2(Scalar x) const;
  Scalar sinh(Scalar x) const;
  Scalar cosh(Scalar x) const;
  Scalar asinh(Scalar x) const;
  Scalar acosh(Scalar x) const;
  Scalar atanh(Scalar x) const;

  Scalar pow(Scalar x, Scalar y) const;
  Scalar exp2(Scalar x) const;
  Scalar log10(Scalar x) const;

  Scalar sin(Scalar x) const;
  Scalar cos(Scalar x) const;
  Scalar tan(Scalar x) const;
  Scalar asin(Scalar x) const;
  Scalar acos(Scalar x) const;
  Scalar atan(Scalar x) const;
  Scalar atan2(Scalar y, Scalar x) const;

  /// These are exact.
  Scalar remainder(Scalar x, Scalar y) const;
  Scalar round(Scalar x) const;

private:
  /// An unevaluated sum, of twice the precision.
  struct Pair {
    Scalar high;
    Scalar low;
  };
  /// A number of right angles, modulo 4, and at most about half of one.
  struct Angle {
    Scalar quadrant;
    Scalar rest;
  };
  /// `mantissa * 2^exponent`, as an `i64` and an `i32`.
  struct Unpacked {
    Scalar mantissa;
    Scalar exponent;
  };

  /// `high + low`, in the type of `like`.
  Pair constantPair(Scalar like, double high, double low) const;
  /// `a` must be the larger, or a multiple of the last place of `b`.
  static Pair addExactly(Scalar a, Scalar b);
  Pair multiplyExactly(Scalar a, Scalar b) const;
  Pair multiply(Pair a, Pair b) const;
  Pair preciseLog(Scalar x) const;
  Scalar preciseExp(Pair x) const;

  Scalar halfExp(Scalar x) const;

  /// The short reduction takes fewer than 2 to this power of right angles.
  int getModestAngleBits() const { return byPrecision(12, 20); }
  Angle reduceAngle(Scalar size) const;
  Angle reduceModestAngle(Scalar size) const;
  Angle reduceHugeAngle(Scalar size) const;
  Scalar sineNearZero(Scalar r) const;
  Scalar cosineNearZero(Scalar r) const;
  Scalar sine(Angle angle) const;
  Scalar angleOf(Scalar y, Scalar x) const;
  Scalar otherLeg(Scalar size) const;

  /// `size` is finite and not negative.
  Unpacked unpack(Scalar size) const;
  Scalar divideLong(Scalar dividend, Scalar divisor) const;
};

/// The greater or the lesser float, with -0 below 0. If one is NaN, the result
/// is NaN or else the other.
Scalar extreme(Scalar a, Scalar b, bool isMax, bool keepsNaN);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_MATH_DEVICEMATH_H
