// The ops that make tensors from attributes and sizes.

#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertConstant(GraphBuilder &b, Node &node) {
  SmallVector<Value> values;
  if (node.hasAttr("value"))
    values.push_back(node.getTensor("value"));
  if (node.getOpset() >= 11 && node.hasAttr("sparse_value"))
    values.push_back(node.getSparseTensor("sparse_value"));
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
  Value value = node.hasAttr("value")
                    ? node.getTensor("value")
                    : b.getScalar(b.getOpBuilder().getF32Type(), 0);
  if (!node.takeInputs(1))
    return {};
  Shape shape = node.getSizes(0);
  return {broadcastTo(b, reshape(b, value, {}), shape)};
}

static Results convertEyeLike(GraphBuilder &b, Node &node) {
  Type type = node.hasAttr("dtype") ? node.getDataType("dtype") : Type();
  Size diagonal = node.getInt("k", 0);
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  requireRank(b, input, 2);
  Value offsets = numberDiagonals(b, b.getShape(input));
  Value isOne =
      compare(b, Predicate::Eq, offsets, getSizeTensor(b, diagonal, {}));
  return {castTo(b, isOne, type ? type : getElementTypeOrSelf(input))};
}

static Results convertRange(GraphBuilder &b, Node &node) {
  Type stash = node.getOpset() >= 27 && node.hasAttr("stash_type")
                   ? node.getDataType("stash_type")
                   : Float32Type::get(b.getContext());
  if (!node.takeInputs(3))
    return {};
  Type type = node.getCommonElementType();
  SmallVector<Value> bounds;
  for (Value input : node.getInputs())
    bounds.push_back(castTo(b, reshape(b, input, {}),
                            type.isF16() || type.isBF16() ? stash : type));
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
  return {getSizeTensor(b, multiplyAll(b.getShape(node.getInput(0))), {})};
}

void onnx::addConstantConverters(Converters &converters) {
  converters["Constant"] = {1, convertConstant};
  converters["ConstantOfShape"] = {9, convertConstantOfShape, {Integers}};
  converters["EyeLike"] = {9, convertEyeLike};
  converters["Range"] = {11, convertRange, {Numbers}};
  converters["Shape"] = {1, convertShape};
  converters["Size"] = {1, convertSize};
}
