// Elementwise arithmetic, comparisons and casts.

#include "Import/Common/Functions.h"
#include "Node.h"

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

/// Before opset 13, Erf takes integers too.
static Value erfOfNumber(GraphBuilder &b, Value x) {
  if (holdsFloats(x))
    return b.create<ErfOp>(x);
  return computeAsFloat(b, x, [&](Value wide) { return erfOfNumber(b, wide); });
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
  if (!results.empty() && holdsFloats(node.getInput(0)))
    b.fail("floats need fmod=1");
  return results;
}

static Results convertPow(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Type type = getElementTypeOrSelf(node.getInput(0));
  Type other = getElementTypeOrSelf(node.getInput(1));
  Type common = b.getOpBuilder().getF64Type();
  if (type == other)
    common = type;
  else if (type.isInteger() && other.isInteger())
    common = b.getOpBuilder().getI64Type();
  Value base = castTo(b, node.getInput(0), common);
  Value exponent = castTo(b, node.getInput(1), common);
  return {castTo(b, binary<PowOp>(b, base, exponent), type)};
}

static Results convertBitShift(GraphBuilder &b, Node &node) {
  bool isLeft = node.getChoice<bool>(
      "direction", {{"LEFT", true}, {"RIGHT", false}}, /*isRequired=*/true);
  return isLeft ? convertBinary<ShlOp>(b, node) : convertBinary<ShrOp>(b, node);
}

static Results convertClip(GraphBuilder &b, Node &node) {
  Value x = node.getInput(0);
  if (node.getOpset() < 11) {
    float low = node.getFloat("min", std::numeric_limits<float>::lowest());
    float high = node.getFloat("max", std::numeric_limits<float>::max());
    return node.takeInputs(1) ? Results{clamp(b, x, low, high)} : Results();
  }
  if (!node.takeInputs(1, 2))
    return {};
  Value low = node.getScalar(1);
  return {clamp(b, x, low, node.getScalar(2))};
}

static Results convertIsInf(GraphBuilder &b, Node &node) {
  bool negative = node.getFlag("detect_negative", true);
  bool positive = node.getFlag("detect_positive", true);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  if (negative && positive)
    x = b.create<AbsOp>(x);
  // Nothing is less than minus infinity.
  return {compare(b, negative || positive ? Predicate::Eq : Predicate::Lt, x,
                  positive ? kInfinity : -kInfinity)};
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

static Results convertBitCast(GraphBuilder &b, Node &node) {
  Type type = node.getDataType("to");
  if (!node.takeInputs(1))
    return {};
  // ONNX keeps a boolean in a byte.
  auto getStorage = [&](Type element) -> Type {
    return element.isInteger(1) ? b.getOpBuilder().getI8Type() : element;
  };
  auto from = cast<RankedTensorType>(node.getInput(0).getType());
  Value bits = castTo(b, node.getInput(0), getStorage(from.getElementType()));
  return {
      castTo(b, b.create<BitcastOp>(from.clone(getStorage(type)), bits), type)};
}

void onnx::addMathConverters(Converters &converters) {
  converters["Abs"] = {6, convertUnary<AbsOp>, {Numbers}};
  converters["Acos"] = {7, convertUnary<AcosOp>, {Floats}};
  converters["Acosh"] = {9, convertUnary<AcoshOp>, {Floats}};
  converters["Add"] = {7, convertBinary<AddOp>, {Numbers}};
  converters["And"] = {7, convertBinary<AndOp>, {Booleans}};
  converters["Asin"] = {7, convertUnary<AsinOp>, {Floats}};
  converters["Asinh"] = {9, convertUnary<AsinhOp>, {Floats}};
  converters["Atan"] = {7, convertUnary<AtanOp>, {Floats}};
  converters["Atanh"] = {9, convertUnary<AtanhOp>, {Floats}};
  converters["BitCast"] = {26, convertBitCast};
  converters["BitShift"] = {11, convertBitShift, {Integers}};
  converters["BitwiseAnd"] = {18, convertBinary<AndOp>, {Integers}};
  converters["BitwiseNot"] = {18, convertUnary<NotOp>, {Integers}};
  converters["BitwiseOr"] = {18, convertBinary<OrOp>, {Integers}};
  converters["BitwiseXor"] = {18, convertBinary<XorOp>, {Integers}};
  converters["Cast"] = {6, convertCast};
  converters["CastLike"] = {15, convertCastLike};
  converters["Ceil"] = {6, convertUnary<CeilOp>, {Floats}};
  converters["Clip"] = {6, convertClip, {Numbers}};
  converters["Cos"] = {7, convertUnary<CosOp>, {Floats}};
  converters["Cosh"] = {9, convertUnary<CoshOp>, {Floats}};
  converters["Div"] = {7, convertBinary<DivOp>, {Numbers}};
  converters["Equal"] = {7, convertComparison<Predicate::Eq>};
  converters["Erf"] = {9, convertComposed<erfOfNumber>, {Numbers}};
  converters["Exp"] = {6, convertUnary<ExpOp>, {Floats}};
  converters["Floor"] = {6, convertUnary<FloorOp>, {Floats}};
  converters["Greater"] = {7, convertComparison<Predicate::Gt>, {Numbers}};
  converters["GreaterOrEqual"] = {
      12, convertComparison<Predicate::Ge>, {Numbers}};
  converters["IsInf"] = {10, convertIsInf, {Floats}};
  converters["IsNaN"] = {9, convertComposed<isNaN>, {Floats}};
  converters["Less"] = {7, convertComparison<Predicate::Lt>, {Numbers}};
  converters["LessOrEqual"] = {12, convertComparison<Predicate::Le>, {Numbers}};
  converters["Log"] = {6, convertUnary<LogOp>, {Floats}};
  converters["Max"] = {6, convertVariadic<MaxOp>, {Numbers}};
  converters["Mean"] = {6, convertMean, {Floats}};
  converters["Min"] = {6, convertVariadic<MinOp>, {Numbers}};
  converters["Mod"] = {10, convertMod, {Numbers}};
  converters["Mul"] = {7, convertBinary<MulOp>, {Numbers}};
  converters["Neg"] = {6, convertUnary<NegOp>, {Numbers}};
  converters["Not"] = {1, convertUnary<NotOp>, {Booleans}};
  converters["Or"] = {7, convertBinary<OrOp>, {Booleans}};
  converters["Pow"] = {7, convertPow, {Numbers, Numbers}};
  converters["Reciprocal"] = {6, convertComposed<reciprocal>, {Floats}};
  converters["Round"] = {11, convertUnary<RoundOp>, {Floats}};
  converters["Sign"] = {9, convertUnary<SignOp>, {Numbers}};
  converters["Sin"] = {7, convertUnary<SinOp>, {Floats}};
  converters["Sinh"] = {9, convertUnary<SinhOp>, {Floats}};
  converters["Sqrt"] = {6, convertUnary<SqrtOp>, {Floats}};
  converters["Sub"] = {7, convertBinary<SubOp>, {Numbers}};
  converters["Sum"] = {6, convertVariadic<AddOp>, {Floats}};
  converters["Tan"] = {7, convertUnary<TanOp>, {Floats}};
  converters["Tanh"] = {6, convertUnary<TanhOp>, {Floats}};
  converters["Where"] = {9, convertWhere, {Booleans}};
  converters["Xor"] = {7, convertBinary<XorOp>, {Booleans}};
}
