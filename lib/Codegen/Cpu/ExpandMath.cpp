// The common functions of `f32` as plain arithmetic, on scalars and vectors.
// Upstream's expansions flush subnormal numbers, and its `tanh` is less exact.
// Nothing is left for LLVM to contract: a value that two kernels both compute
// must be the same in both.

#include "FloatBuilder.h"
#include "VectorTarget.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

#include <limits>
#include <numbers>

namespace mlir::tx {
#define GEN_PASS_DEF_CPUEXPANDMATHPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;
using arith::CmpFPredicate;

/// `ln 2` in two parts. The first is so short that its multiples are exact.
constexpr double kLn2High = 355.0 / 512;
constexpr double kLn2Low = std::numbers::ln2 - kLn2High;

namespace {
/// The functions that are computed in `f32`.
class SingleMath : FloatBuilder {
public:
  SingleMath(Operation *op, bool hasFma)
      : FloatBuilder(op, Float32Type::get(op->getContext()), hasFma) {}

  Value exp(Value x);
  Value log(Value x);
  Value tanh(Value x);
  Value erf(Value x);
};
} // namespace

// exp(x) = 2^n exp(r), with r = x - n ln 2 at most half of ln 2.
Value SingleMath::exp(Value x) {
  x = limit(limit(x, CmpFPredicate::OLT, -104), CmpFPredicate::OGT, 89);
  Value shifter = getShifter();
  Value shifted = mulAdd(x, real(std::numbers::log2e), shifter);
  Value n = sub(shifted, shifter);
  Value r = mulAdd(n, real(-kLn2High), x);
  r = mulAdd(n, real(-kLn2Low), r);
  Value series = polynomial(
      r, {1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040});
  Value excess = mulAdd(mul(r, r), series, r);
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
Value SingleMath::log(Value x) {
  Value isSubnormal =
      is(x, CmpFPredicate::OLT, std::numeric_limits<float>::min());
  Value scaled = mul(x, real(1 << mantissaBits));
  Value bits = toBits(choose(isSubnormal, scaled, x));
  Value offset =
      arith::SubIOp::create(b, bits, toBits(real(std::numbers::sqrt2 / 2)));
  Value exponent = arith::ShRSIOp::create(b, offset, integer(mantissaBits));
  Value removed = arith::ShLIOp::create(b, exponent, integer(mantissaBits));
  Value mantissa = fromBits(arith::SubIOp::create(b, bits, removed));
  Value n = arith::SIToFPOp::create(b, shaped(element), exponent);
  n = choose(isSubnormal, sub(n, real(mantissaBits)), n);

  Value f = sub(mantissa, real(1));
  Value s = div(f, add(f, real(2)));
  Value square = mul(s, s);
  Value tail =
      mul(square, polynomial(square, {2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9}));
  // 2s = f - sf, which keeps the leading term exact.
  Value correction = mul(s, sub(f, tail));
  correction = mulAdd(n, real(-kLn2Low), correction);
  Value result = sub(f, correction);
  result = mulAdd(n, real(kLn2High), result);
  return finishLog(x, result);
}

// Near 0 five levels of the continued fraction; else 1 - 2 / (exp(2x) + 1).
Value SingleMath::tanh(Value x) {
  Value size = abs(x);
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
Value SingleMath::erf(Value x) {
  Value size = abs(x);
  Value excess =
      polynomial(mul(x, x), {0.12837917, -0.37612626, 0.112836, -0.026854442,
                             0.005189532, -0.00080208055, 7.8889745e-05});
  Value near = mulAdd(size, excess, size);

  // From 4 on, the result rounds to 1.
  Value bounded = limit(size, CmpFPredicate::OGT, 4);
  Value rest = exp(polynomial(sub(bounded, real(1)),
                              {-1.8496056, -2.638966, -0.8431274, -0.041458946,
                               0.009811217, -0.0017609244, 0.00016679193}));
  Value far = sub(real(1), rest);
  return math::CopySignOp::create(
      b, choose(is(size, CmpFPredicate::OLT, 1), near, far), x);
}

/// Null if `op` is left to the C library or to an instruction.
static Value expandFunction(Operation *op, bool hasFma) {
  SingleMath single(op, hasFma);
  Value x = op->getOperand(0);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](math::ExpOp) { return single.exp(x); })
      .Case([&](math::LogOp) { return single.log(x); })
      .Case([&](math::TanhOp) { return single.tanh(x); })
      .Case([&](math::ErfOp) { return single.erf(x); })
      .Default([&](Operation *) { return expandInDouble(op, hasFma); });
}

namespace {
struct CpuExpandMathPass : tx::impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<VectorTarget> found =
        VectorTarget::get({triple, cpu, features}, UnknownLoc::get(context));
    hasFma = succeeded(found) && found->hasFma;
    return found;
  }

  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      if (!isa_and_nonnull<math::MathDialect>(op->getDialect()))
        return;
      Type type = op->getResult(0).getType();
      if (isa<TensorType>(type) || !getElementTypeOrSelf(type).isF32())
        return;
      if (Value result = expandFunction(op, hasFma)) {
        op->getResult(0).replaceAllUsesWith(result);
        op->erase();
      }
    });
  }

  bool hasFma = false;
};
} // namespace
