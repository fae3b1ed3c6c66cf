// Elementwise functions that are made of the dialect's primitives.

#include "Functions.h"

#include "Compositions.h"

#include <numbers>

using namespace mlir;
using namespace mlir::tx;

Value tx::clamp(GraphBuilder &b, Value x, Value low, Value high) {
  if (low)
    x = binary<MaxOp>(b, x, low);
  return high ? binary<MinOp>(b, x, high) : x;
}

Value tx::clamp(GraphBuilder &b, Value x, double low, double high) {
  return binary<MinOp>(b, binary<MaxOp>(b, x, low), high);
}

Value tx::isNaN(GraphBuilder &b, Value x) {
  return compare(b, Predicate::Ne, x, x);
}

Value tx::reciprocal(GraphBuilder &b, Value x) {
  return binary<DivOp>(b, scalarLike(b, x, 1), x);
}

Value tx::rsqrt(GraphBuilder &b, Value x) {
  return computeWidened(
      b, x, [&](Value wide) { return reciprocal(b, b.create<SqrtOp>(wide)); });
}

Value tx::square(GraphBuilder &b, Value x) { return binary<MulOp>(b, x, x); }

Value tx::relu6(GraphBuilder &b, Value x) { return clamp(b, x, 0.0, 6.0); }

Value tx::relu(GraphBuilder &b, Value x) { return binary<MaxOp>(b, x, 0); }

Value tx::leakyRelu(GraphBuilder &b, Value x, Value slope) {
  Value isNegative = compare(b, Predicate::Lt, x, 0);
  return where(b, isNegative, binary<MulOp>(b, x, slope), x);
}

Value tx::exponentialUnit(GraphBuilder &b, Value x, double alpha, double width,
                          double gain) {
  return computeWidened(b, x, [&](Value wide) {
    Value curve =
        b.create<Expm1Op>(width == 1 ? wide : binary<DivOp>(b, wide, width));
    Value isNegative = compare(b, Predicate::Lt, wide, 0);
    Value unit = where(b, isNegative, binary<MulOp>(b, curve, alpha), wide);
    return gain == 1 ? unit : binary<MulOp>(b, unit, gain);
  });
}

Value tx::softsign(GraphBuilder &b, Value x) {
  return binary<DivOp>(b, x, binary<AddOp>(b, b.create<AbsOp>(x), 1));
}

Value tx::sigmoid(GraphBuilder &b, Value x) {
  return computeWidened(b, x, [&](Value wide) {
    Value decay = b.create<ExpOp>(b.create<NegOp>(wide));
    return reciprocal(b, binary<AddOp>(b, decay, 1));
  });
}

Value tx::hardSigmoid(GraphBuilder &b, Value x, double alpha, double beta) {
  return computeWidened(b, x, [&](Value wide) {
    return clamp(b, binary<AddOp>(b, binary<MulOp>(b, wide, alpha), beta), 0.0,
                 1.0);
  });
}

Value tx::hardSwish(GraphBuilder &b, Value x) {
  return computeWidened(b, x, [&](Value wide) {
    return binary<MulOp>(b, wide, hardSigmoid(b, wide, 1.0 / 6, 0.5));
  });
}

Value tx::softplus(GraphBuilder &b, Value x) {
  return computeWidened(b, x, [&](Value wide) {
    Value decay = b.create<ExpOp>(b.create<NegOp>(b.create<AbsOp>(wide)));
    Value excess = b.create<Log1pOp>(decay);
    return binary<AddOp>(b, relu(b, wide), excess);
  });
}

/// Twice the standard normal distribution function, less 1.
static Value getGeluGate(GraphBuilder &b, Value x, bool approximate) {
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  if (!approximate)
    return b.create<ErfOp>(binary<MulOp>(b, x, 1 / sqrt2));
  Value cube = binary<MulOp>(b, binary<MulOp>(b, x, x), x);
  Value inner = binary<AddOp>(b, x, binary<MulOp>(b, cube, 0.044715));
  return b.create<TanhOp>(binary<MulOp>(b, inner, sqrt2 * inv_sqrtpi));
}

Value tx::gelu(GraphBuilder &b, Value x, bool approximate) {
  return computeWidened(b, x, [&](Value wide) {
    Value gate = binary<AddOp>(b, getGeluGate(b, wide, approximate), 1);
    return binary<MulOp>(b, binary<MulOp>(b, wide, 0.5), gate);
  });
}
