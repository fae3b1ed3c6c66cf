// Upstream's expansions have no `f64` and flush subnormal numbers, and its
// `tanh` is less exact. A series ends where its next term is far below a unit
// in the last place.

#include "FloatMath.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tx;

Scalar tx::operator-(Scalar x) { return x.create<arith::NegFOp>(x); }

Scalar tx::operator/(double lhs, Scalar rhs) { return rhs.constant(lhs) / rhs; }

Scalar tx::operator&(Scalar lhs, int64_t mask) {
  unsigned width = getElementTypeOrSelf(lhs.getType()).getIntOrFloatBitWidth();
  return lhs & lhs.constant(APInt(width, mask, /*isSigned=*/true));
}

Scalar tx::operator<<(Scalar lhs, int count) {
  return lhs.create<arith::ShLIOp>(lhs, lhs.constant(count));
}

Scalar tx::operator>>(Scalar lhs, int count) {
  return lhs.create<arith::ShRUIOp>(lhs, lhs.constant(count));
}

Scalar tx::absolute(Scalar x) { return x.create<math::AbsFOp>(x); }

Scalar tx::squareRoot(Scalar x) { return x.create<math::SqrtOp>(x); }

Scalar tx::copySign(Scalar size, Scalar sign) {
  return size.create<math::CopySignOp>(size, sign);
}

Scalar tx::isWhole(Scalar x) {
  return compare(Predicate::Eq, x, x.create<math::TruncOp>(x));
}

Scalar tx::atLeast(Scalar x, double bound) {
  return choose(x < bound, bound, x);
}

Scalar tx::atMost(Scalar x, double bound) {
  return choose(x > bound, bound, x);
}

static Scalar bitcast(Scalar x, Type type) {
  if (auto vector = dyn_cast<VectorType>(x.getType()))
    type = vector.clone(type);
  return x.create<arith::BitcastOp>(type, x);
}

Scalar tx::bitsOf(Scalar x) {
  unsigned width = getElementTypeOrSelf(x.getType()).getIntOrFloatBitWidth();
  return bitcast(x, x.getBuilder().getIntegerType(width));
}

Scalar tx::floatOf(Scalar bits) {
  Builder &builder = bits.getBuilder();
  bool isSingle = getElementTypeOrSelf(bits.getType()).isInteger(32);
  return bitcast(bits, isSingle ? builder.getF32Type() : builder.getF64Type());
}

Scalar tx::branch(Scalar condition, function_ref<Scalar()> onTrue,
                  function_ref<Scalar()> onFalse) {
  ImplicitLocOpBuilder &builder = condition.getBuilder();
  // The regions are built with `builder` itself, which the scalars refer to.
  auto yield = [&](function_ref<Scalar()> side) {
    return [&builder, side](OpBuilder &, Location) {
      scf::YieldOp::create(builder, Value(side()));
    };
  };
  auto choice =
      scf::IfOp::create(builder, condition, yield(onTrue), yield(onFalse));
  return {builder, choice.getResult(0)};
}

std::optional<double> tx::getConstantFloat(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  APFloat number(0.0F);
  if (!matchPattern(value, m_ConstantFloat(&number)))
    return std::nullopt;
  return number.convertToDouble();
}

Scalar tx::finishLog(Scalar x, Scalar result) {
  result = choose(x == kInfinity, kInfinity, result);
  result = choose(x == 0.0, -kInfinity, result);
  return choose(x >= 0.0, result, kNaN);
}

FloatMath::FloatMath(FloatType type, bool hasFma)
    : type(type), hasFma(hasFma),
      mantissaBits(static_cast<int>(type.getFPMantissaWidth()) - 1),
      bias(APFloat::semanticsMaxExponent(type.getFloatSemantics())) {}

Scalar FloatMath::mulAdd(Scalar x, ScalarOrNumber y, ScalarOrNumber z) const {
  if (!hasFma)
    return x * y + z;
  auto resolve = [&](ScalarOrNumber operand) {
    const double *number = std::get_if<double>(&operand);
    return number ? x.constant(*number) : std::get<Scalar>(operand);
  };
  Scalar factor = resolve(y);
  return x.create<math::FmaOp>(x, factor, resolve(z));
}

Scalar FloatMath::polynomial(Scalar x, ArrayRef<double> coefficients) const {
  Scalar sum = x.constant(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient);
  return sum;
}

Scalar FloatMath::series(Scalar x, int degree,
                         function_ref<double(int)> coefficient) const {
  return polynomial(
      x, llvm::map_to_vector(llvm::seq_inclusive(0, degree), coefficient));
}

double FloatMath::inverseFactorial(int n) {
  double factorial = 1;
  for (int factor = 2; factor <= n; ++factor)
    factorial *= factor;
  return 1 / factorial;
}

double FloatMath::getShifter() const { return std::ldexp(1.5, mantissaBits); }

Scalar FloatMath::powerOfTwo(Scalar exponent) const {
  return floatOf((exponent + double(bias)) << mantissaBits);
}

Scalar FloatMath::scale(Scalar x, Scalar exponent) const {
  Scalar half = x.create<arith::ShRSIOp>(exponent, exponent.constant(1));
  x = x * powerOfTwo(half);
  return x * powerOfTwo(exponent - half);
}

double FloatMath::getLn2High() const {
  // NOLINTNEXTLINE(modernize-use-std-numbers): cut short on purpose.
  return byPrecision(355.0 / 512, 0x1.62e42ffp-1);
}

double FloatMath::getLn2Low() const {
  return std::numbers::ln2 - getLn2High() + kLn2Rest;
}

FloatMath::Reduced FloatMath::reduceExp(Scalar x) const {
  x = atMost(atLeast(x, -getExpLimit()), getExpLimit());
  Scalar shifter = x.constant(getShifter());
  Scalar shifted = mulAdd(x, std::numbers::log2e, shifter);
  Scalar n = shifted - shifter;
  Scalar exponent = bitsOf(shifted);
  return {n, exponent - bitsOf(shifter), mulAdd(n, -getLn2High(), x)};
}

Scalar FloatMath::expTail(Scalar r) const {
  return series(r, byPrecision(5, 11),
                [](int k) { return inverseFactorial(k + 2); });
}

FloatMath::Reduced FloatMath::splitExp(Scalar x) const {
  auto [n, exponent, r] = reduceExp(x);
  r = mulAdd(n, -getLn2Low(), r);
  Scalar tail = expTail(r);
  return {n, exponent, mulAdd(r * r, tail, r)};
}

Scalar FloatMath::exp(Scalar x) const {
  Reduced power = splitExp(x);
  return scale(power.rest + 1.0, power.exponent);
}

FloatMath::Reduced FloatMath::reduceLog(Scalar x) const {
  Scalar isSubnormal = x < std::ldexp(1.0, 1 - bias);
  Scalar bits =
      bitsOf(choose(isSubnormal, x * std::ldexp(1.0, mantissaBits), x));
  Scalar offset = bits - bitsOf(x.constant(std::numbers::sqrt2 / 2));
  Scalar exponent =
      x.create<arith::ShRSIOp>(offset, offset.constant(mantissaBits));
  Scalar mantissa = floatOf(bits - (exponent << mantissaBits));
  exponent = choose(isSubnormal, exponent - double(mantissaBits), exponent);
  return {exponent.to(type), exponent, mantissa - 1.0};
}

// log(1 + f) = 2 atanh(s), with s = f / (2 + f). The leading term stays exact,
// since 2s = f - sf.
Scalar FloatMath::logDeficit(Scalar f) const {
  Scalar s = f / (f + 2.0);
  Scalar square = s * s;
  Scalar tail = square * series(square, byPrecision(3, 9),
                                [](int k) { return 2.0 / (2 * k + 3); });
  return s * (f - tail);
}

Scalar FloatMath::log(Scalar x) const {
  auto [n, exponent, f] = reduceLog(x);
  Scalar deficit = mulAdd(n, -getLn2Low(), logDeficit(f));
  return finishLog(x, mulAdd(n, getLn2High(), f - deficit));
}

// Near 0, five or eight levels of x / (1 + x^2 / (3 + x^2 / (5 + ...))), as x
// less a quotient; else 1 - 2 / (exp(2x) + 1).
Scalar FloatMath::tanh(Scalar x) const {
  Scalar size = absolute(x);
  Scalar square = x * x;
  Scalar above = polynomial(square, byPrecision<ArrayRef<double>>(
                                        {315, 14}, {675675, 45045, 594, 1}));
  Scalar below =
      polynomial(square, byPrecision<ArrayRef<double>>(
                             {945, 420, 15}, {2027025, 945945, 51975, 630, 1}));
  Scalar near = size - size * square * above / below;
  Scalar far = 1.0 - 2.0 / (exp(size + size) + 1.0);
  return copySign(choose(size < 0.625, near, far), x);
}

// The fits are by least squares at Chebyshev nodes, weighted by their effect on
// the result.

/// `erf(x) / x - 1` in powers of `x^2`, up to 1.
constexpr double kErfNearSingle[] = {0.12837917,   -0.37612626, 0.112836,
                                     -0.026854442, 0.005189532, -0.00080208055,
                                     7.8889745e-05};
constexpr double kErfNearDouble[] = {
    0.12837916709551256,     -0.3761263890318347,     0.11283791670943219,
    -0.026866170643026575,   0.005223977605729029,    -0.000854832591965114,
    0.0001205529346521502,   -1.4924712509522804e-05, 1.6447154868122808e-06,
    -1.6206608356867929e-07, 1.3712628814674872e-08,  -7.783072047256754e-10};

/// `log(erfc(x))` in powers of `x - 1`, until `erf` rounds to 1 at 4 or at 6.
constexpr double kErfFarSingle[] = {-1.8496056,   -2.638966,   -0.8431274,
                                    -0.041458946, 0.009811217, -0.0017609244,
                                    0.00016679193};
constexpr double kErfFarDouble[] = {
    -1.8496055099332485,     -2.6389675142347184,     -0.8431072563625238,
    -0.04156109796028433,    0.010033824488733472,    -0.0019778968714986487,
    0.00023729886634167143,  2.6344513384873395e-05,  -2.7291840844427346e-05,
    9.800044956265701e-06,   -2.2617964439060635e-06, 3.0073274958860255e-07,
    6.3524443088879405e-09,  -1.3392634204992272e-08, 3.1128296301802175e-09,
    -3.5277904910484127e-10, 1.690216561097586e-11};

Scalar FloatMath::erf(Scalar x) const {
  Scalar size = absolute(x);
  Scalar excess = polynomial(
      x * x, byPrecision<ArrayRef<double>>(kErfNearSingle, kErfNearDouble));
  Scalar near = mulAdd(size, excess, size);
  Scalar far = 1.0 - exp(polynomial(atMost(size, byPrecision(4, 6)) - 1.0,
                                    byPrecision<ArrayRef<double>>(
                                        kErfFarSingle, kErfFarDouble)));
  return copySign(choose(size < 1.0, near, far), x);
}
