// The ops that take indices from a tensor.

#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// `tx` takes no index of fewer than 32 bits.
static Value widenIndices(GraphBuilder &b, Value indices) {
  Type type = getElementTypeOrSelf(indices);
  return type.isInteger(16) ? castTo(b, indices, b.getOpBuilder().getI32Type())
                            : indices;
}

static Value gather(GraphBuilder &b, Node &node, int64_t axis,
                    int64_t batchDims) {
  Value input = node.getInput(0);
  Value indices = widenIndices(b, node.getInput(1));
  axis = wrapAxis(b, axis, getRank(input));
  if (batchDims < 0)
    batchDims += getRank(node.getInput(1));
  return b.create<GatherOp>(input, indices, axis, batchDims);
}

static Values convertGather(GraphBuilder &b, Node &node) {
  node.ignore({"validate_indices"});
  if (!node.takeInputs(2))
    return {};
  return {gather(b, node, 0, 0)};
}

static Values convertGatherV2(GraphBuilder &b, Node &node) {
  int64_t batchDims = node.getInt("batch_dims", 0);
  if (!node.takeInputs(3))
    return {};
  return {gather(b, node, node.getAxis(2), batchDims)};
}

static Values convertResourceGather(GraphBuilder &b, Node &node) {
  int64_t batchDims = node.getInt("batch_dims", 0);
  node.ignore({"validate_indices"});
  if (!node.takeInputs(2))
    return {};
  return {gather(b, node, batchDims, batchDims)};
}

static bool ignoresBadIndices(Node &node) {
  return node.getChoice<bool>(
      "bad_indices_policy",
      {{"", false}, {"DEFAULT", false}, {"ERROR", false}, {"IGNORE", true}});
}

namespace {
/// A tensor, and tuples that index its first `depth` axes.
struct Indexing {
  Value tensor;
  Value indices;
  int64_t depth = 0;
};
} // namespace

static Indexing readIndexing(GraphBuilder &b, Value tensor, Value indices) {
  if (!b.hasFailed() && (getRank(tensor) == 0 || getRank(indices) == 0))
    b.fail("needs a tensor and indices of rank 1 or more");
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(indices);
  int64_t depth = b.getConstantSize(shape.back(), "the depth of the indices");
  if (depth > getRank(tensor))
    b.fail("indices of depth " + Twine(depth) + " exceed rank " +
           Twine(getRank(tensor)));
  return {tensor, widenIndices(b, indices), depth};
}

/// Extends each indexed axis by a slice of zeros, and points the indices that
/// are out of range at it.
static void addSpareSlices(GraphBuilder &b, Indexing &access) {
  if (b.hasFailed())
    return;
  Shape shape = b.getShape(access.tensor);
  Value sizes =
      getSizeTensor(b, ArrayRef(shape).take_front(access.depth), access.depth);
  Value indices = castTo(b, access.indices, b.getOpBuilder().getI64Type());
  Value clamped = binary<MinOp>(b, indices, sizes);
  access.indices =
      where(b, compare(b, Predicate::Lt, indices, 0), sizes, clamped);
  Shape high(access.depth, 1);
  high.resize(shape.size(), 0);
  access.tensor =
      cropAndPad(b, access.tensor, Shape(shape.size(), 0), high,
                 PadMode::Constant, scalarLike(b, access.tensor, 0));
}

static Values convertGatherNd(GraphBuilder &b, Node &node) {
  bool isLenient = ignoresBadIndices(node);
  if (!node.takeInputs(2))
    return {};
  Indexing access = readIndexing(b, node.getInput(0), node.getInput(1));
  if (isLenient)
    addSpareSlices(b, access);
  return {b.create<GatherNdOp>(access.tensor, access.indices)};
}

static Value scatter(GraphBuilder &b, Combiner combiner, Value tensor,
                     Value indices, Value updates, bool isLenient) {
  Indexing access = readIndexing(b, tensor, indices);
  if (isLenient)
    addSpareSlices(b, access);
  Value result =
      b.create<ScatterNdOp>(access.tensor, access.indices, updates, combiner);
  if (isLenient && result)
    for (auto [axis, size] : llvm::enumerate(b.getShape(tensor)))
      result = sliceAxis(b, result, int64_t(axis), 0, size);
  return result;
}

template <Combiner combiner, bool negates = false>
static Values convertTensorScatter(GraphBuilder &b, Node &node) {
  bool isLenient = ignoresBadIndices(node);
  if (!node.takeInputs(3))
    return {};
  Value updates =
      negates ? b.create<NegOp>(node.getInput(2)) : node.getInput(2);
  return {scatter(b, combiner, node.getInput(0), node.getInput(1), updates,
                  isLenient)};
}

static Values convertScatterNd(GraphBuilder &b, Node &node) {
  bool isLenient = ignoresBadIndices(node);
  if (!node.takeInputs(3))
    return {};
  Value updates = node.getInput(1);
  Shape shape = node.getSizes(2);
  Value zeros = broadcastTo(b, scalarLike(b, updates, 0), shape);
  return {
      scatter(b, Combiner::Sum, zeros, node.getInput(0), updates, isLenient)};
}

static Values convertOneHot(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", -1);
  if (!node.takeInputs(4))
    return {};
  b.require(Size(axis) >= -1, "axis {} is less than -1", {axis});
  Size depth = node.getSize(1);
  Value on = node.getInput(2, 0);
  Value off = node.getInput(3, 0);
  return {oneHot(b, node.getInput(0), depth, axis, on, off)};
}

static Values convertInvertPermutation(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  // Two inversions cancel, and their errors would go with them, but TensorFlow
  // refuses a bad input. This assertion always holds: by reading the inner
  // inversion, it keeps that op and its check.
  if (input.getDefiningOp<InvertPermutationOp>())
    assertAll(b, compare(b, Predicate::Ge, input, 0), "an inverse is negative");
  return {b.create<InvertPermutationOp>(input)};
}

void tf::addIndexConverters(Converters &converters) {
  converters["Gather"] = {convertGather};
  converters["GatherNd"] = {convertGatherNd};
  converters["GatherV2"] = {convertGatherV2};
  converters["InvertPermutation"] = {convertInvertPermutation};
  converters["OneHot"] = {convertOneHot};
  converters["ResourceGather"] = {convertResourceGather};
  converters["ResourceGatherNd"] = {convertGatherNd};
  converters["ScatterNd"] = {convertScatterNd};
  converters["TensorScatterAdd"] = {convertTensorScatter<Combiner::Sum>};
  converters["TensorScatterMax"] = {convertTensorScatter<Combiner::Max>};
  converters["TensorScatterMin"] = {convertTensorScatter<Combiner::Min>};
  converters["TensorScatterSub"] = {convertTensorScatter<Combiner::Sum, true>};
  converters["TensorScatterUpdate"] = {convertTensorScatter<Combiner::Replace>};
}
