// Elementwise ops, on tensors and on Python's numbers alike.

#include "Import/Common/Functions.h"
#include "Node.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

template <typename OpTy>
static Results convertUnary(GraphBuilder &b, Node &node) {
  return {b.create<OpTy>(node.getOperand("self"))};
}

template <Value (*Function)(GraphBuilder &, Value)>
static Results convertFunction(GraphBuilder &b, Node &node) {
  return {Function(b, node.getOperand("self"))};
}

template <typename OpTy>
static Results convertBinary(GraphBuilder &b, Node &node) {
  Value lhs = node.getOperand("self");
  return {binary<OpTy>(b, lhs, node.getOperand("other"))};
}

/// Rounds in the operand's type, since Python's functions give an integer.
template <typename OpTy>
static Results convertRounding(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  return {holdsFloats(input) ? b.create<OpTy>(input) : input};
}

static Results convertRound(GraphBuilder &b, Node &node) {
  int64_t decimals = node.getInt("decimals", 0);
  if (decimals == 0)
    return convertRounding<RoundOp>(b, node);
  Value x = node.getOperand("self");
  double power = std::pow(10, std::abs(static_cast<double>(decimals)));
  if (decimals > 0)
    return {
        binary<DivOp>(b, b.create<RoundOp>(binary<MulOp>(b, x, power)), power)};
  return {
      binary<MulOp>(b, b.create<RoundOp>(binary<DivOp>(b, x, power)), power)};
}

/// NaN and -0 give 0.
static Value sign(GraphBuilder &b, Value x) {
  Type type = getElementTypeOrSelf(x);
  Value positive = castTo(b, compare(b, Predicate::Gt, x, 0), type);
  return binary<SubOp>(b, positive,
                       castTo(b, compare(b, Predicate::Lt, x, 0), type));
}

static Value powerOfTwo(GraphBuilder &b, Value x) {
  return binary<PowOp>(b, scalarLike(b, x, 2), x);
}

/// In `f64`, so that a narrower power of ten gives its exponent exactly.
static Value decimalLog(GraphBuilder &b, Value x) {
  Value wide = castTo(b, x, b.getOpBuilder().getF64Type());
  return binary<DivOp>(b, b.create<LogOp>(wide), std::numbers::ln10);
}

static Value silu(GraphBuilder &b, Value x) {
  return binary<MulOp>(b, x, sigmoid(b, x));
}

/// Unlike a product with 1/6, this is exactly 0 at -3 and 1 at 3.
static Value hardsigmoid(GraphBuilder &b, Value x) {
  return binary<DivOp>(b, relu6(b, binary<AddOp>(b, x, 3)), 6);
}

static Value hardswish(GraphBuilder &b, Value x) {
  Value gate = relu6(b, binary<AddOp>(b, x, 3));
  return binary<DivOp>(b, binary<MulOp>(b, x, gate), 6);
}

static Results convertGelu(GraphBuilder &b, Node &node) {
  bool approximate =
      node.getChoice<bool>("approximate", {{"none", false}, {"tanh", true}});
  return {gelu(b, node.getOperand("self"), approximate)};
}

static Results convertElu(GraphBuilder &b, Node &node) {
  double alpha = node.getConstant("alpha");
  double gain = node.getConstant("scale");
  double width = 1 / node.getConstant("input_scale");
  return {exponentialUnit(b, node.getOperand("self"), alpha, width, gain)};
}

static Results convertLeakyRelu(GraphBuilder &b, Node &node) {
  Value x = node.getOperand("self");
  return {leakyRelu(b, x, node.getFactor("negative_slope"))};
}

static Results convertClamp(GraphBuilder &b, Node &node) {
  auto getBound = [&](StringRef name, StringRef alias) {
    name = node.has(alias) ? alias : name;
    return node.has(name)
               ? castTo(b, node.getElements(name), node.getComputeType())
               : Value();
  };
  Value x = node.getOperand("self");
  Value low = getBound("min", "min_val");
  return {clamp(b, x, low, getBound("max", "max_val"))};
}

/// `lhs` plus or minus `alpha * rhs`.
template <typename OpTy>
static Value addScaled(GraphBuilder &b, Node &node, StringRef lhs,
                       StringRef rhs) {
  Value first = node.getOperand(lhs);
  Value second = node.getOperand(rhs);
  if (node.has("alpha") && node.getLiteral("alpha") != 1)
    second = binary<MulOp>(b, second, node.getOperand("alpha"));
  return binary<OpTy>(b, first, second);
}

template <typename OpTy>
static Results convertAdd(GraphBuilder &b, Node &node) {
  return {addScaled<OpTy>(b, node, "self", "other")};
}

static Results convertRsub(GraphBuilder &b, Node &node) {
  return {addScaled<SubOp>(b, node, "other", "self")};
}

static Results convertSymSum(GraphBuilder &b, Node &node) {
  Shape terms = node.getSizes("self");
  return {getSizeTensor(b, llvm::accumulate(terms, Size(0), std::plus()), {})};
}

static Results convertMul(GraphBuilder &b, Node &node) {
  Value lhs = node.getOperand("self");
  return {binary<MulOp>(b, lhs, node.getFactor("other"))};
}

/// Python's `//`: for floats it starts from the exact remainder, so that
/// `1 // 0.1` is 9.
static Value floorDivide(GraphBuilder &b, Value lhs, Value rhs) {
  if (!holdsFloats(lhs))
    return binary<FloorDivOp>(b, lhs, rhs);
  Value rest = binary<RemOp>(b, lhs, rhs);
  Value near = binary<DivOp>(b, binary<SubOp>(b, lhs, rest), rhs);
  Value isBelow = compare(b, Predicate::Lt, rest, 0);
  Value signsDiffer =
      binary<XorOp>(b, isBelow, compare(b, Predicate::Lt, rhs, 0));
  Value overshoots =
      binary<AndOp>(b, signsDiffer, compare(b, Predicate::Ne, rest, 0));
  near = where(b, overshoots, binary<SubOp>(b, near, 1), near);

  Value floor = b.create<FloorOp>(near);
  Value roundsUp =
      compare(b, Predicate::Gt, binary<SubOp>(b, near, floor), 0.5);
  Value result = where(b, roundsUp, binary<AddOp>(b, floor, 1), floor);
  Value quotient = binary<DivOp>(b, lhs, rhs);
  Value signedZero = binary<MulOp>(b, quotient, 0);
  result = where(b, compare(b, Predicate::Eq, near, 0), signedZero, result);
  return where(b, compare(b, Predicate::Eq, rhs, 0), quotient, result);
}

static Results convertFloorDivide(GraphBuilder &b, Node &node) {
  Value lhs = node.getOperand("self");
  return {floorDivide(b, lhs, node.getFactor("other"))};
}

static Results convertDiv(GraphBuilder &b, Node &node) {
  if (node.getChoice<bool>("rounding_mode",
                           {{"", false}, {"trunc", false}, {"floor", true}}))
    return convertFloorDivide(b, node);
  Value lhs = node.getOperand("self");
  Value rhs = node.getFactor("other");
  Value quotient = binary<DivOp>(b, lhs, rhs);
  if (!node.has("rounding_mode") || !holdsFloats(lhs))
    return {quotient};
  // By a tensor, a 16-bit quotient is rounded before it is truncated.
  if (getRank(rhs) > 0)
    quotient = castTo(b, quotient, node.getResultType());
  return {b.create<TruncOp>(quotient)};
}

/// ATen has its own formulas for these exponents, which are faster too.
static Results convertPow(GraphBuilder &b, Node &node) {
  StringRef name = node.has("exponent") ? "exponent" : "other";
  Value x = node.getOperand("self");
  std::optional<double> exponent = node.getLiteral(name);
  if (exponent == 2)
    return {square(b, x)};
  if (exponent == 3)
    return {binary<MulOp>(b, square(b, x), x)};
  if (holdsFloats(x) && exponent == 0.5)
    return {b.create<SqrtOp>(x)};
  if (holdsFloats(x) && exponent == -0.5)
    return {rsqrt(b, x)};
  if (holdsFloats(x) && exponent == -1)
    return {reciprocal(b, x)};
  if (holdsFloats(x) && exponent == -2)
    return {reciprocal(b, square(b, x))};
  return {binary<PowOp>(b, x, node.getOperand(name))};
}

static Value getPromoted(GraphBuilder &b, Node &node, StringRef name) {
  return castTo(b, node.getTensor(name), node.getResultType());
}

template <typename OpTy>
static Results convertBitwise(GraphBuilder &b, Node &node) {
  Value lhs = getPromoted(b, node, "self");
  return {binary<OpTy>(b, lhs, getPromoted(b, node, "other"))};
}

static Results convertNot(GraphBuilder &b, Node &node) {
  return {b.create<NotOp>(getPromoted(b, node, "self"))};
}

template <typename OpTy>
static Results convertLogical(GraphBuilder &b, Node &node) {
  Value lhs = node.getBooleans("self");
  return {binary<OpTy>(b, lhs, node.getBooleans("other"))};
}

static Results convertLogicalNot(GraphBuilder &b, Node &node) {
  return {b.create<NotOp>(node.getBooleans("self"))};
}

template <Predicate Kind>
static Results convertCompare(GraphBuilder &b, Node &node) {
  Value lhs = node.getTensor("self");
  Value rhs = node.getTensor("other");
  // Python's numbers come without their common type.
  Type type = b.getOpBuilder().getI64Type();
  if (node.has("promoted"))
    type = node.getElementType("promoted");
  else if (holdsFloats(lhs) || holdsFloats(rhs))
    type = b.getOpBuilder().getF64Type();
  lhs = castTo(b, lhs, type);
  return {compare(b, Kind, lhs, castTo(b, rhs, type))};
}

static Results convertIsNaN(GraphBuilder &b, Node &node) {
  return {isNaN(b, node.getTensor("self"))};
}

template <Predicate Kind>
static Results convertCompareWithInfinity(GraphBuilder &b, Node &node) {
  Value x = node.getTensor("self");
  if (!holdsFloats(x))
    return {fullLike(b, x, Kind == Predicate::Lt)};
  return {compare(b, Kind, b.create<AbsOp>(x), INFINITY)};
}

static Results convertWhere(GraphBuilder &b, Node &node) {
  Value condition = node.getBooleans("condition");
  if (!node.has("self"))
    return getNonzeroColumns(b, node.getRanked("condition"));
  Value onTrue = node.getElements("self");
  return {where(b, condition, onTrue, node.getElements("other"))};
}

static Results convertMaskedFill(GraphBuilder &b, Node &node) {
  Value mask = node.getTensor("mask");
  Value value = node.getElements("value");
  return {where(b, mask, value, node.getTensor("self"))};
}

static void addFunctionConverters(Converters &converters) {
  converters.add({"aten.abs", "builtins.abs", "operator.abs"},
                 convertUnary<AbsOp>);
  converters.add({"aten.neg", "operator.neg"}, convertUnary<NegOp>);
  converters.add({"aten.sqrt", "torch._sym_sqrt"}, convertUnary<SqrtOp>);
  converters["aten.acos"] = convertUnary<AcosOp>;
  converters["aten.acosh"] = convertUnary<AcoshOp>;
  converters["aten.asin"] = convertUnary<AsinOp>;
  converters["aten.asinh"] = convertUnary<AsinhOp>;
  converters["aten.atan"] = convertUnary<AtanOp>;
  converters["aten.atanh"] = convertUnary<AtanhOp>;
  converters["aten.cos"] = convertUnary<CosOp>;
  converters["aten.cosh"] = convertUnary<CoshOp>;
  converters["aten.erf"] = convertUnary<ErfOp>;
  converters["aten.exp"] = convertUnary<ExpOp>;
  converters["aten.expm1"] = convertUnary<Expm1Op>;
  converters["aten.log"] = convertUnary<LogOp>;
  converters["aten.log1p"] = convertUnary<Log1pOp>;
  converters["aten.log2"] = convertUnary<Log2Op>;
  converters["aten.sin"] = convertUnary<SinOp>;
  converters["aten.sinh"] = convertUnary<SinhOp>;
  converters["aten.tan"] = convertUnary<TanOp>;
  converters["aten.tanh"] = convertUnary<TanhOp>;

  converters.add({"aten.ceil", "math.ceil"}, convertRounding<CeilOp>);
  converters.add({"aten.floor", "math.floor"}, convertRounding<FloorOp>);
  converters.add({"aten.trunc", "math.trunc", "torch.sym_int"},
                 convertRounding<TruncOp>);
  converters["aten.round"] = convertRound;
  converters["builtins.round"] = convertRounding<RoundOp>;

  converters.add({"aten.clamp", "aten.clamp_max", "aten.clamp_min", "aten.clip",
                  "aten.hardtanh"},
                 convertClamp);
  converters["aten.elu"] = convertElu;
  converters["aten.exp2"] = convertFunction<powerOfTwo>;
  converters["aten.gelu"] = convertGelu;
  converters["aten.hardsigmoid"] = convertFunction<hardsigmoid>;
  converters["aten.hardswish"] = convertFunction<hardswish>;
  converters["aten.leaky_relu"] = convertLeakyRelu;
  converters["aten.log10"] = convertFunction<decimalLog>;
  converters["aten.reciprocal"] = convertFunction<reciprocal>;
  converters["aten.relu"] = convertFunction<relu>;
  converters["aten.relu6"] = convertFunction<relu6>;
  converters["aten.rsqrt"] = convertFunction<rsqrt>;
  converters["aten.sigmoid"] = convertFunction<sigmoid>;
  converters["aten.sign"] = convertFunction<sign>;
  converters["aten.silu"] = convertFunction<silu>;
  converters["aten.square"] = convertFunction<square>;
}

static void addLogicConverters(Converters &converters) {
  converters.add({"aten.__and__", "aten.bitwise_and", "operator.and_"},
                 convertBitwise<AndOp>);
  converters.add({"aten.__or__", "aten.bitwise_or", "operator.or_"},
                 convertBitwise<OrOp>);
  converters.add({"aten.__xor__", "aten.bitwise_xor"}, convertBitwise<XorOp>);
  converters.add(
      {"aten.__lshift__", "aten.bitwise_left_shift", "operator.lshift"},
      convertBitwise<ShlOp>);
  converters.add(
      {"aten.__rshift__", "aten.bitwise_right_shift", "operator.rshift"},
      convertBitwise<ShrOp>);
  converters.add({"aten.bitwise_not", "torch.sym_not"}, convertNot);
  converters.add({"aten.eq", "operator.eq"}, convertCompare<Predicate::Eq>);
  converters.add({"aten.ge", "operator.ge"}, convertCompare<Predicate::Ge>);
  converters.add({"aten.gt", "operator.gt"}, convertCompare<Predicate::Gt>);
  converters.add({"aten.le", "operator.le"}, convertCompare<Predicate::Le>);
  converters.add({"aten.lt", "operator.lt"}, convertCompare<Predicate::Lt>);
  converters.add({"aten.ne", "operator.ne"}, convertCompare<Predicate::Ne>);
  converters.add({"aten.where", "torch.sym_ite"}, convertWhere);
  converters["aten.isfinite"] = convertCompareWithInfinity<Predicate::Lt>;
  converters["aten.isinf"] = convertCompareWithInfinity<Predicate::Eq>;
  converters["aten.isnan"] = convertIsNaN;
  converters["aten.logical_and"] = convertLogical<AndOp>;
  converters["aten.logical_not"] = convertLogicalNot;
  converters["aten.logical_or"] = convertLogical<OrOp>;
  converters["aten.logical_xor"] = convertLogical<XorOp>;
  converters["aten.masked_fill"] = convertMaskedFill;
}

void torch::addMathConverters(Converters &converters) {
  addFunctionConverters(converters);
  addLogicConverters(converters);
  converters.add({"aten.add", "operator.add"}, convertAdd<AddOp>);
  converters.add({"aten.sub", "operator.sub"}, convertAdd<SubOp>);
  converters.add({"aten.mul", "operator.mul"}, convertMul);
  converters.add({"aten.div", "aten.true_divide", "operator.truediv"},
                 convertDiv);
  converters.add({"aten.floor_divide", "operator.floordiv"},
                 convertFloorDivide);
  converters.add({"aten.remainder", "operator.mod"}, convertBinary<ModOp>);
  converters.add({"aten.pow", "operator.pow"}, convertPow);
  converters.add({"aten.maximum", "torch.sym_max"}, convertBinary<MaxOp>);
  converters.add({"aten.minimum", "torch.sym_min"}, convertBinary<MinOp>);
  converters["aten.fmod"] = convertBinary<RemOp>;
  converters["aten.rsub"] = convertRsub;
  converters["torch.sym_sum"] = convertSymSum;
}
