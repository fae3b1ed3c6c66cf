// Operators on SSA values, so that a kernel's body reads like its formula.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SCALAR_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SCALAR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "tensor-opt/Reference/Modes.h"

#include <variant>

namespace mlir::tx {

/// A signless integer or a float. Every operator creates one op, and so rounds
/// once; integers count as signed. It may also be a vector of them, where a
/// type that is asked for is that of a lane.
class Scalar {
public:
  Scalar() = default;
  Scalar(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  operator Value() const { return value; }
  explicit operator bool() const { return static_cast<bool>(value); }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Type getType() const { return value.getType(); }
  bool isFloat() const { return isa<FloatType>(getElementTypeOrSelf(value)); }

  /// A constant of `type`, or of this scalar's type.
  Scalar constant(double number, Type type = {}) const;
  Scalar constant(const APInt &number) const;

  /// Creates `OpTy` from `args`, in this scalar's place.
  template <typename OpTy, typename... Args>
  Scalar create(Args &&...args) const {
    return {*builder, builder->createOrFold<OpTy>(std::forward<Args>(args)...)};
  }

  /// Converts a value that fits in `type`.
  Scalar to(Type type) const;

private:
  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
};

/// A scalar, or a number that takes the type of the scalar beside it.
using ScalarOrNumber = std::variant<Scalar, double>;

Scalar operator+(Scalar lhs, ScalarOrNumber rhs);
Scalar operator-(Scalar lhs, ScalarOrNumber rhs);
Scalar operator-(double lhs, Scalar rhs);
Scalar operator*(Scalar lhs, ScalarOrNumber rhs);
/// Floats only.
Scalar operator/(Scalar lhs, ScalarOrNumber rhs);
Scalar operator&(Scalar lhs, Scalar rhs);
Scalar operator|(Scalar lhs, Scalar rhs);

/// Float ops that may contract into a multiply-add. Blends and sums of products
/// use them. A coordinate must not: fused, it picks other pixels.
Scalar fusableProduct(Scalar lhs, Scalar rhs);
Scalar fusableSum(Scalar lhs, Scalar rhs);

/// As `tx.compare`.
Scalar compare(Predicate predicate, Scalar lhs, ScalarOrNumber rhs,
               bool isUnsigned = false);
// Against a scalar, C++20's reversed candidates would make these ambiguous.
Scalar operator==(Scalar lhs, double rhs);
Scalar operator!=(Scalar lhs, double rhs);
Scalar operator<(Scalar lhs, ScalarOrNumber rhs);
Scalar operator<=(Scalar lhs, ScalarOrNumber rhs);
Scalar operator>(Scalar lhs, ScalarOrNumber rhs);
Scalar operator>=(Scalar lhs, ScalarOrNumber rhs);

/// One of the two choices must be a scalar.
Scalar choose(Scalar condition, ScalarOrNumber onTrue, ScalarOrNumber onFalse);

/// NaN gives `low`.
Scalar clamp(Scalar value, ScalarOrNumber low, ScalarOrNumber high);
Scalar isNaN(Scalar value);
Scalar floor(Scalar value);
Scalar roundEven(Scalar value);

/// `f32` for the 16-bit floats, which are computed in it; else `type`.
Type getComputeType(Type type);

/// As `tx.cast`. The types are the original ones, which tell the signs.
Scalar convert(Scalar value, Type from, Type to);

/// `type` as it is after the conversion.
Type getSignless(Type type);

/// Whether values of the original type `type` are never negative.
inline bool isUnsigned(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SCALAR_H
