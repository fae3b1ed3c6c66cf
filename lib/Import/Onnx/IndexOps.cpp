// The ops that read or write elements by index.

#include "Node.h"

#include "tensor-opt/Import/Common/Reductions.h"
#include "tensor-opt/Import/Common/Selections.h"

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

/// An attribute of `count` entries from `least` up, which is also the default.
static Shape getWindowList(GraphBuilder &b, StringRef name,
                           const std::optional<SmallVector<int64_t>> &given,
                           size_t count, int64_t least) {
  Shape list =
      given ? Shape(given->begin(), given->end()) : Shape(count, least);
  if (list.size() != count)
    b.fail("attribute " + quote(name) + " has " + Twine(list.size()) +
           " entries, but needs " + Twine(count));
  for (Size entry : list)
    b.require(entry >= least && entry <= kMaxSampledSize,
              "attribute " + quote(name) +
                  " has {}, which is not in [{}, 2^30]",
              {entry, least});
  return list;
}

/// Adds the columns into the padded image, which is then cropped.
static Results convertCol2Im(GraphBuilder &b, Node &node) {
  auto givenStrides = node.getOptionalInts("strides");
  auto givenDilations = node.getOptionalInts("dilations");
  auto givenPads = node.getOptionalInts("pads");
  if (!node.takeInputs(3) || !requireRank(b, node.getInput(0), 3))
    return {};
  Shape image = node.getSizes(1);
  size_t rank = image.size();
  Shape block = node.getSizes(2, rank);
  Shape strides = getWindowList(b, "strides", givenStrides, rank, 1);
  Shape dilations = getWindowList(b, "dilations", givenDilations, rank, 1);
  Shape pads = getWindowList(b, "pads", givenPads, 2 * rank, 0);
  if (b.hasFailed())
    return {};

  Shape padded;
  Shape counts;
  for (size_t axis : llvm::seq(rank)) {
    b.require(image[axis] >= 0 && image[axis] <= kMaxSampledSize,
              "image size {} is not in [0, 2^30]", {image[axis]});
    padded.push_back(image[axis] + pads[axis] + pads[rank + axis]);
    Size slack = padded[axis] - (block[axis] - 1) * dilations[axis] - 1;
    b.require(block[axis] >= 1 && block[axis] <= padded[axis] && slack >= 0,
              "a block of size {} does not fit a padded image of size {}",
              {block[axis], padded[axis]});
    counts.push_back(max(slack, 0) / strides[axis] + 1);
  }
  Value input = node.getInput(0);
  Shape shape = b.getShape(input);
  Size area = max(saturatingProduct(block), 1);
  Size count = saturatingProduct(counts);
  b.require(shape[1] % area == 0,
            "{} rows are no multiple of a block's {} elements",
            {shape[1], area});
  b.require(shape[2] == count, "has {} columns, but the image has {} blocks",
            {shape[2], count});

  // The row-major position in the padded image of each element of each block.
  Type i64 = b.getOpBuilder().getI64Type();
  auto windows = llvm::to_vector(llvm::concat<Size>(block, counts));
  auto steps = llvm::to_vector(llvm::concat<Size>(dilations, strides));
  Value positions = b.getScalar(i64, 0);
  for (auto [axis, step] : llvm::enumerate(steps)) {
    Size pitch =
        step * getProduct(ArrayRef(padded).drop_front(axis % rank + 1));
    Value index = iota(b, i64, windows, static_cast<int64_t>(axis));
    positions = binary<AddOp>(
        b, positions, binary<MulOp>(b, index, getSizeTensor(b, pitch, {})));
  }

  Shape planes{shape[0], shape[1] / area, area * count};
  Value updates = reshape(b, input, planes);
  Value indices = broadcastTo(b, flatten(b, positions), planes);
  planes.back() = saturatingProduct(padded);
  Value zeros = broadcastTo(b, scalarLike(b, input, 0), planes);
  Value sums = b.create<ScatterElementsOp>(zeros, indices, updates,
                                           Combiner::Sum, /*axis=*/int64_t(2));
  planes.pop_back();
  planes.append(padded);
  Value result = reshape(b, sums, planes);
  for (auto [axis, size] : llvm::enumerate(image))
    result =
        sliceAxis(b, result, static_cast<int64_t>(axis) + 2, pads[axis], size);
  return {result};
}

void onnx::addIndexConverters(Converters &converters) {
  converters["Col2Im"] = {18, convertCol2Im, {Anything, Integers, Integers}};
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
