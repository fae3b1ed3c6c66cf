// QuantizeLinear and DequantizeLinear. What lies between them runs in floats.

#include "Import/Common/Layers.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

namespace {
/// Which elements share a scale and a zero point.
struct Granularity {
  int64_t axis;
  int64_t blockSize;
};
} // namespace

static Granularity readGranularity(Node &node) {
  int64_t axis = node.getOpset() >= 13 ? node.getInt("axis", 1) : 1;
  return {axis, node.getOpset() >= 21 ? node.getInt("block_size", 0) : 0};
}

/// The type that an attribute of opset `since` names, or null.
static Type readOptionalType(Node &node, StringRef name, int64_t since) {
  return node.getOpset() >= since && node.getInt(name, 0) != 0
             ? node.getDataType(name)
             : Type();
}

/// A scale or zero point for each element of `like`, and in its type.
static Value spread(GraphBuilder &b, Value parameter, Value like,
                    Granularity granularity, StringRef name) {
  if (b.hasFailed())
    return {};
  if (granularity.blockSize < 0)
    return b.fail("attribute 'block_size' is negative");
  Shape shape = b.getShape(like);
  Shape given = b.getShape(parameter);
  parameter = castTo(b, parameter, getElementTypeOrSelf(like));
  if (given.empty() || (given.size() == 1 && given.front().is(1)))
    return broadcastTo(b, reshape(b, parameter, {}), shape);
  int64_t axis = wrapAxis(b, granularity.axis, getRank(like));
  if (granularity.blockSize == 0) {
    // A list of dynamic length may have one entry for all.
    if (!b.hasFailed() && given.size() == 1 && !given.front().getConstant())
      parameter = broadcastTo(b, parameter, shape[axis]);
    return spreadAlong(b, parameter, like, axis, name);
  }
  if (!requireRank(b, parameter, getRank(like)))
    return {};
  Size block = std::min(granularity.blockSize, kMaxSize);
  Size blocks = (shape[axis] + (block - 1)) / block;
  b.require(given[axis] == blocks, name + " has {} blocks, but needs {}",
            {given[axis], blocks});
  Value positions = iota(b, b.getOpBuilder().getI64Type(), shape[axis], 0);
  Value owners = binary<DivOp>(b, positions, getSizeTensor(b, block, {}));
  return broadcastTo(b, b.create<GatherOp>(parameter, owners, axis), shape);
}

static Results convertQuantize(GraphBuilder &b, Node &node) {
  Granularity granularity = readGranularity(node);
  Type type = readOptionalType(node, "output_dtype", 21);
  Type precision = readOptionalType(node, "precision", 23);
  // This concerns 8-bit floats alone.
  if (node.getOpset() >= 19)
    node.getFlag("saturate", true);
  if (!node.takeInputs(2, 1))
    return {};
  Value scale = node.getInput(1);
  Value zero = node.getInput(2);
  if (zero && type && type != getElementTypeOrSelf(zero))
    return {b.fail("attribute 'output_dtype' is not the zero point's type")};
  if (!type)
    type = zero ? getElementTypeOrSelf(zero)
                : b.getOpBuilder().getIntegerType(8, /*isSigned=*/false);
  if (!type.isInteger() || type.isInteger(1))
    return {b.fail("the result must hold integers")};
  if (precision && !isa<FloatType>(precision))
    return {b.fail("attribute 'precision' must name a type of floats")};
  Type f32 = b.getOpBuilder().getF32Type();
  if (!precision)
    precision = holdsFloats(scale) ? getElementTypeOrSelf(scale) : f32;
  Value x = castTo(b, node.getInput(0), precision);
  Value steps =
      b.create<DivOp>(x, spread(b, scale, x, granularity, "the scale"));
  steps = b.create<RoundOp>(castTo(b, steps, f32));
  if (zero)
    steps = b.create<AddOp>(
        steps, spread(b, zero, steps, granularity, "the zero point"));
  return {castTo(b, steps, type)};
}

static Results convertDequantize(GraphBuilder &b, Node &node) {
  Granularity granularity = readGranularity(node);
  Type type = readOptionalType(node, "output_dtype", 23);
  if (!node.takeInputs(2, 1))
    return {};
  if (type && !isa<FloatType>(type))
    return {b.fail("attribute 'output_dtype' must name a type of floats")};
  Value scale = node.getInput(1);
  Value x = castTo(b, node.getInput(0), b.getOpBuilder().getF32Type());
  if (Value zero = node.getInput(2))
    x = b.create<SubOp>(x, spread(b, zero, x, granularity, "the zero point"));
  x = b.create<MulOp>(x, spread(b, scale, x, granularity, "the scale"));
  return {castTo(b, x, type ? type : getElementTypeOrSelf(scale))};
}

void onnx::addQuantizeConverters(Converters &converters) {
  converters["DequantizeLinear"] = {
      10, convertDequantize, {Integers, Floats, Integers}};
  converters["QuantizeLinear"] = {
      10, convertQuantize, {Numbers, Numbers, Integers}};
}
