// The ops that choose elements by their values.

#include "Import/Common/Functions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertTopK(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", -1);
  bool countIsInput = node.getOpset() >= 10;
  Size count = countIsInput ? 0 : node.getInt("k");
  Order order = Order::Largest;
  if (node.getOpset() >= 11) {
    order = node.getFlag("largest", true) ? Order::Largest : Order::Smallest;
    // Without it any order will do.
    node.getFlag("sorted");
  }
  if (!node.takeInputs(countIsInput ? 2 : 1))
    return {};
  if (countIsInput)
    count = getSize(b, node.getScalar(1));
  auto [values, indices] = topK(b, order, node.getInput(0), axis, count);
  return {values, indices};
}

/// From `x, y, width, height` to two corners.
static Value toCorners(GraphBuilder &b, Value boxes) {
  Values parts = split(b, boxes, -1, {2, 2});
  Value reach = binary<DivOp>(b, parts[1], 2);
  return concat(
      b, {binary<SubOp>(b, parts[0], reach), binary<AddOp>(b, parts[0], reach)},
      -1);
}

static Results convertNonMaxSuppression(GraphBuilder &b, Node &node) {
  bool isCentered = node.getFlag("center_point_box");
  if (!node.takeInputs(2, 3))
    return {};
  NmsOptions options;
  options.limit = node.getInput(2) ? max(getSize(b, node.getScalar(2)), 0) : 0;
  options.iouThreshold = node.getInput(3)
                             ? node.getScalar(3)
                             : b.getScalar(b.getOpBuilder().getF32Type(), 0);
  options.scoreThreshold = node.getScalar(4);
  options.sortCorners = !isCentered;
  Value threshold = options.iouThreshold;
  Value bounded = clamp(b, threshold, 0.0, 1.0);
  b.require(getCondition(b, compare(b, Predicate::Eq, threshold, bounded)),
            "the IoU threshold is not in [0, 1]");
  Value boxes = node.getInput(0);
  return {nms(b, isCentered ? toCorners(b, boxes) : boxes, node.getInput(1),
              options)};
}

static Value nonzeroByAxis(GraphBuilder &b, Value input) {
  return transpose(b, nonzero(b, input), {1, 0});
}

/// Without an axis, an op takes its input's elements as one list.
static Value getSlices(GraphBuilder &b, Node &node) {
  Value input = node.getInput(0);
  return node.hasAttr("axis") ? input : flatten(b, input);
}

static Results convertCompress(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  if (!node.takeInputs(2))
    return {};
  return {compress(b, getSlices(b, node), node.getInput(1), axis)};
}

static Results convertUnique(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  bool sorted = node.getFlag("sorted", true);
  if (!node.takeInputs(1))
    return {};
  Distinct distinct = unique(b, getSlices(b, node), axis, sorted);
  return node.keepOutputs(
      {distinct.values, distinct.indices, distinct.inverse, distinct.counts});
}

void onnx::addSelectionConverters(Converters &converters) {
  converters["Compress"] = {9, convertCompress, {Anything, Booleans}};
  converters["NonMaxSuppression"] = {
      10, convertNonMaxSuppression, {Floats, Floats, Integers, Floats, Floats}};
  converters["NonZero"] = {9, convertComposed<nonzeroByAxis>};
  converters["TopK"] = {1, convertTopK, {Numbers, Integers}};
  converters["Unique"] = {11, convertUnique};
}
