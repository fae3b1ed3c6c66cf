// Elementwise steps.

#include "Elements.h"
#include "Operands.h"
#include "Steps.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// Adds one of `OpTys`.
template <typename... OpTys>
static Value addOneOf(Draft &d, ValueRange operands) {
  using Add = Value (*)(Draft &, ValueRange);
  return d.among<Add>({[](Draft &draft, ValueRange values) -> Value {
    return draft.add<OpTys>(values);
  }...})(d, operands);
}

/// `x` and a partner, in either order.
static SmallVector<Value, 2> drawPair(Draft &d, Value x) {
  Value y = addOperandLike(d, d.getType(x), x);
  if (d.chance(35))
    return {y, x};
  return {x, y};
}

static Value addSignChange(Draft &d, Value x) {
  return addOneOf<NegOp, AbsOp, SignOp>(d, toNumber(d, x));
}

static Value addRounding(Draft &d, Value x) {
  return addOneOf<SqrtOp, FloorOp, CeilOp, RoundOp, TruncOp>(d, toFloat(d, x));
}

static Value addFunction(Draft &d, Value x) {
  return addOneOf<ExpOp, Expm1Op, LogOp, Log1pOp, Log2Op, ErfOp, SinOp, CosOp,
                  TanOp, AsinOp, AcosOp, AtanOp, SinhOp, CoshOp, TanhOp,
                  AsinhOp, AcoshOp, AtanhOp>(d, toFloat(d, x));
}

static Value addArithmetic(Draft &d, Value x) {
  return addOneOf<AddOp, AddOp, SubOp, MulOp, MulOp, MinOp, MaxOp>(
      d, drawPair(d, toNumber(d, x)));
}

static Value addPow(Draft &d, Value x) {
  x = toNumber(d, x);
  if (d.flag())
    return addOneOf<PowOp>(d, drawPair(d, x));
  double exponent = d.among({-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0, 7.0});
  return d.add<PowOp>(x, addSplatLike(d, x, exponent));
}

static Value addDivision(Draft &d, Value x) {
  SmallVector<Value, 2> pair = drawPair(d, toNumber(d, x));
  Value &divisor = pair[1];
  if (!isFloatType(d.getType(divisor)) &&
      llvm::is_contained(Doubles(d.getEstimate(divisor).value), 0.0))
    divisor = d.add<OrOp>(divisor, addSplatLike(d, divisor, 1));
  return addOneOf<DivOp, DivOp, FloorDivOp, RemOp, ModOp>(d, pair);
}

static Value addLogic(Draft &d, Value x) {
  if (d.getType(x) != ElementType::I1)
    x = toInteger(d, x);
  if (d.chance(25))
    return d.add<NotOp>(x);
  return addOneOf<AndOp, OrOp, XorOp>(d, drawPair(d, x));
}

static Value addShift(Draft &d, Value x) {
  return addOneOf<ShlOp, ShrOp>(d, drawPair(d, toInteger(d, x)));
}

static Value addCast(Draft &d, Value x) { return toType(d, x, d.drawType()); }

static Value addBitcast(Draft &d, Value x) {
  x = toNumber(d, x);
  ElementType type = d.drawType();
  while (type == ElementType::I1 ||
         getByteWidth(type) != getByteWidth(d.getType(x)))
    type = d.drawType();
  Value y = d.add<BitcastOp>(
      cast<TensorType>(x.getType()).clone(getMlirType(x.getContext(), type)),
      x);
  // Arithmetic makes such a NaN quiet, so `y * 1` would not have the bits of
  // `y`.
  auto elements = toElementsAttr(x.getContext(), d.getEstimate(y).value);
  if (isFloatType(type) && llvm::any_of(elements.getValues<APFloat>(),
                                        std::mem_fn(&APFloat::isSignaling)))
    return {};
  return y;
}

static Value addCompare(Draft &d, Value x) {
  SmallVector<Value, 2> pair = drawPair(d, x);
  return d.add<CompareOp>(drawCase<Predicate>(d), pair[0], pair[1]);
}

static Value addSelect(Draft &d, Value x) {
  if (d.getType(x) == ElementType::I1 && d.chance(70)) {
    SmallVector<Value, 2> pair =
        drawPair(d, addOperandLike(d, d.drawType(), x));
    return d.add<SelectOp>(x, pair[0], pair[1]);
  }
  SmallVector<Value, 2> pair = drawPair(d, x);
  Value condition =
      d.flag() ? addOperandLike(d, ElementType::I1, x)
               : d.add<CompareOp>(drawCase<Predicate>(d), pair[0], pair[1]);
  return d.add<SelectOp>(condition, pair[0], pair[1]);
}

ArrayRef<WeightedStep> test::getMathSteps() {
  static constexpr WeightedStep kSteps[] = {
      {addSignChange, 4},  {addRounding, 5}, {addFunction, 9},
      {addArithmetic, 20}, {addPow, 2},      {addDivision, 6},
      {addLogic, 4},       {addShift, 2},    {addCast, 7},
      {addBitcast, 2},     {addCompare, 4},  {addSelect, 5}};
  return kSteps;
}
