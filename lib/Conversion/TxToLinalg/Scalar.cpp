#include "Scalar.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

/// `type`, in as many lanes as `model` has.
static Type inLanesOf(Scalar model, Type type) {
  auto vector = dyn_cast<VectorType>(model.getType());
  return vector ? vector.clone(type) : type;
}

static Scalar createConstantLike(Scalar model, TypedAttr attr) {
  if (auto vector = dyn_cast<VectorType>(inLanesOf(model, attr.getType())))
    attr = DenseElementsAttr::get(vector, attr);
  return {model.getBuilder(),
          arith::ConstantOp::create(model.getBuilder(), attr)};
}

Scalar Scalar::constant(double number, Type type) const {
  if (!type)
    type = getElementTypeOrSelf(value);
  if (isa<FloatType>(type))
    return createConstantLike(*this, builder->getFloatAttr(type, number));
  return createConstantLike(
      *this, builder->getIntegerAttr(type, static_cast<int64_t>(number)));
}

Scalar Scalar::constant(const APInt &number) const {
  return createConstantLike(
      *this, builder->getIntegerAttr(getElementTypeOrSelf(value), number));
}

/// Rounds to nearest even by hand: most CPUs would call a library for it.
static Scalar truncateToBFloat(Scalar value, Type type) {
  MLIRContext *context = type.getContext();
  Scalar bits = value.create<arith::BitcastOp>(
      inLanesOf(value, IntegerType::get(context, 32)), value);
  auto upperHalf = [](Scalar word) {
    return word.create<arith::ShRUIOp>(word, word.constant(16));
  };
  Scalar odd = upperHalf(bits) & bits.constant(1);
  Scalar rounded = choose(isNaN(value), double(0x7FC0),
                          upperHalf(bits + odd + double(0x7FFF)));
  return value.create<arith::BitcastOp>(
      type, rounded.to(IntegerType::get(context, 16)));
}

Scalar Scalar::to(Type type) const {
  Type from = getElementTypeOrSelf(value);
  if (type == from)
    return *this;
  Type result = inLanesOf(*this, type);
  bool toFloat = isa<FloatType>(type);
  if (from.isIndex() && toFloat)
    return to(builder->getI64Type()).to(type);
  if (from.isIndex() || type.isIndex())
    return create<arith::IndexCastOp>(result, value);
  if (toFloat && getComputeType(type) != type && !from.isF32())
    return to(builder->getF32Type()).to(type);
  if (isFloat() != toFloat)
    return toFloat ? create<arith::SIToFPOp>(result, value)
                   : create<arith::FPToSIOp>(result, value);
  if (type.getIntOrFloatBitWidth() > from.getIntOrFloatBitWidth())
    return toFloat ? create<arith::ExtFOp>(result, value)
                   : create<arith::ExtSIOp>(result, value);
  if (type.isBF16())
    return truncateToBFloat(*this, result);
  return toFloat ? create<arith::TruncFOp>(result, value)
                 : create<arith::TruncIOp>(result, value);
}

static Scalar resolve(ScalarOrNumber operand, Scalar beside) {
  if (const double *number = std::get_if<double>(&operand))
    return beside.constant(*number);
  Scalar scalar = std::get<Scalar>(operand);
  Type type = beside.getType();
  if (isa<VectorType>(type) && !isa<VectorType>(scalar.getType()))
    return scalar.create<vector::BroadcastOp>(type, scalar);
  return scalar;
}

template <typename FloatOp, typename IntOp>
static Scalar createBinary(Scalar lhs, ScalarOrNumber rhs) {
  Scalar right = resolve(rhs, lhs);
  return lhs.isFloat() ? lhs.create<FloatOp>(lhs, right)
                       : lhs.create<IntOp>(lhs, right);
}

Scalar tx::operator+(Scalar lhs, ScalarOrNumber rhs) {
  return createBinary<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Scalar tx::operator-(Scalar lhs, ScalarOrNumber rhs) {
  return createBinary<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Scalar tx::operator-(double lhs, Scalar rhs) { return rhs.constant(lhs) - rhs; }
Scalar tx::operator*(Scalar lhs, ScalarOrNumber rhs) {
  return createBinary<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Scalar tx::operator/(Scalar lhs, ScalarOrNumber rhs) {
  return lhs.create<arith::DivFOp>(lhs, resolve(rhs, lhs));
}
Scalar tx::operator&(Scalar lhs, Scalar rhs) {
  return lhs.create<arith::AndIOp>(lhs, rhs);
}
Scalar tx::operator|(Scalar lhs, Scalar rhs) {
  return lhs.create<arith::OrIOp>(lhs, rhs);
}

Scalar tx::fusableProduct(Scalar lhs, Scalar rhs) {
  return rhs.create<arith::MulFOp>(lhs, rhs, arith::FastMathFlags::contract);
}

Scalar tx::fusableSum(Scalar lhs, Scalar rhs) {
  return lhs.create<arith::AddFOp>(lhs, rhs, arith::FastMathFlags::contract);
}

Scalar tx::compare(Predicate predicate, Scalar lhs, ScalarOrNumber rhs,
                   bool isUnsigned) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  // In the order of `Predicate`.
  static constexpr std::tuple<F, I, I> kForms[] = {
      {F::OEQ, I::eq, I::eq},   {F::UNE, I::ne, I::ne},
      {F::OLT, I::slt, I::ult}, {F::OLE, I::sle, I::ule},
      {F::OGT, I::sgt, I::ugt}, {F::OGE, I::sge, I::uge}};
  auto [floats, signeds, unsigneds] = kForms[static_cast<size_t>(predicate)];
  Scalar right = resolve(rhs, lhs);
  if (lhs.isFloat())
    return lhs.create<arith::CmpFOp>(floats, lhs, right);
  return lhs.create<arith::CmpIOp>(isUnsigned ? unsigneds : signeds, lhs,
                                   right);
}

Scalar tx::operator==(Scalar lhs, double rhs) {
  return compare(Predicate::Eq, lhs, rhs);
}
Scalar tx::operator!=(Scalar lhs, double rhs) {
  return compare(Predicate::Ne, lhs, rhs);
}
Scalar tx::operator<(Scalar lhs, ScalarOrNumber rhs) {
  return compare(Predicate::Lt, lhs, rhs);
}
Scalar tx::operator<=(Scalar lhs, ScalarOrNumber rhs) {
  return compare(Predicate::Le, lhs, rhs);
}
Scalar tx::operator>(Scalar lhs, ScalarOrNumber rhs) {
  return compare(Predicate::Gt, lhs, rhs);
}
Scalar tx::operator>=(Scalar lhs, ScalarOrNumber rhs) {
  return compare(Predicate::Ge, lhs, rhs);
}

Scalar tx::choose(Scalar condition, ScalarOrNumber onTrue,
                  ScalarOrNumber onFalse) {
  Scalar typed = std::get<Scalar>(
      std::holds_alternative<Scalar>(onTrue) ? onTrue : onFalse);
  Scalar trueValue = resolve(onTrue, typed);
  return typed.create<arith::SelectOp>(condition, trueValue,
                                       resolve(onFalse, typed));
}

Scalar tx::clamp(Scalar value, ScalarOrNumber low, ScalarOrNumber high) {
  Scalar lowest = resolve(low, value);
  Scalar highest = resolve(high, value);
  if (!value.isFloat())
    return value.create<arith::MinSIOp>(
        value.create<arith::MaxSIOp>(value, lowest), highest);
  Scalar raised = choose(value > lowest, value, lowest);
  return choose(raised < highest, raised, highest);
}

Scalar tx::isNaN(Scalar value) { return compare(Predicate::Ne, value, value); }

Scalar tx::floor(Scalar value) { return value.create<math::FloorOp>(value); }

Scalar tx::roundEven(Scalar value) {
  return value.create<math::RoundEvenOp>(value);
}

Type tx::getComputeType(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

Type tx::getSignless(Type type) {
  return type.isUnsignedInteger()
             ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth())
             : type;
}

static Scalar saturate(Scalar value, Type to) {
  unsigned width = to.getIntOrFloatBitWidth();
  bool isSigned = !isUnsigned(to);
  double limit = std::ldexp(1.0, static_cast<int>(width) - (isSigned ? 1 : 0));
  double belowLimit = value.getType().isF32()
                          ? std::nextafter(static_cast<float>(limit), 0.0F)
                          : std::nextafter(limit, 0.0);
  Scalar inRange =
      isSigned ? clamp(choose(isNaN(value), 0.0, value), -limit, belowLimit)
               : clamp(value, 0.0, belowLimit);
  Type type = getSignless(to);
  Scalar result = isSigned ? inRange.to(type)
                           : value.create<arith::FPToUIOp>(type, inRange);
  if (belowLimit >= limit - 1 && limit - 1 != limit)
    return result;
  // The largest integer is no float, so the clamp falls short of it.
  APInt largest =
      isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
  return choose(value >= limit, result.constant(largest), result);
}

Scalar tx::convert(Scalar value, Type from, Type to) {
  if (from == to)
    return value;
  value = value.to(getComputeType(value.getType()));
  if (to.isInteger(1))
    return value != 0.0;
  if (value.isFloat() && isa<IntegerType>(to))
    return saturate(value, to);
  Type type = getSignless(to);
  if (isUnsigned(from) && isa<FloatType>(to))
    return value.create<arith::UIToFPOp>(getComputeType(to), value).to(to);
  if (isUnsigned(from) &&
      to.getIntOrFloatBitWidth() > from.getIntOrFloatBitWidth())
    return value.create<arith::ExtUIOp>(type, value);
  return value.to(type);
}
