// The ops that read or write elements by index.

#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertGather(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  axis = wrapAxis(b, axis, getRank(input));
  return {b.create<GatherOp>(input, node.getInput(1), axis,
                             /*batch_dims=*/int64_t(0),
                             /*wrap_negative=*/true)};
}

static Results convertGatherElements(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  axis = wrapAxis(b, axis, getRank(input));
  return {b.create<GatherElementsOp>(input, node.getInput(1), axis,
                                     /*wrap_negative=*/true)};
}

/// The length of an index tuple decides a rank.
static Value withStaticDepth(GraphBuilder &b, Value indices) {
  Shape shape = b.getShape(indices);
  if (!shape.empty())
    shape.back() = b.getConstantSize(shape.back(), "the indices' last size");
  return reshape(b, indices, shape);
}

static Results convertGatherNd(GraphBuilder &b, Node &node) {
  int64_t batchDims = node.getOpset() >= 12 ? node.getInt("batch_dims", 0) : 0;
  if (!node.takeInputs(2))
    return {};
  return {b.create<GatherNdOp>(node.getInput(0),
                               withStaticDepth(b, node.getInput(1)), batchDims,
                               /*wrap_negative=*/true)};
}

static Combiner getReduction(Node &node) {
  if (node.getOpset() < 16)
    return Combiner::Replace;
  return node.getChoice<Combiner>("reduction", {{"none", Combiner::Replace},
                                                {"add", Combiner::Sum},
                                                {"mul", Combiner::Prod},
                                                {"min", Combiner::Min},
                                                {"max", Combiner::Max}});
}

/// Also Scatter, which is its old name.
static Results convertScatterElements(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  Combiner combiner = getReduction(node);
  if (!node.takeInputs(3))
    return {};
  Value input = node.getInput(0);
  axis = wrapAxis(b, axis, getRank(input));
  return {b.create<ScatterElementsOp>(input, node.getInput(1), node.getInput(2),
                                      combiner, axis, /*wrap_negative=*/true)};
}

static Results convertScatterNd(GraphBuilder &b, Node &node) {
  Combiner combiner = getReduction(node);
  if (!node.takeInputs(3))
    return {};
  return {b.create<ScatterNdOp>(
      node.getInput(0), withStaticDepth(b, node.getInput(1)), node.getInput(2),
      combiner, /*wrap_negative=*/true)};
}

/// A list with one entry for each of `batch` items, along the first of `rank`
/// axes.
static Value spreadOverBatch(GraphBuilder &b, Value list, Size batch,
                             int64_t rank) {
  Shape shape(rank, 1);
  shape.front() = batch;
  return castTo(b, reshape(b, list, shape), b.getOpBuilder().getI64Type());
}

static Results convertTensorScatter(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", -2);
  bool isCircular =
      node.getChoice<bool>("mode", {{"linear", false}, {"circular", true}});
  if (!node.takeInputs(2, 1))
    return {};
  Value cache = node.getInput(0);
  Value update = node.getInput(1);
  int64_t rank = getRank(cache);
  axis = wrapAxis(b, axis, rank);
  if (axis == 0)
    b.fail("axis 0 is the batch, and cannot be the sequence");
  if (!requireRank(b, update, rank))
    return {};
  Shape shape = b.getShape(update);
  Shape room = b.getShape(cache);
  for (auto [index, size, limit] : llvm::enumerate(shape, room))
    b.require(static_cast<int64_t>(index) == axis ? size <= limit
                                                  : size == limit,
              "the update has size {} on axis " + Twine(index) +
                  ", but the cache has {}",
              {size, limit});

  Value indices = iota(b, b.getOpBuilder().getI64Type(), shape, axis);
  if (Value starts = node.getInput(2))
    indices =
        binary<AddOp>(b, indices, spreadOverBatch(b, starts, shape[0], rank));
  if (isCircular)
    indices = binary<ModOp>(b, indices, getSizeTensor(b, room[axis], {}));
  return {b.create<ScatterElementsOp>(cache, indices, update, Combiner::Replace,
                                      axis)};
}

static Results convertReverseSequence(GraphBuilder &b, Node &node) {
  bool isTimeMajor = node.getFlag("batch_axis", true);
  if (node.getFlag("time_axis") == isTimeMajor)
    b.fail("batch_axis and time_axis must differ");
  Value input = node.getInput(0);
  if (!node.takeInputs(2) || !requireRankFrom(b, input, 2))
    return {};
  SmallVector<int64_t> order = getAllAxes(input);
  if (isTimeMajor)
    std::swap(order[0], order[1]);
  Shape shape = b.getShape(input);
  Size batch = shape[order[0]];
  Size length = shape[order[1]];

  Value lengths = spreadOverBatch(b, node.getInput(1), batch, 2);
  assertAll(b, compare(b, Predicate::Ge, lengths, 0),
            "a sequence length is negative");
  assertAll(b, compare(b, Predicate::Le, lengths, getSizeTensor(b, length, {})),
            "a sequence length exceeds the time axis");
  Value times = iota(b, b.getOpBuilder().getI64Type(), {batch, length}, 1);
  Value mirrored = binary<SubOp>(b, binary<SubOp>(b, lengths, 1), times);
  Value indices =
      where(b, compare(b, Predicate::Lt, times, lengths), mirrored, times);
  Value reversed = b.create<GatherOp>(transpose(b, input, order), indices,
                                      /*axis=*/int64_t(1),
                                      /*batch_dims=*/int64_t(1));
  return {transpose(b, reversed, order)};
}

static Results convertOneHot(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", -1);
  if (!node.takeInputs(3))
    return {};
  Type i64 = b.getOpBuilder().getI64Type();
  Value depth = castTo(b, node.getScalar(1), i64);
  Value indices = castTo(b, node.getInput(0), i64);
  Value wrapped = binary<AddOp>(b, indices, depth);
  indices = where(b, compare(b, Predicate::Lt, indices, 0), wrapped, indices);
  Values offAndOn = unstack(b, node.getVector(2, 2), 0, 2);
  if (b.hasFailed())
    return {};
  return {
      oneHot(b, indices, getSize(b, depth), axis, offAndOn[1], offAndOn[0])};
}

void onnx::addIndexConverters(Converters &converters) {
  converters["Gather"] = {1, convertGather, {Anything, Integers}};
  converters["GatherElements"] = {
      11, convertGatherElements, {Anything, Integers}};
  converters["GatherND"] = {11, convertGatherNd, {Anything, Integers}};
  converters["OneHot"] = {9, convertOneHot, {Numbers, Numbers}};
  converters["ReverseSequence"] = {
      10, convertReverseSequence, {Anything, Integers}};
  converters["Scatter"] = {9, convertScatterElements, {Anything, Integers}};
  converters["ScatterElements"] = {
      11, convertScatterElements, {Anything, Integers}};
  converters["ScatterND"] = {11, convertScatterNd, {Anything, Integers}};
  converters["TensorScatter"] = {
      24, convertTensorScatter, {Anything, Anything, Integers}};
}
