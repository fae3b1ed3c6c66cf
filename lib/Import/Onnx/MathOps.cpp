// Elementwise arithmetic, comparisons and casts.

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

/// Before opset 13, Erf takes integers too.
static Value erfOfNumber(GraphBuilder &b, Value x) {
  if (isa<FloatType>(getElementTypeOrSelf(x)))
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
  if (!results.empty() &&
      isa<FloatType>(getElementTypeOrSelf(node.getInput(0))))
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
  if (!isa<FloatType>(getElementTypeOrSelf(x)))
    return {b.fail("needs floats")};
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
  converters["Abs"] = {6, convertUnary<AbsOp>};
  converters["Acos"] = {7, convertUnary<AcosOp>};
  converters["Acosh"] = {9, convertUnary<AcoshOp>};
  converters["Add"] = {7, convertBinary<AddOp>};
  converters["And"] = {7, convertBinary<AndOp>};
  converters["Asin"] = {7, convertUnary<AsinOp>};
  converters["Asinh"] = {9, convertUnary<AsinhOp>};
  converters["Atan"] = {7, convertUnary<AtanOp>};
  converters["Atanh"] = {9, convertUnary<AtanhOp>};
  converters["BitCast"] = {26, convertBitCast};
  converters["BitShift"] = {11, convertBitShift};
  converters["BitwiseAnd"] = {18, convertBinary<AndOp>};
  converters["BitwiseNot"] = {18, convertUnary<NotOp>};
  converters["BitwiseOr"] = {18, convertBinary<OrOp>};
  converters["BitwiseXor"] = {18, convertBinary<XorOp>};
  converters["Cast"] = {6, convertCast};
  converters["CastLike"] = {15, convertCastLike};
  converters["Ceil"] = {6, convertUnary<CeilOp>};
  converters["Clip"] = {6, convertClip};
  converters["Cos"] = {7, convertUnary<CosOp>};
  converters["Cosh"] = {9, convertUnary<CoshOp>};
  converters["Div"] = {7, convertBinary<DivOp>};
  converters["Equal"] = {7, convertComparison<Predicate::Eq>};
  converters["Erf"] = {9, convertComposed<erfOfNumber>};
  converters["Exp"] = {6, convertUnary<ExpOp>};
  converters["Floor"] = {6, convertUnary<FloorOp>};
  converters["Greater"] = {7, convertComparison<Predicate::Gt>};
  converters["GreaterOrEqual"] = {12, convertComparison<Predicate::Ge>};
  converters["IsInf"] = {10, convertIsInf};
  converters["IsNaN"] = {9, convertComposed<isNaN>};
  converters["Less"] = {7, convertComparison<Predicate::Lt>};
  converters["LessOrEqual"] = {12, convertComparison<Predicate::Le>};
  converters["Log"] = {6, convertUnary<LogOp>};
  converters["Max"] = {6, convertVariadic<MaxOp>};
  converters["Mean"] = {6, convertMean};
  converters["Min"] = {6, convertVariadic<MinOp>};
  converters["Mod"] = {10, convertMod};
  converters["Mul"] = {7, convertBinary<MulOp>};
  converters["Neg"] = {6, convertUnary<NegOp>};
  converters["Not"] = {1, convertUnary<NotOp>};
  converters["Or"] = {7, convertBinary<OrOp>};
  converters["Pow"] = {7, convertPow};
  converters["Reciprocal"] = {6, convertComposed<reciprocal>};
  converters["Round"] = {11, convertUnary<RoundOp>};
  converters["Sign"] = {9, convertUnary<SignOp>};
  converters["Sin"] = {7, convertUnary<SinOp>};
  converters["Sinh"] = {9, convertUnary<SinhOp>};
  converters["Sqrt"] = {6, convertUnary<SqrtOp>};
  converters["Sub"] = {7, convertBinary<SubOp>};
  converters["Sum"] = {6, convertVariadic<AddOp>};
  converters["Tan"] = {7, convertUnary<TanOp>};
  converters["Tanh"] = {6, convertUnary<TanhOp>};
  converters["Where"] = {9, convertWhere};
  converters["Xor"] = {7, convertBinary<XorOp>};
}
