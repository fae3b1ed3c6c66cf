// Lowerings of the elementwise ops.

#include "Combine.h"
#include "Lowering.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// One element of each operand, with 16-bit floats widened.
struct Operands {
  Scalar a;
  Scalar b;
  bool isUnsigned = false;
  /// The type before widening.
  Type storedType;
  bool isPortable = false;

  template <typename FloatOp, typename SignedOp, typename UnsignedOp>
  Scalar createByType() const {
    if (a.isFloat())
      return a.create<FloatOp>(a, b);
    return isUnsigned ? a.create<UnsignedOp>(a, b) : a.create<SignedOp>(a, b);
  }
};

using Formula = Scalar (*)(const Operands &);
} // namespace

template <typename OpTy>
static Scalar unary(const Operands &x) {
  return x.a.create<OpTy>(x.a);
}

template <typename OpTy>
static Scalar binary(const Operands &x) {
  return x.a.create<OpTy>(x.a, x.b);
}

static Scalar negate(const Operands &x) {
  return x.a.isFloat() ? unary<arith::NegFOp>(x) : 0.0 - x.a;
}

static Scalar absolute(const Operands &x) {
  if (x.isUnsigned)
    return x.a;
  return x.a.isFloat() ? unary<math::AbsFOp>(x) : unary<math::AbsIOp>(x);
}

static Scalar sign(const Operands &x) {
  if (x.isUnsigned)
    return choose(x.a != 0.0, 1.0, x.a);
  return choose(x.a > 0.0, 1.0, choose(x.a < 0.0, -1.0, x.a));
}

/// Upstream lowers `math.expm1` to `exp(x) - 1`, which loses every digit near
/// 0. In Kahan's quotient, the rounding error of `exp(x)` cancels.
static Scalar expMinusOne(const Operands &x) {
  if (!x.isPortable)
    return unary<math::ExpM1Op>(x);
  Scalar power = unary<math::ExpOp>(x);
  Scalar naive = power - 1.0;
  Scalar exact = naive * (x.a / power.create<math::LogOp>(power));
  Scalar nearZero = choose(power == 1.0, x.a, exact);
  return choose(unary<math::AbsFOp>(x) < 1.0, nearZero, naive);
}

/// Replaces the integer divisors that could trap, 0 and -1, by 1.
static Operands withSafeDivisor(Operands x) {
  if (!x.b.isFloat())
    x.b = choose(x.isUnsigned ? x.b == 0.0 : (x.b == 0.0) | (x.b == -1.0), 1.0,
                 x.b);
  return x;
}

static Scalar divide(const Operands &x) {
  Scalar quotient =
      withSafeDivisor(x)
          .createByType<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>();
  if (x.a.isFloat() || x.isUnsigned)
    return quotient;
  return choose(x.b == -1.0, negate(x), quotient);
}

static Scalar truncatedRemainder(const Operands &x) {
  return withSafeDivisor(x)
      .createByType<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>();
}

/// Whether truncating division, which left `rest`, rounded up.
static Scalar roundedUp(const Operands &x, Scalar rest) {
  return (rest != 0.0) & compare(Predicate::Ne, rest < 0.0, x.b < 0.0);
}

static Scalar floorDivide(const Operands &x) {
  Scalar quotient = divide(x);
  if (x.isUnsigned)
    return quotient;
  // The quotient is rounded to the stored type before the floor.
  if (x.a.isFloat())
    return floor(quotient.to(x.storedType).to(quotient.getType()));
  return choose(roundedUp(x, truncatedRemainder(x)), quotient - 1.0, quotient);
}

static Scalar modulo(const Operands &x) {
  Scalar rest = truncatedRemainder(x);
  return x.isUnsigned ? rest : choose(roundedUp(x, rest), rest + x.b, rest);
}

template <Combiner Kind>
static Scalar combined(const Operands &x) {
  return combine(Kind, x.a, x.b, x.isUnsigned);
}

/// Integers square and multiply for each bit of the exponent. Without a loop
/// this vectorizes, and all but a few steps fold away for a constant.
static Scalar power(const Operands &x) {
  if (x.a.isFloat())
    return binary<math::PowFOp>(x);
  Type i1 = IntegerType::get(x.a.getType().getContext(), 1);
  Scalar one = x.a.constant(1);
  Scalar square = x.a;
  Scalar bits = x.b;
  Scalar result = choose(bits.to(i1), square, one);
  for (unsigned k = 1; k < x.a.getType().getIntOrFloatBitWidth(); ++k) {
    square = square * square;
    bits = bits.create<arith::ShRUIOp>(bits, one);
    Scalar product = result * square;
    result = choose(bits.to(i1), product, result);
  }
  if (x.isUnsigned)
    return result;
  Scalar isFraction = absolute(x) != 1.0;
  return choose(isFraction & (x.b < 0.0), 0.0, result);
}

/// Upstream's shifts are poison from the width on.
template <typename OpTy>
static Scalar shift(const Operands &x) {
  Scalar most = x.b.constant(x.b.getType().getIntOrFloatBitWidth() - 1);
  Scalar shifted = x.a.create<OpTy>(x.a, x.b.create<arith::MinUIOp>(x.b, most));
  if (std::is_same_v<OpTy, arith::ShRSIOp>)
    return shifted;
  return choose(compare(Predicate::Le, x.b, most, /*isUnsigned=*/true), shifted,
                0.0);
}

static Value mapElements(Lowering &l, ValueRange inputs,
                         function_ref<Value(ArrayRef<Scalar>)> body) {
  SmallVector<AffineMap> maps(inputs.size(),
                              l.builder.getMultiDimIdentityMap(l.shape.size()));
  return l.map(inputs, maps, body);
}

static void checkDivisor(Lowering &l, Value original, Value divisor) {
  if (!isa<IntegerType>(l.elementType))
    return;
  while (auto broadcast = original.getDefiningOp<BroadcastOp>())
    original = broadcast.getInput();
  if (matchPattern(original, m_NonZero()))
    return;
  l.checkElements(
      divisor, [](Scalar element, Size) { return element == 0.0; },
      "division by zero at element {}",
      [](Scalar, Size position) { return Shape{position}; });
}

template <typename OpTy>
static void addFormula(LoweringPatterns &patterns, Formula formula) {
  auto lower = [formula](Lowering &l, Operation *op, ValueRange inputs) {
    if (isa<DivOp, FloorDivOp, RemOp, ModOp>(op))
      checkDivisor(l, op->getOperand(1), inputs[1]);
    Type computeType = getComputeType(l.elementType);
    return mapElements(l, inputs, [&](ArrayRef<Scalar> elements) {
      return formula(
                 {elements.front().to(computeType),
                  elements.size() > 1 ? elements[1].to(computeType) : Scalar(),
                  isUnsigned(getElementTypeOrSelf(op->getResult(0))),
                  l.elementType, l.options.strategy == Strategy::Portable})
          .to(l.elementType);
    });
  };
  patterns.add(OpTy::getOperationName(), lower);
}

static Value lowerCast(Lowering &l, CastOp op, CastOp::Adaptor adaptor) {
  return mapElements(l, adaptor.getInput(), [&](ArrayRef<Scalar> x) {
    return convert(x[0], getElementTypeOrSelf(op.getInput()),
                   op.getType().getElementType());
  });
}

static Value lowerBitcast(Lowering &l, BitcastOp, BitcastOp::Adaptor adaptor) {
  return mapElements(l, adaptor.getInput(), [&](ArrayRef<Scalar> x) {
    return x[0].create<arith::BitcastOp>(l.elementType, x[0]);
  });
}

static Value lowerCompare(Lowering &l, CompareOp op,
                          CompareOp::Adaptor adaptor) {
  return mapElements(l, adaptor.getOperands(), [&](ArrayRef<Scalar> x) {
    Type type = getComputeType(x[0].getType());
    Scalar lhs = x[0].to(type);
    return compare(op.getPredicate(), lhs, x[1].to(type),
                   isUnsigned(getElementTypeOrSelf(op.getLhs())));
  });
}

static Value lowerSelect(Lowering &l, SelectOp, SelectOp::Adaptor adaptor) {
  return mapElements(l, adaptor.getOperands(), [](ArrayRef<Scalar> x) {
    return choose(x[0], x[1], x[2]);
  });
}

void tx::addMathLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerBitcast);
  patterns.add(lowerCast);
  patterns.add(lowerCompare);
  patterns.add(lowerSelect);

  addFormula<NegOp>(patterns, negate);
  addFormula<AbsOp>(patterns, absolute);
  addFormula<SignOp>(patterns, sign);
  addFormula<SqrtOp>(patterns, unary<math::SqrtOp>);
  addFormula<FloorOp>(patterns, unary<math::FloorOp>);
  addFormula<CeilOp>(patterns, unary<math::CeilOp>);
  addFormula<RoundOp>(patterns, unary<math::RoundEvenOp>);
  addFormula<TruncOp>(patterns, unary<math::TruncOp>);
  addFormula<NotOp>(patterns, [](const Operands &x) {
    unsigned width = x.a.getType().getIntOrFloatBitWidth();
    return x.a.create<arith::XOrIOp>(x.a,
                                     x.a.constant(APInt::getAllOnes(width)));
  });

  addFormula<ExpOp>(patterns, unary<math::ExpOp>);
  addFormula<Expm1Op>(patterns, expMinusOne);
  addFormula<LogOp>(patterns, unary<math::LogOp>);
  addFormula<Log1pOp>(patterns, unary<math::Log1pOp>);
  addFormula<Log2Op>(patterns, unary<math::Log2Op>);
  addFormula<ErfOp>(patterns, unary<math::ErfOp>);
  addFormula<SinOp>(patterns, unary<math::SinOp>);
  addFormula<CosOp>(patterns, unary<math::CosOp>);
  addFormula<TanOp>(patterns, unary<math::TanOp>);
  addFormula<AsinOp>(patterns, unary<math::AsinOp>);
  addFormula<AcosOp>(patterns, unary<math::AcosOp>);
  addFormula<AtanOp>(patterns, unary<math::AtanOp>);
  addFormula<SinhOp>(patterns, unary<math::SinhOp>);
  addFormula<CoshOp>(patterns, unary<math::CoshOp>);
  addFormula<TanhOp>(patterns, unary<math::TanhOp>);
  addFormula<AsinhOp>(patterns, unary<math::AsinhOp>);
  addFormula<AcoshOp>(patterns, unary<math::AcoshOp>);
  addFormula<AtanhOp>(patterns, unary<math::AtanhOp>);

  addFormula<AddOp>(patterns, [](const Operands &x) { return x.a + x.b; });
  addFormula<SubOp>(patterns, [](const Operands &x) { return x.a - x.b; });
  addFormula<MulOp>(patterns, [](const Operands &x) { return x.a * x.b; });
  addFormula<DivOp>(patterns, divide);
  addFormula<FloorDivOp>(patterns, floorDivide);
  addFormula<RemOp>(patterns, truncatedRemainder);
  addFormula<ModOp>(patterns, modulo);
  addFormula<PowOp>(patterns, power);
  addFormula<MinOp>(patterns, combined<Combiner::Min>);
  addFormula<MaxOp>(patterns, combined<Combiner::Max>);
  addFormula<AndOp>(patterns, binary<arith::AndIOp>);
  addFormula<OrOp>(patterns, binary<arith::OrIOp>);
  addFormula<XorOp>(patterns, binary<arith::XOrIOp>);
  addFormula<ShlOp>(patterns, shift<arith::ShLIOp>);
  addFormula<ShrOp>(patterns, [](const Operands &x) {
    return x.isUnsigned ? shift<arith::ShRUIOp>(x) : shift<arith::ShRSIOp>(x);
  });
}
