// The compositions that compute.

#include "Compositions.h"
#include "SmallTensors.h"

using namespace mlir;
using namespace mlir::tx;

Value tx::castTo(GraphBuilder &b, Value input, Type elementType) {
  if (b.hasFailed())
    return {};
  auto type = cast<RankedTensorType>(input.getType());
  if (type.getElementType() == elementType)
    return input;
  return b.create<CastOp>(type.clone(elementType), input);
}

Value tx::scalarLike(GraphBuilder &b, Value like, double value) {
  return b.hasFailed() ? Value()
                       : b.getScalar(getElementTypeOrSelf(like), value);
}

Value tx::fullLike(GraphBuilder &b, Value like, double value) {
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(like);
  return broadcastTo(b, scalarLike(b, like, value), shape);
}

Value tx::compare(GraphBuilder &b, Predicate predicate, Value lhs, Value rhs) {
  std::array operands{lhs, rhs};
  broadcastTogether(b, operands);
  return b.create<CompareOp>(predicate, operands[0], operands[1]);
}

Value tx::compare(GraphBuilder &b, Predicate predicate, Value lhs, double rhs) {
  return compare(b, predicate, lhs, scalarLike(b, lhs, rhs));
}

Value tx::where(GraphBuilder &b, Value condition, Value onTrue, Value onFalse) {
  std::array operands{condition, onTrue, onFalse};
  broadcastTogether(b, operands);
  return b.create<SelectOp>(operands[0], operands[1], operands[2]);
}

static Size countIntegers(GraphBuilder &b, Size start, Size limit, Size step) {
  if (start.is(0) && step.is(1) && b.getSizeTable().isNonNegative(limit))
    return limit;
  Size low = select(step < 0, limit, start);
  Size high = select(step < 0, start, limit);
  // Differences are unsigned here, so no operands overflow them.
  Size distance = high - low;
  Size stride = select(step == 0, 1, max(step, -step));
  return select(low < high, (distance - 1) / stride + 1, 0);
}

static Size countFloats(GraphBuilder &b, Value start, Value limit, Value step) {
  Type f64 = b.getOpBuilder().getF64Type();
  Value from = castTo(b, start, f64);
  Value distance = binary<SubOp>(b, castTo(b, limit, f64), from);
  Value steps = binary<DivOp>(b, distance, castTo(b, step, f64));
  return max(getSize(b, b.create<CeilOp>(steps)), 0);
}

Value tx::range(GraphBuilder &b, Value start, Value limit, Value step) {
  b.require(getCondition(b, compare(b, Predicate::Ne, step, 0)),
            "the step of a range is 0");
  if (b.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(start);
  Size count;
  bool isIota = false;
  if (isa<FloatType>(type)) {
    count = countFloats(b, start, limit, step);
  } else {
    Size first = getSize(b, start);
    Size stride = getSize(b, step);
    count = countIntegers(b, first, getSize(b, limit), stride);
    isIota = first.is(0) && stride.is(1);
  }
  Value indices = iota(b, type, count, 0);
  if (isIota)
    return indices;
  return binary<AddOp>(b, binary<MulOp>(b, indices, step), start);
}

Value tx::matmul(GraphBuilder &b, Value lhs, Value rhs) {
  if (b.hasFailed())
    return {};
  if (getRank(lhs) == 0 || getRank(rhs) == 0)
    return b.fail("a matrix product cannot take rank 0");
  if (getRank(rhs) == 1)
    return squeeze(b, matmul(b, lhs, unsqueeze(b, rhs, -1)), -1);
  if (getRank(lhs) == 1)
    return squeeze(b, matmul(b, unsqueeze(b, lhs, 0), rhs), -2);

  Shape left = b.getShape(lhs);
  Shape right = b.getShape(rhs);
  Shape batch = broadcastShapes(b, ArrayRef(left).drop_back(2),
                                ArrayRef(right).drop_back(2));
  auto widen = [&](Value operand, ArrayRef<Size> shape) {
    Shape full = batch;
    llvm::append_range(full, shape.take_back(2));
    return broadcastTo(b, operand, full);
  };
  lhs = widen(lhs, left);
  return b.create<MatmulOp>(lhs, widen(rhs, right));
}

Value tx::computeWidened(GraphBuilder &b, Value input,
                         function_ref<Value(Value)> compute) {
  if (b.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(input);
  if (!type.isF16() && !type.isBF16())
    return compute(input);
  Value wide = castTo(b, input, b.getOpBuilder().getF32Type());
  return wide ? castTo(b, compute(wide), type) : Value();
}

Value tx::interpolateAsFloat(GraphBuilder &b, Value input,
                             function_ref<Value(Value)> interpolate) {
  if (b.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(input);
  if (isa<FloatType>(type))
    return interpolate(input);
  if (type.isInteger(1))
    return b.fail("booleans cannot be interpolated");
  OpBuilder &builder = b.getOpBuilder();
  Type exact = type.getIntOrFloatBitWidth() <= 16 ? builder.getF32Type()
                                                  : builder.getF64Type();
  Value wide = castTo(b, input, exact);
  return wide ? castTo(b, b.create<RoundOp>(interpolate(wide)), type) : Value();
}
