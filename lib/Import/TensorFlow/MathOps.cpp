// The elementwise ops.

#include "Import/Common/Functions.h"
#include "Import/Common/Reductions.h"
#include "Node.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <Value (*compute)(GraphBuilder &, Value)>
static Values convertUnary(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  return {compute(b, node.getInput(0))};
}

template <Value (*compute)(GraphBuilder &, Value, Value)>
static Values convertBinary(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {compute(b, node.getInput(0), node.getInput(1))};
}

template <typename OpTy>
static Value apply(GraphBuilder &b, Value x) {
  return b.create<OpTy>(x);
}

template <typename OpTy>
static Converter getUnary() {
  return {convertUnary<apply<OpTy>>};
}

template <typename OpTy>
static Converter getBinary() {
  return {convertBinary<binary<OpTy>>};
}

static Value roundNumber(GraphBuilder &b, Value x) {
  return holdsFloats(x) ? b.create<RoundOp>(x) : x;
}

/// Adding 0 takes the sign from a zero, as TensorFlow does.
static Value sign(GraphBuilder &b, Value x) {
  Value result = b.create<SignOp>(x);
  return holdsFloats(x) ? binary<AddOp>(b, result, 0) : result;
}

static Value elu(GraphBuilder &b, Value x) {
  return exponentialUnit(b, x, /*alpha=*/1, /*width=*/1, /*gain=*/1);
}

static Value selu(GraphBuilder &b, Value x) {
  return exponentialUnit(b, x, /*alpha=*/1.6732632423543772, /*width=*/1,
                         /*gain=*/1.0507009873554805);
}

/// `1 - erf(x)` cancels for a large `x`, where Laplace's continued fraction
/// takes over. They meet with a relative error below 1e-8.
static Value complementaryErf(GraphBuilder &b, Value input) {
  constexpr double kTailStart = 4;
  constexpr int kNumTerms = 8;
  Value x = castTo(b, input, b.getOpBuilder().getF64Type());
  Value head = binary<AddOp>(b, b.create<NegOp>(b.create<ErfOp>(x)), 1);
  Value divisor = x;
  for (int k = kNumTerms; k > 0; --k)
    divisor = binary<AddOp>(
        b, x, binary<DivOp>(b, scalarLike(b, x, k / 2.0), divisor));
  Value bell = b.create<ExpOp>(b.create<NegOp>(square(b, x)));
  Value tail = binary<MulOp>(b, binary<DivOp>(b, bell, divisor),
                             std::numbers::inv_sqrtpi);
  Value result = where(b, compare(b, Predicate::Gt, x, kTailStart), tail, head);
  return castTo(b, result, getElementTypeOrSelf(input));
}

/// Whether `x` is negative, or -0.
static Value hasMinus(GraphBuilder &b, Value x) {
  return compare(b, Predicate::Lt, binary<AddOp>(b, x, reciprocal(b, x)), 0);
}

static Value getAngle(GraphBuilder &b, Value y, Value x) {
  Value rise = b.create<AbsOp>(y);
  Value run = b.create<AbsOp>(x);
  // Two zeros, or two infinities, have no quotient.
  Value isDiagonal = compare(b, Predicate::Eq, rise, run);
  Value quotient = binary<DivOp>(b, rise, run);
  Value angle =
      b.create<AtanOp>(where(b, isDiagonal, b.create<SignOp>(rise), quotient));
  Value mirrored = binary<AddOp>(b, b.create<NegOp>(angle), std::numbers::pi);
  angle = where(b, hasMinus(b, x), mirrored, angle);
  Value negated = b.create<NegOp>(angle);
  return where(b, hasMinus(b, y), negated, angle);
}

template <Predicate predicate>
static Value compareWithInfinity(GraphBuilder &b, Value x) {
  return compare(b, predicate, b.create<AbsOp>(x), kInfinity);
}

template <Predicate predicate>
static Value compareBy(GraphBuilder &b, Value x, Value y) {
  return compare(b, predicate, x, y);
}

static Value squaredDifference(GraphBuilder &b, Value x, Value y) {
  return square(b, binary<SubOp>(b, x, y));
}

static Value truncateDiv(GraphBuilder &b, Value x, Value y) {
  Value quotient = binary<DivOp>(b, x, y);
  return holdsFloats(x) ? b.create<TruncOp>(quotient) : quotient;
}

/// 0 wherever `y` is.
template <typename OpTy>
static Value unlessZero(GraphBuilder &b, Value x, Value y) {
  Value result = binary<OpTy>(b, x, y);
  Value isZero = compare(b, Predicate::Eq, y, 0);
  return where(b, isZero, scalarLike(b, x, 0), result);
}

static Value power(GraphBuilder &b, Value x, Value y) {
  if (holdsFloats(y))
    return binary<PowOp>(b, x, y);
  std::array operands{x, y};
  broadcastTogether(b, operands);
  assertAll(b, compare(b, Predicate::Ge, operands[1], 0),
            "an integer has a negative exponent");
  return b.create<PowOp>(operands[0], operands[1]);
}

/// TensorFlow clamps the amount.
template <typename OpTy>
static Value shift(GraphBuilder &b, Value x, Value amount) {
  double width = getElementTypeOrSelf(x).getIntOrFloatBitWidth();
  return binary<OpTy>(b, x, clamp(b, amount, 0.0, width - 1));
}

static bool cannotBroadcast(GraphBuilder &b, Value x, Value y) {
  Shape lhs = b.getShape(x);
  Shape rhs = b.getShape(y);
  return llvm::any_of(llvm::zip(llvm::reverse(lhs), llvm::reverse(rhs)),
                      [](auto sizes) {
                        auto [m, n] = sizes;
                        return (m != n && m != 1 && n != 1).is(true);
                      });
}

template <Predicate predicate>
static Values convertEquality(GraphBuilder &b, Node &node) {
  bool isStrict = node.getFlag("incompatible_shape_error", true);
  if (!node.takeInputs(2))
    return {};
  Value x = node.getInput(0);
  Value y = node.getInput(1);
  if (!isStrict && cannotBroadcast(b, x, y))
    return {getScalarTensor(b, toEntry(b, predicate == Predicate::Ne))};
  return {compare(b, predicate, x, y)};
}

static Values convertCast(GraphBuilder &b, Node &node) {
  Type type = node.getType("DstT");
  if (node.getFlag("Truncate"))
    node.refuse("Truncate");
  if (!node.takeInputs(1))
    return {};
  return {castTo(b, node.getInput(0), type)};
}

static Values convertBitcast(GraphBuilder &b, Node &node) {
  Type from = node.getType("T");
  Type to = node.getType("type");
  if (from && to && from.getIntOrFloatBitWidth() != to.getIntOrFloatBitWidth())
    node.refuse("types of different widths");
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  return {b.create<BitcastOp>(cast<RankedTensorType>(input.getType()).clone(to),
                              input)};
}

static Values convertLeakyRelu(GraphBuilder &b, Node &node) {
  float slope = node.getFloat("alpha", 0.2F);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  return {leakyRelu(b, x, scalarLike(b, x, slope))};
}

static Values convertAddN(GraphBuilder &b, Node &node) {
  if (!node.takeAtLeast(1))
    return {};
  Value sum = node.getInput(0);
  for (Value term : node.getInputs().drop_front())
    sum = b.create<AddOp>(sum, term);
  return {sum};
}

/// Repeats a vector along all axes of `like` but `axis`, whose size it has.
static Value spreadVector(GraphBuilder &b, Value vector, Value like,
                          int64_t axis) {
  Shape shape = b.getShape(like);
  return b.create<BroadcastOp>(reshape(b, vector, shape[axis]),
                               b.getMixed(shape), ArrayRef(axis));
}

static Values convertBiasAdd(GraphBuilder &b, Node &node) {
  bool channelsLast = node.hasChannelsLast();
  if (!node.takeInputs(2) || !requireRankFrom(b, node.getInput(0), 2))
    return {};
  Value x = node.getInput(0);
  Value bias = spreadVector(b, node.getInput(1, 1), x,
                            channelsLast ? getRank(x) - 1 : 1);
  return {b.create<AddOp>(x, bias)};
}

/// For operands that have either rank 0 or the shape of `like`.
static Value spreadScalar(GraphBuilder &b, Value operand, Value like) {
  return getRank(operand) == 0 ? broadcastTo(b, operand, b.getShape(like))
                               : operand;
}

static Values convertClipByValue(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value x = node.getInput(0);
  // The lower bound wins.
  Value capped = b.create<MinOp>(x, spreadScalar(b, node.getInput(2), x));
  return {b.create<MaxOp>(capped, spreadScalar(b, node.getInput(1), x))};
}

static Values convertSelect(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value condition = node.getInput(0);
  Value onTrue = node.getInput(1);
  condition = getRank(condition) == 1 && getRank(onTrue) > 1
                  ? spreadVector(b, condition, onTrue, 0)
                  : spreadScalar(b, condition, onTrue);
  return {b.create<SelectOp>(condition, onTrue, node.getInput(2))};
}

static Values convertSelectV2(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  return {where(b, node.getInput(0), node.getInput(1), node.getInput(2))};
}

static Values convertCheckNumerics(GraphBuilder &b, Node &node) {
  StringRef message = node.getString("message");
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  assertAll(b, compareWithInfinity<Predicate::Lt>(b, x),
            (message + ": the tensor holds NaN or an infinity").str());
  return {x};
}

static void addUnaryConverters(Converters &converters) {
  converters["Abs"] = getUnary<AbsOp>();
  converters["Acos"] = getUnary<AcosOp>();
  converters["Acosh"] = getUnary<AcoshOp>();
  converters["Asin"] = getUnary<AsinOp>();
  converters["Asinh"] = getUnary<AsinhOp>();
  converters["Atan"] = getUnary<AtanOp>();
  converters["Atanh"] = getUnary<AtanhOp>();
  converters["Ceil"] = getUnary<CeilOp>();
  converters["Cos"] = getUnary<CosOp>();
  converters["Cosh"] = getUnary<CoshOp>();
  converters["Elu"] = {convertUnary<elu>};
  converters["Erf"] = getUnary<ErfOp>();
  converters["Erfc"] = {convertUnary<complementaryErf>};
  converters["Exp"] = getUnary<ExpOp>();
  converters["Expm1"] = getUnary<Expm1Op>();
  converters["Floor"] = getUnary<FloorOp>();
  converters["Invert"] = getUnary<NotOp>();
  converters["IsFinite"] = {convertUnary<compareWithInfinity<Predicate::Lt>>};
  converters["IsInf"] = {convertUnary<compareWithInfinity<Predicate::Eq>>};
  converters["IsNan"] = {convertUnary<isNaN>};
  converters["Log"] = getUnary<LogOp>();
  converters["Log1p"] = getUnary<Log1pOp>();
  converters["LogicalNot"] = getUnary<NotOp>();
  converters["Neg"] = getUnary<NegOp>();
  converters["Reciprocal"] = {convertUnary<reciprocal>};
  converters["Relu"] = {convertUnary<relu>};
  converters["Relu6"] = {convertUnary<relu6>};
  converters["Rint"] = getUnary<RoundOp>();
  converters["Round"] = {convertUnary<roundNumber>};
  converters["Rsqrt"] = {convertUnary<tx::rsqrt>};
  converters["Selu"] = {convertUnary<selu>};
  converters["Sigmoid"] = {convertUnary<sigmoid>};
  converters["Sign"] = {convertUnary<sign>};
  converters["Sin"] = getUnary<SinOp>();
  converters["Sinh"] = getUnary<SinhOp>();
  converters["Softplus"] = {convertUnary<softplus>};
  converters["Softsign"] = {convertUnary<softsign>};
  converters["Sqrt"] = getUnary<SqrtOp>();
  converters["Square"] = {convertUnary<square>};
  converters["Tan"] = getUnary<TanOp>();
  converters["Tanh"] = getUnary<TanhOp>();
}

static void addBinaryConverters(Converters &converters) {
  converters["Add"] = getBinary<AddOp>();
  converters["AddV2"] = getBinary<AddOp>();
  converters["Atan2"] = {convertBinary<getAngle>};
  converters["BitwiseAnd"] = getBinary<AndOp>();
  converters["BitwiseOr"] = getBinary<OrOp>();
  converters["BitwiseXor"] = getBinary<XorOp>();
  converters["Div"] = getBinary<DivOp>();
  converters["DivNoNan"] = {convertBinary<unlessZero<DivOp>>};
  converters["Equal"] = {convertEquality<Predicate::Eq>};
  converters["FloorDiv"] = getBinary<FloorDivOp>();
  converters["FloorMod"] = getBinary<ModOp>();
  converters["Greater"] = {convertBinary<compareBy<Predicate::Gt>>};
  converters["GreaterEqual"] = {convertBinary<compareBy<Predicate::Ge>>};
  converters["LeftShift"] = {convertBinary<shift<ShlOp>>};
  converters["Less"] = {convertBinary<compareBy<Predicate::Lt>>};
  converters["LessEqual"] = {convertBinary<compareBy<Predicate::Le>>};
  converters["LogicalAnd"] = getBinary<AndOp>();
  converters["LogicalOr"] = getBinary<OrOp>();
  converters["Maximum"] = getBinary<MaxOp>();
  converters["Minimum"] = getBinary<MinOp>();
  converters["Mod"] = getBinary<RemOp>();
  converters["Mul"] = getBinary<MulOp>();
  converters["MulNoNan"] = {convertBinary<unlessZero<MulOp>>};
  converters["NotEqual"] = {convertEquality<Predicate::Ne>};
  converters["Pow"] = {convertBinary<power>};
  converters["RealDiv"] = getBinary<DivOp>();
  converters["RightShift"] = {convertBinary<shift<ShrOp>>};
  converters["SquaredDifference"] = {convertBinary<squaredDifference>};
  converters["Sub"] = getBinary<SubOp>();
  converters["TruncateDiv"] = {convertBinary<truncateDiv>};
  converters["TruncateMod"] = getBinary<RemOp>();
}

void tf::addMathConverters(Converters &converters) {
  addUnaryConverters(converters);
  addBinaryConverters(converters);
  converters["AddN"] = {convertAddN};
  converters["BiasAdd"] = {convertBiasAdd};
  converters["Bitcast"] = {convertBitcast};
  converters["Cast"] = {convertCast};
  converters["CheckNumerics"] = {convertCheckNumerics};
  converters["ClipByValue"] = {convertClipByValue};
  converters["LeakyRelu"] = {convertLeakyRelu};
  converters["Select"] = {convertSelect};
  converters["SelectV2"] = {convertSelectV2};
}
