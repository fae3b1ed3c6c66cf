// What the expansions of math ops are written with.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_FLOATBUILDER_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_FLOATBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <limits>

namespace mlir::tx {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Builds arithmetic in front of `op`, on `element` or on vectors of it.
class FloatBuilder {
public:
  FloatBuilder(Operation *op, FloatType element, bool hasFma)
      : b(op->getLoc(), op), op(op), element(element), hasFma(hasFma),
        mantissaBits(static_cast<int>(element.getFPMantissaWidth()) - 1) {}

protected:
  /// `scalar`, with as many lanes as the op.
  Type shaped(Type scalar) const {
    auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
    return vector ? vector.clone(scalar) : scalar;
  }
  Type getBitsType() { return shaped(b.getIntegerType(element.getWidth())); }
  Value constant(TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(shaped(value.getType())))
      value = DenseElementsAttr::get(vector, value);
    return arith::ConstantOp::create(b, value);
  }
  Value real(double value) { return constant(b.getFloatAttr(element, value)); }
  Value integer(int64_t value) {
    return constant(
        b.getIntegerAttr(b.getIntegerType(element.getWidth()), value));
  }
  Value add(Value lhs, Value rhs) { return arith::AddFOp::create(b, lhs, rhs); }
  Value sub(Value lhs, Value rhs) { return arith::SubFOp::create(b, lhs, rhs); }
  Value mul(Value lhs, Value rhs) { return arith::MulFOp::create(b, lhs, rhs); }
  Value div(Value lhs, Value rhs) { return arith::DivFOp::create(b, lhs, rhs); }
  /// `x * y + z`, in one rounding or in two.
  Value mulAdd(Value x, Value y, Value z) {
    return hasFma ? math::FmaOp::create(b, x, y, z) : add(mul(x, y), z);
  }
  Value abs(Value x) { return math::AbsFOp::create(b, x); }
  Value toBits(Value x) {
    return arith::BitcastOp::create(b, getBitsType(), x);
  }
  Value fromBits(Value x) {
    return arith::BitcastOp::create(b, shaped(element), x);
  }
  /// Compares in the type of `x`.
  Value is(Value x, arith::CmpFPredicate relation, double bound) {
    return arith::CmpFOp::create(
        b, relation, x,
        constant(b.getFloatAttr(getElementTypeOrSelf(x), bound)));
  }
  Value choose(Value condition, Value onTrue, Value onFalse) {
    return arith::SelectOp::create(b, condition, onTrue, onFalse);
  }
  Value limit(Value x, arith::CmpFPredicate beyond, double bound) {
    Value isBeyond = is(x, beyond, bound);
    return choose(isBeyond, real(bound), x);
  }
  /// Adding this rounds to an integer, and leaves it in the low bits.
  Value getShifter() { return real(std::ldexp(1.5, mantissaBits)); }
  /// The coefficients start with the constant term.
  Value polynomial(Value x, ArrayRef<double> coefficients);
  Value powerOfTwo(Value exponent);
  /// `result`, but for the logarithms of infinity, 0, a negative `x` and NaN.
  Value finishLog(Value x, Value result);

  ImplicitLocOpBuilder b;
  Operation *op;
  FloatType element;
  bool hasFma;
  int mantissaBits;
};

/// The value of `op`, whose type is `f32` or a vector of it, computed in `f64`.
/// Null if it has no such expansion.
Value expandInDouble(Operation *op, bool hasFma);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_FLOATBUILDER_H
