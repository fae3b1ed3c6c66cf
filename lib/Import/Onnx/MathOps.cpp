// The elementwise ops.

#include "Node.h"

#include "tensor-opt/Import/Common/Functions.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename OpTy>
static Results convertUnary(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  return {b.create<OpTy>(node.getInput(0))};
}

template <typename OpTy>
static Results convertBinary(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {binary<OpTy>(b, node.getInput(0), node.getInput(1))};
}

template <typename OpTy>
static Results convertVariadic(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1, Node::kVariadic))
    return {};
  Value result = node.getInput(0);
  for (Value input : node.getInputs().drop_front())
    result = binary<OpTy>(b, result, input);
  return {result};
}

template <Predicate Relation>
static Results convertComparison(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {compare(b, Relation, node.getInput(0), node.getInput(1))};
}

/// An op without attributes that `Compose` builds from its one input.
template <Value (*Compose)(GraphBuilder &, Value)>
static Results convertComposed(GraphBuilder &b, Node &node) {
  return node.takeInputs(1) ? Results{Compose(b, node.getInput(0))} : Results();
}

static Value softsign(GraphBuilder &b, Value x) {
  return binary<DivOp>(b, x, binary<AddOp>(b, b.create<AbsOp>(x), 1));
}

static Results convertMean(GraphBuilder &b, Node &node) {
  Results results = convertVariadic<AddOp>(b, node);
  for (Value &sum : results)
    sum = binary<DivOp>(b, sum, static_cast<double>(node.getInputs().size()));
  return results;
}

static Results convertMod(GraphBuilder &b, Node &node) {
  if (node.getFlag("fmod"))
    return convertBinary<RemOp>(b, node);
  Results results = convertBinary<ModOp>(b, node);
  if (!results.empty() &&
      isa<FloatType>(getElementTypeOrSelf(node.getInput(0))))
    b.fail("floats need fmod=1");
  return results;
}

static Results convertPow(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Type type = getElementTypeOrSelf(node.getInput(0));
  Type common = type;
  if (!isa<FloatType>(type) || type != getElementTypeOrSelf(node.getInput(1)))
    common = Float64Type::get(b.getContext());
  Value base = castTo(b, node.getInput(0), common);
  Value exponent = castTo(b, node.getInput(1), common);
  return {castTo(b, binary<PowOp>(b, base, exponent), type)};
}

static Results convertBitShift(GraphBuilder &b, Node &node) {
  bool isLeft = node.getChoice<bool>(
      "direction", {{"LEFT", true}, {"RIGHT", false}}, /*isRequired=*/true);
  if (!node.takeInputs(2))
    return {};
  Value x = node.getInput(0);
  Value amount = node.getInput(1);
  Type type = getElementTypeOrSelf(x);
  if (!type.isUnsignedInteger() || type != getElementTypeOrSelf(amount))
    return {b.fail("needs unsigned integers of one type")};

  unsigned width = type.getIntOrFloatBitWidth();
  SmallVector<int64_t> powers;
  for (unsigned bit : llvm::seq(width))
    powers.push_back(static_cast<int64_t>(uint64_t(1) << bit));
  Value index = castTo(b, binary<MinOp>(b, amount, width - 1),
                       b.getOpBuilder().getI32Type());
  Value power = b.create<GatherOp>(castTo(b, b.getList<int64_t>(powers), type),
                                   index, /*axis=*/int64_t(0));
  Value shifted =
      isLeft ? binary<MulOp>(b, x, power) : binary<DivOp>(b, x, power);
  Value fits = compare(b, Predicate::Lt, amount, width);
  return {where(b, fits, shifted, scalarLike(b, x, 0))};
}

static Results convertClip(GraphBuilder &b, Node &node) {
  Value low = node.getInput(1);
  Value high = node.getInput(2);
  if (node.getOpset() < 11) {
    float lowest = node.getFloat("min", std::numeric_limits<float>::lowest());
    float highest = node.getFloat("max", std::numeric_limits<float>::max());
    if (!node.takeInputs(1))
      return {};
    low = scalarLike(b, node.getInput(0), lowest);
    high = scalarLike(b, node.getInput(0), highest);
  } else if (!node.takeInputs(1, 2)) {
    return {};
  }
  Value result = node.getInput(0);
  if (low)
    result = binary<MaxOp>(b, result, reshape(b, low, {}));
  if (high)
    result = binary<MinOp>(b, result, reshape(b, high, {}));
  return {result};
}

static Results convertIsInf(GraphBuilder &b, Node &node) {
  bool negative = node.getFlag("detect_negative", true);
  bool positive = node.getFlag("detect_positive", true);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  if (!isa<FloatType>(getElementTypeOrSelf(x)))
    return {b.fail("needs floats")};
  if (negative && positive)
    x = b.create<AbsOp>(x);
  // Nothing is less than minus infinity.
  return {compare(b, negative || positive ? Predicate::Eq : Predicate::Lt, x,
                  positive ? kInfinity : -kInfinity)};
}

static Results convertLeakyRelu(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 0.01F);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  return {leakyRelu(b, x, scalarLike(b, x, alpha))};
}

static Results convertPRelu(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value x = node.getInput(0);
  return {leakyRelu(b, x, broadcastTo(b, node.getInput(1), b.getShape(x)))};
}

static Results convertThresholdedRelu(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 1);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  Value passes = compare(b, Predicate::Gt, x, alpha);
  return {where(b, passes, x, scalarLike(b, x, 0))};
}

static Results convertHardSigmoid(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 0.2F);
  float beta = node.getFloat("beta", 0.5F);
  if (!node.takeInputs(1))
    return {};
  return {hardSigmoid(b, node.getInput(0), alpha, beta)};
}

static Results convertShrink(GraphBuilder &b, Node &node) {
  float bias = node.getFloat("bias", 0);
  float lambda = node.getFloat("lambd", 0.5F);
  if (!node.takeInputs(1))
    return {};
  Type type = getElementTypeOrSelf(node.getInput(0));
  Value x = node.getInput(0);
  if (!isa<FloatType>(type))
    x = castTo(b, x, Float64Type::get(b.getContext()));
  Value result = scalarLike(b, x, 0);
  Value isAbove = compare(b, Predicate::Gt, x, lambda);
  result = where(b, isAbove, binary<SubOp>(b, x, bias), result);
  Value isBelow = compare(b, Predicate::Lt, x, -lambda);
  result = where(b, isBelow, binary<AddOp>(b, x, bias), result);
  return {castTo(b, result, type)};
}

static Results convertWhere(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  return {where(b, node.getInput(0), node.getInput(1), node.getInput(2))};
}

/// These act only on the 8-bit float types, which are refused anyway.
static void takeFloat8Attrs(Node &node) {
  if (node.getOpset() >= 19)
    node.getFlag("saturate");
  if (node.getOpset() >= 24)
    node.getChoice<bool>("round_mode",
                         {{"up", true}, {"down", true}, {"nearest", true}});
}

static Results convertCast(GraphBuilder &b, Node &node) {
  Type type = node.getDataType("to");
  takeFloat8Attrs(node);
  if (!node.takeInputs(1))
    return {};
  return {castTo(b, node.getInput(0), type)};
}

static Results convertCastLike(GraphBuilder &b, Node &node) {
  takeFloat8Attrs(node);
  if (!node.takeInputs(2))
    return {};
  return {castTo(b, node.getInput(0), getElementTypeOrSelf(node.getInput(1)))};
}

void onnx::addMathConverters(Converters &converters) {
  converters["Abs"] = {6, convertUnary<AbsOp>};
  converters["Add"] = {7, convertBinary<AddOp>};
  converters["And"] = {7, convertBinary<AndOp>};
  converters["BitShift"] = {11, convertBitShift};
  converters["BitwiseAnd"] = {18, convertBinary<AndOp>};
  converters["BitwiseNot"] = {18, convertUnary<NotOp>};
  converters["BitwiseOr"] = {18, convertBinary<OrOp>};
  converters["BitwiseXor"] = {18, convertBinary<XorOp>};
  converters["Cast"] = {6, convertCast};
  converters["CastLike"] = {15, convertCastLike};
  converters["Ceil"] = {6, convertUnary<CeilOp>};
  converters["Clip"] = {6, convertClip};
  converters["Div"] = {7, convertBinary<DivOp>};
  converters["Equal"] = {7, convertComparison<Predicate::Eq>};
  converters["Floor"] = {6, convertUnary<FloorOp>};
  converters["Greater"] = {7, convertComparison<Predicate::Gt>};
  converters["GreaterOrEqual"] = {12, convertComparison<Predicate::Ge>};
  converters["HardSigmoid"] = {6, convertHardSigmoid};
  converters["HardSwish"] = {14, convertComposed<hardSwish>};
  converters["IsInf"] = {10, convertIsInf};
  converters["IsNaN"] = {9, convertComposed<isNaN>};
  converters["LeakyRelu"] = {6, convertLeakyRelu};
  converters["Less"] = {7, convertComparison<Predicate::Lt>};
  converters["LessOrEqual"] = {12, convertComparison<Predicate::Le>};
  converters["Max"] = {6, convertVariadic<MaxOp>};
  converters["Mean"] = {6, convertMean};
  converters["Min"] = {6, convertVariadic<MinOp>};
  converters["Mod"] = {10, convertMod};
  converters["Mul"] = {7, convertBinary<MulOp>};
  converters["Neg"] = {6, convertUnary<NegOp>};
  converters["Not"] = {1, convertUnary<NotOp>};
  converters["Or"] = {7, convertBinary<OrOp>};
  converters["Pow"] = {7, convertPow};
  converters["PRelu"] = {7, convertPRelu};
  converters["Reciprocal"] = {6, convertComposed<reciprocal>};
  converters["Relu"] = {6, convertComposed<relu>};
  converters["Round"] = {11, convertUnary<RoundOp>};
  converters["Shrink"] = {9, convertShrink};
  converters["Sign"] = {9, convertUnary<SignOp>};
  converters["Softsign"] = {1, convertComposed<softsign>};
  converters["Sqrt"] = {6, convertUnary<SqrtOp>};
  converters["Sub"] = {7, convertBinary<SubOp>};
  converters["Sum"] = {6, convertVariadic<AddOp>};
  converters["ThresholdedRelu"] = {10, convertThresholdedRelu};
  converters["Where"] = {9, convertWhere};
  converters["Xor"] = {7, convertBinary<XorOp>};
}
