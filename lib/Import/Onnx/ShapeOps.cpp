// The ops that give a tensor's elements another shape or order.

#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertIdentity(GraphBuilder &b, Node &node) {
  return node.takeInputs(1) ? Results{node.getInput(0)} : Results();
}

/// Whether the product of `others` is 0 wherever `size` is.
static bool sharesZeros(SizeTable &table, Size size, ArrayRef<Size> others) {
  Shape known = table.factorize(others);
  return llvm::all_of(table.factorize(size), [&](Size factor) {
    return table.isNonZero(factor) || llvm::any_of(known, [&](Size other) {
             return isSameSize(factor, other);
           });
  });
}

/// A 0 in a reshape's shape copies the input's size on the same axis.
static Size copyZero(GraphBuilder &b, ArrayRef<Size> shape,
                     ArrayRef<Size> input, size_t axis) {
  SizeTable &table = b.getSizeTable();
  auto isNonZero = [&](Size size) { return sharesZeros(table, size, {}); };
  Size size = shape[axis];
  if (table.isNonZero(size) || isNonZero(size))
    return size;
  if (axis >= input.size()) {
    // A run-time 0 is taken literally here: a check would outlive the reshape.
    if (size.is(0))
      b.fail("size 0 at position " + Twine(axis) +
             " has no size to copy from an input of rank " +
             Twine(input.size()));
    table.assumeNonZero(size);
    return size;
  }
  if (sharesZeros(table, size, input[axis]))
    return size;
  // If only this size can make the result as empty as the input, a copy is
  // either 0 too or an error.
  auto isPositive = [&](Size other) {
    return table.isNonNegative(other) && isNonZero(other);
  };
  if (!size.getConstant() && sharesZeros(table, size, input) &&
      llvm::all_of(shape.take_front(axis), isPositive) &&
      llvm::all_of(shape.drop_front(axis + 1), isPositive))
    return size;
  return select(size == 0, input[axis], size);
}

static Results convertReshape(GraphBuilder &b, Node &node) {
  bool allowZero = node.getOpset() >= 14 && node.getFlag("allowzero");
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  Shape shape = node.getSizes(1);
  if (!allowZero)
    for (auto [axis, size] : llvm::enumerate(shape))
      size = copyZero(b, shape, b.getShape(input), axis);
  return {reshapeInferring(b, input, shape)};
}

static Results convertFlatten(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 1);
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  if (axis != getRank(input))
    axis = wrapAxis(b, axis, getRank(input));
  Shape shape = b.getShape(input);
  return {reshape(b, input,
                  {multiplyAll(ArrayRef(shape).take_front(axis)),
                   multiplyAll(ArrayRef(shape).drop_front(axis))})};
}

static Results convertSqueeze(GraphBuilder &b, Node &node) {
  bool axesAreInput = node.getOpset() >= 13;
  auto given = axesAreInput ? std::nullopt : node.getOptionalInts("axes");
  if (!node.takeInputs(1, axesAreInput ? 1 : 0))
    return {};
  if (axesAreInput)
    given = node.getAxes(1);
  Value input = node.getInput(0);
  return {given && !given->empty() ? squeeze(b, input, *given)
                                   : squeezeAll(b, input)};
}

static Results convertUnsqueeze(GraphBuilder &b, Node &node) {
  bool axesAreInput = node.getOpset() >= 13;
  SmallVector<int64_t> axes;
  if (!axesAreInput)
    llvm::append_range(axes, node.getInts("axes"));
  if (!node.takeInputs(axesAreInput ? 2 : 1))
    return {};
  if (axesAreInput)
    axes = *node.getAxes(1);
  return {unsqueeze(b, node.getInput(0), axes)};
}

static Results convertTranspose(GraphBuilder &b, Node &node) {
  std::optional<SmallVector<int64_t>> perm = node.getOptionalInts("perm");
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  if (!perm)
    perm = llvm::to_vector(llvm::reverse(llvm::seq(getRank(input))));
  return {transpose(b, input, *perm)};
}

static Results convertExpand(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  Shape wanted = node.getSizes(1);
  Shape shape = broadcastShapes(b, b.getShape(input), wanted);
  // No tensor has the wanted shape, so no broadcast checks it.
  for (auto [size, other] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(wanted)))
    if (size.getConstant())
      b.require(other == 1 || other == size, "sizes {} and {} do not broadcast",
                {size, other});
  return {broadcastTo(b, input, shape)};
}

static Results convertTile(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  return {tile(b, input, node.getSizes(1, getRank(input)))};
}

static Results convertSpaceToDepth(GraphBuilder &b, Node &node) {
  Size block = node.getInt("blocksize");
  if (!node.takeInputs(1) || !requireRank(b, node.getInput(0), 4))
    return {};
  return {spaceToDepth(b, node.getInput(0), block, {})};
}

static Results convertDepthToSpace(GraphBuilder &b, Node &node) {
  Size block = node.getInt("blocksize");
  BlockLayout layout;
  layout.channelMajor =
      node.getOpset() >= 11 &&
      node.getChoice<bool>("mode", {{"DCR", false}, {"CRD", true}});
  if (!node.takeInputs(1) || !requireRank(b, node.getInput(0), 4))
    return {};
  return {depthToSpace(b, node.getInput(0), block, layout)};
}

void onnx::addShapeConverters(Converters &converters) {
  converters["DepthToSpace"] = {1, convertDepthToSpace};
  converters["Expand"] = {8, convertExpand, {Anything, Integers}};
  converters["Flatten"] = {1, convertFlatten};
  converters["Identity"] = {1, convertIdentity};
  converters["Reshape"] = {5, convertReshape, {Anything, Integers}};
  converters["SpaceToDepth"] = {1, convertSpaceToDepth};
  converters["Squeeze"] = {1, convertSqueeze, {Anything, Integers}};
  converters["Tile"] = {6, convertTile, {Anything, Integers}};
  converters["Transpose"] = {1, convertTranspose};
  converters["Unsqueeze"] = {1, convertUnsqueeze, {Anything, Integers}};
}
