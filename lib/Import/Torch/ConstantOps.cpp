// The ops that make a tensor from sizes and numbers, or a number from a tensor.

#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

/// Fills the given `size`, or else the shape of `self`.
static Results fill(GraphBuilder &b, Node &node, Value value) {
  // Strides and layouts decide no value.
  node.ignore({"self", "stride", "physical_layout"});
  Shape shape = node.has("size") ? node.getSizes("size")
                                 : b.getShape(node.getTensor("self"));
  return {broadcastTo(b, value, shape)};
}

template <int Number>
static Results convertFilled(GraphBuilder &b, Node &node) {
  return fill(b, node, b.getScalar(node.getResultType(), Number));
}

static Results convertFull(GraphBuilder &b, Node &node) {
  return fill(b, node,
              node.getElements(node.has("value") ? "value" : "fill_value"));
}

static Results convertScalarTensor(GraphBuilder &b, Node &node) {
  return {node.getTensor("s")};
}

static Results convertArange(GraphBuilder &b, Node &node) {
  OpBuilder &builder = b.getOpBuilder();
  Type i64 = builder.getI64Type();
  Value start =
      node.has("start") ? node.getTensor("start") : b.getScalar(i64, 0);
  Value end = node.getTensor("end");
  Value step = node.has("step") ? node.getTensor("step") : b.getScalar(i64, 1);
  if (b.hasFailed())
    return {};
  bool hasFloat = llvm::any_of(std::array{start, end, step}, [](Value number) {
    return holdsFloats(number);
  });
  Type type = hasFloat ? builder.getF64Type() : i64;
  for (Value *number : {&start, &end, &step})
    *number = castTo(b, reshape(b, *number, {}), type);

  Condition isRising = getCondition(b, compare(b, Predicate::Gt, step, 0));
  Condition endsAbove = getCondition(b, compare(b, Predicate::Ge, end, start));
  Condition isFalling = getCondition(b, compare(b, Predicate::Le, step, 0));
  Condition endsBelow = getCondition(b, compare(b, Predicate::Le, end, start));
  b.require((isRising && endsAbove) || (isFalling && endsBelow),
            "the step leads away from the end");
  Value values = range(b, start, end, step);
  if (!hasFloat || isa<FloatType>(node.getResultType()))
    return {values};
  // For an integer result, ATen truncates the start and the step.
  Value indices = iota(b, i64, getDim(b, values, 0), 0);
  Value offsets = binary<MulOp>(b, indices, castTo(b, step, i64));
  return {binary<AddOp>(b, offsets, castTo(b, start, i64))};
}

/// Each half counts from its own end, so that both ends are exact.
static Results convertLinspace(GraphBuilder &b, Node &node) {
  Type f64 = b.getOpBuilder().getF64Type();
  Type type = node.getResultType();
  Value start = castTo(b, node.getOperand("start"), f64);
  Value end = castTo(b, node.getOperand("end"), f64);
  Size steps = node.getSize("steps");
  auto toFloat = [&](Size size) { return castSize(b, size, f64); };
  auto round = [&](Value number) {
    return isa<FloatType>(type) ? castTo(b, castTo(b, number, type), f64)
                                : number;
  };
  Value length = round(binary<SubOp>(b, end, start));
  Value step = round(binary<DivOp>(b, length, toFloat(max(steps - 1, 1))));
  Value index = iota(b, f64, steps, 0);
  Value rising = binary<AddOp>(b, start, binary<MulOp>(b, step, index));
  Value left = binary<SubOp>(b, toFloat(steps - 1), index);
  Value falling = binary<SubOp>(b, end, binary<MulOp>(b, step, left));
  Value isEarly = compare(b, Predicate::Lt, index, toFloat(max(steps / 2, 1)));
  return {where(b, isEarly, rising, falling)};
}

static Results convertSymSize(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  return {getSizeTensor(b, getDim(b, input, node.getInt("dim")), {})};
}

static Results convertSymNumel(GraphBuilder &b, Node &node) {
  Shape shape = b.getShape(node.getTensor("self"));
  return {getSizeTensor(b, multiplyAll(shape), {})};
}

void torch::addConstantConverters(Converters &converters) {
  converters.add({"aten.empty", "aten.empty_like", "aten.empty_permuted",
                  "aten.empty_strided", "aten.new_empty", "aten.new_zeros",
                  "aten.zero", "aten.zeros", "aten.zeros_like"},
                 convertFilled<0>);
  converters.add({"aten.new_ones", "aten.ones", "aten.ones_like"},
                 convertFilled<1>);
  converters.add({"aten.fill", "aten.full", "aten.full_like", "aten.new_full"},
                 convertFull);
  converters["aten.arange"] = convertArange;
  converters["aten.linspace"] = convertLinspace;
  converters["aten.scalar_tensor"] = convertScalarTensor;
  converters["aten.sym_numel"] = convertSymNumel;
  converters["aten.sym_size"] = convertSymSize;
}
