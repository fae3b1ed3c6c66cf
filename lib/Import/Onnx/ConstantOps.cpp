// The ops that make tensors from attributes and sizes.

#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertConstant(GraphBuilder &b, Node &node) {
  SmallVector<Value> values;
  if (node.hasAttr("value")) {
    std::optional<Tensor> tensor = node.getTensor("value");
    values.push_back(tensor ? b.getConstant(*tensor) : Value());
  }
  if (node.getOpset() >= 12) {
    if (node.hasAttr("value_int"))
      values.push_back(getSizeTensor(b, {node.getInt("value_int")}, {}));
    if (node.hasAttr("value_ints"))
      values.push_back(b.getList(node.getInts("value_ints")));
    if (node.hasAttr("value_float"))
      values.push_back(b.getScalar(Float32Type::get(b.getContext()),
                                   node.getFloat("value_float")));
    if (node.hasAttr("value_floats"))
      values.push_back(b.getList(node.getFloats("value_floats")));
  }
  if (!node.takeInputs(0))
    return {};
  if (values.size() != 1)
    return {b.fail("needs one value, but has " + Twine(values.size()))};
  return {values.front()};
}

static Results convertConstantOfShape(GraphBuilder &b, Node &node) {
  std::optional<Tensor> value = Tensor::scalar(ElementType::F32, 0.0F);
  if (node.hasAttr("value"))
    value = node.getTensor("value");
  if (!node.takeInputs(1))
    return {};
  return {
      broadcastTo(b, reshape(b, b.getConstant(*value), {}), node.getSizes(0))};
}

static Results convertRange(GraphBuilder &b, Node &node) {
  Type stash = node.getOpset() >= 27 && node.hasAttr("stash_type")
                   ? node.getDataType("stash_type")
                   : Float32Type::get(b.getContext());
  if (!node.takeInputs(3))
    return {};
  Type type = getElementTypeOrSelf(node.getInput(0));
  SmallVector<Value> bounds;
  for (Value input : node.getInputs()) {
    if (getElementTypeOrSelf(input) != type)
      b.fail("its inputs must have one element type");
    bounds.push_back(castTo(b, reshape(b, input, {}),
                            type.isF16() || type.isBF16() ? stash : type));
  }
  return {castTo(b, range(b, bounds[0], bounds[1], bounds[2]), type)};
}

static Results convertShape(GraphBuilder &b, Node &node) {
  bool hasBounds = node.getOpset() >= 15;
  int64_t start = hasBounds ? node.getInt("start", 0) : 0;
  int64_t end = hasBounds ? node.getInt("end", kMaxSize) : kMaxSize;
  if (!node.takeInputs(1))
    return {};
  Shape shape = b.getShape(node.getInput(0));
  SliceRange axes =
      canonicalizeRange(normalizeRange(std::ssize(shape), start, end, 1));
  int64_t count = *axes.size.getConstant();
  return {getSizeTensor(
      b, ArrayRef(shape).slice(*axes.start.getConstant(), count), {count})};
}

static Results convertSize(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  return {getSizeTensor(b, getProduct(b.getShape(node.getInput(0))), {})};
}

void onnx::addConstantConverters(Converters &converters) {
  converters["Constant"] = {1, convertConstant};
  converters["ConstantOfShape"] = {9, convertConstantOfShape};
  converters["Range"] = {11, convertRange};
  converters["Shape"] = {1, convertShape};
  converters["Size"] = {1, convertSize};
}
