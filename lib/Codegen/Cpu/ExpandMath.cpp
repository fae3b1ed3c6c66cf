// The common functions of `f32` as plain arithmetic, which vectors can share.
// Upstream's expansions flush subnormal numbers, and its `tanh` is less exact.
// Nothing here may be contracted: a value that two kernels both compute must be
// the same in both.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tensor-opt/Codegen/Passes.h"

#include <limits>
#include <numbers>

namespace mlir::tx {
#define GEN_PASS_DEF_CPUEXPANDMATHPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using arith::CmpFPredicate;

/// `ln 2` in two parts. The first is so short that its multiples are exact.
constexpr double kLn2High = 355.0 / 512;
constexpr double kLn2Low = std::numbers::ln2 - kLn2High;
constexpr int kMantissaBits = 23;
constexpr int kExponentBias = 127;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace {
class Expander {
public:
  explicit Expander(Operation *op) : b(op->getLoc(), op) {}

  Value exp(Value x);
  Value log(Value x);
  Value tanh(Value x);
  Value erf(Value x);

private:
  Value real(double value) {
    return arith::ConstantOp::create(
        b, b.getF32FloatAttr(static_cast<float>(value)));
  }
  Value integer(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 32);
  }
  Value add(Value lhs, Value rhs) { return arith::AddFOp::create(b, lhs, rhs); }
  Value sub(Value lhs, Value rhs) { return arith::SubFOp::create(b, lhs, rhs); }
  Value mul(Value lhs, Value rhs) { return arith::MulFOp::create(b, lhs, rhs); }
  Value div(Value lhs, Value rhs) { return arith::DivFOp::create(b, lhs, rhs); }
  Value toBits(Value x) {
    return arith::BitcastOp::create(b, b.getI32Type(), x);
  }
  Value fromBits(Value x) {
    return arith::BitcastOp::create(b, b.getF32Type(), x);
  }
  Value is(Value x, CmpFPredicate relation, double bound) {
    return arith::CmpFOp::create(b, relation, x, real(bound));
  }
  Value choose(Value condition, Value onTrue, Value onFalse) {
    return arith::SelectOp::create(b, condition, onTrue, onFalse);
  }
  Value limit(Value x, CmpFPredicate beyond, double bound) {
    Value isBeyond = is(x, beyond, bound);
    return choose(isBeyond, real(bound), x);
  }
  /// The coefficients start with the constant term.
  Value polynomial(Value x, ArrayRef<double> coefficients);
  Value powerOfTwo(Value exponent);

  ImplicitLocOpBuilder b;
};
} // namespace

Value Expander::polynomial(Value x, ArrayRef<double> coefficients) {
  Value sum = real(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back())) {
    sum = mul(sum, x);
    sum = add(sum, real(coefficient));
  }
  return sum;
}

Value Expander::powerOfTwo(Value exponent) {
  Value biased = arith::AddIOp::create(b, exponent, integer(kExponentBias));
  return fromBits(arith::ShLIOp::create(b, biased, integer(kMantissaBits)));
}

// exp(x) = 2^n exp(r), with r = x - n ln 2 at most half of ln 2.
Value Expander::exp(Value x) {
  x = limit(limit(x, CmpFPredicate::OLT, -104), CmpFPredicate::OGT, 89);
  // Adding this rounds to an integer, and leaves it in the low bits.
  Value shifter = real(3 << (kMantissaBits - 1));
  Value shifted = add(mul(x, real(std::numbers::log2e)), shifter);
  Value n = sub(shifted, shifter);
  Value r = sub(x, mul(n, real(kLn2High)));
  r = sub(r, mul(n, real(kLn2Low)));
  Value series = polynomial(
      r, {1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040});
  Value excess = add(mul(mul(r, r), series), r);
  Value result = add(excess, real(1));

  // In two steps, since 2^n may be out of range though the result is not.
  Value exponent = toBits(shifted);
  exponent = arith::SubIOp::create(b, exponent, toBits(shifter));
  Value half = arith::ShRSIOp::create(b, exponent, integer(1));
  result = mul(result, powerOfTwo(half));
  return mul(result, powerOfTwo(arith::SubIOp::create(b, exponent, half)));
}

// log(2^n (1 + f)) = n ln 2 + 2 atanh(s), with s = f / (2 + f) and 1 + f within
// a factor of sqrt 2 of 1.
Value Expander::log(Value x) {
  Value isSubnormal =
      is(x, CmpFPredicate::OLT, std::numeric_limits<float>::min());
  Value scaled = mul(x, real(1 << kMantissaBits));
  Value bits = toBits(choose(isSubnormal, scaled, x));
  Value offset =
      arith::SubIOp::create(b, bits, toBits(real(std::numbers::sqrt2 / 2)));
  Value exponent = arith::ShRSIOp::create(b, offset, integer(kMantissaBits));
  Value removed = arith::ShLIOp::create(b, exponent, integer(kMantissaBits));
  Value mantissa = fromBits(arith::SubIOp::create(b, bits, removed));
  Value n = arith::SIToFPOp::create(b, b.getF32Type(), exponent);
  n = choose(isSubnormal, sub(n, real(kMantissaBits)), n);

  Value f = sub(mantissa, real(1));
  Value s = div(f, add(f, real(2)));
  Value square = mul(s, s);
  Value tail =
      mul(square, polynomial(square, {2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9}));
  // 2s = f - sf, which keeps the leading term exact.
  Value correction = mul(s, sub(f, tail));
  correction = sub(correction, mul(n, real(kLn2Low)));
  Value result = sub(f, correction);
  result = add(result, mul(n, real(kLn2High)));

  auto define = [&](CmpFPredicate relation, double bound, double value) {
    Value applies = is(x, relation, bound);
    result = choose(applies, real(value), result);
  };
  define(CmpFPredicate::OEQ, kInfinity, kInfinity);
  define(CmpFPredicate::OEQ, 0, -kInfinity);
  define(CmpFPredicate::ULT, 0, std::numeric_limits<double>::quiet_NaN());
  return result;
}

// Near 0 five levels of the continued fraction; else 1 - 2 / (exp(2x) + 1).
Value Expander::tanh(Value x) {
  Value size = math::AbsFOp::create(b, x);
  Value square = mul(x, x);
  Value above = mul(mul(size, square), polynomial(square, {315, 14}));
  Value near = sub(size, div(above, polynomial(square, {945, 420, 15})));

  Value one = real(1);
  Value sum = add(exp(add(size, size)), one);
  Value far = sub(one, div(real(2), sum));
  return math::CopySignOp::create(
      b, choose(is(size, CmpFPredicate::OLT, 0.625), near, far), x);
}

// Near 0 a polynomial; else 1 - exp(p(x)), with p fitted to log(erfc(x)).
Value Expander::erf(Value x) {
  Value size = math::AbsFOp::create(b, x);
  Value excess =
      polynomial(mul(x, x), {0.12837917, -0.37612626, 0.112836, -0.026854442,
                             0.005189532, -0.00080208055, 7.8889745e-05});
  Value near = add(mul(size, excess), size);

  // From 4 on, the result rounds to 1.
  Value bounded = limit(size, CmpFPredicate::OGT, 4);
  Value rest = exp(polynomial(sub(bounded, real(1)),
                              {-1.8496056, -2.638966, -0.8431274, -0.041458946,
                               0.009811217, -0.0017609244, 0.00016679193}));
  Value far = sub(real(1), rest);
  return math::CopySignOp::create(
      b, choose(is(size, CmpFPredicate::OLT, 1), near, far), x);
}

template <typename OpTy>
static void expandAll(Operation *root, Value (Expander::*expand)(Value)) {
  root->walk([&](OpTy op) {
    if (!op.getType().isF32())
      return;
    op.replaceAllUsesWith((Expander(op).*expand)(op.getOperand()));
    op.erase();
  });
}

namespace {
struct CpuExpandMathPass : tx::impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  void runOnOperation() override {
    expandAll<math::ExpOp>(getOperation(), &Expander::exp);
    expandAll<math::LogOp>(getOperation(), &Expander::log);
    expandAll<math::TanhOp>(getOperation(), &Expander::tanh);
    expandAll<math::ErfOp>(getOperation(), &Expander::erf);
  }
};
} // namespace
