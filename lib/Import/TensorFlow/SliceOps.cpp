// The ops that cut, join and extend tensors.

#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static Values convertSlice(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value input = node.getInput(0);
  Shape shape = b.getShape(input);
  Shape starts = node.getSizes(1, shape.size());
  Shape sizes = node.getSizes(2, shape.size());
  for (auto [n, start, size] : llvm::zip(shape, starts, sizes)) {
    if (!b.getSizeTable().isNonNegative(size))
      size = select(size == -1, n - start, size);
    // `tx.slice` does not look at the start of an empty range.
    if (!start.is(0) && !b.getSizeTable().isNonZero(size))
      b.require(start >= 0 && start <= n, "begin {} is not in [0, {}]",
                {start, n});
  }
  return {b.create<SliceOp>(input, b.getMixed(starts), b.getMixed(sizes),
                            b.getMixed(Shape(shape.size(), 1)))};
}

static Values convertStridedSlice(GraphBuilder &b, Node &node) {
  SliceMasks masks{node.getInt("begin_mask", 0), node.getInt("end_mask", 0),
                   node.getInt("ellipsis_mask", 0),
                   node.getInt("new_axis_mask", 0),
                   node.getInt("shrink_axis_mask", 0)};
  if (!node.takeInputs(4))
    return {};
  Shape begin = node.getSizes(1);
  Shape end = node.getSizes(2, begin.size());
  Shape strides = node.getSizes(3, begin.size());
  // TensorFlow ignores the bits past the last entry.
  for (int64_t *mask : {&masks.begin, &masks.end, &masks.ellipsis,
                        &masks.newAxis, &masks.shrinkAxis})
    *mask &=
        static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(begin.size()));
  return {b.create<StridedSliceOp>(node.getInput(0), b.getMixed(begin),
                                   b.getMixed(end), b.getMixed(strides),
                                   masks)};
}

static Values convertSplit(GraphBuilder &b, Node &node) {
  int64_t count = node.getOutputCount("num_split", 1);
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(1);
  int64_t axis = wrapAxis(b, node.getAxis(0), getRank(input));
  if (b.hasFailed())
    return {};
  return split(b, input, axis, Shape(count, b.getShape(input)[axis] / count));
}

static Values convertSplitV(GraphBuilder &b, Node &node) {
  int64_t count = node.getOutputCount("num_split", 1);
  if (!node.takeInputs(3))
    return {};
  Value input = node.getInput(0);
  int64_t axis = wrapAxis(b, node.getAxis(2), getRank(input));
  Shape sizes = node.getSizes(1, count);
  if (b.hasFailed())
    return {};
  Size rest = b.getShape(input)[axis];
  Size numInferred = 0;
  for (Size size : sizes) {
    rest = rest - max(size, 0);
    numInferred = numInferred + select(size == -1, 1, 0);
  }
  b.require(numInferred <= 1, "{} sizes are -1, but only one can be inferred",
            {numInferred});
  for (Size &size : sizes)
    size = select(size == -1, rest, size);
  return split(b, input, axis, sizes);
}

static Values convertUnpack(GraphBuilder &b, Node &node) {
  int64_t count = node.getOutputCount("num", 0);
  int64_t axis = node.getInt("axis", 0);
  if (!node.takeInputs(1))
    return {};
  return unstack(b, node.getInput(0), axis, count);
}

static Values convertPack(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  if (!node.takeAtLeast(1))
    return {};
  return {stack(b, node.getInputs(), axis)};
}

static Values convertConcat(GraphBuilder &b, Node &node) {
  if (!node.takeAtLeast(2))
    return {};
  ArrayRef<Value> parts = node.getInputs().drop_back();
  return {concat(b, parts, node.getAxis(parts.size()))};
}

template <bool hasValue>
static Values convertPad(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(hasValue ? 3 : 2))
    return {};
  Value input = node.getInput(0);
  auto [low, high] = node.getMargins(1, getRank(input));
  Value value = hasValue ? node.getInput(2, 0) : scalarLike(b, input, 0);
  return {b.create<PadOp>(input, b.getMixed(low), b.getMixed(high),
                          PadMode::Constant, value)};
}

static Values convertMirrorPad(GraphBuilder &b, Node &node) {
  auto mode = node.getChoice<PadMode>(
      "mode",
      {{"REFLECT", PadMode::Reflect}, {"SYMMETRIC", PadMode::Symmetric}},
      /*isRequired=*/true);
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  auto [low, high] = node.getMargins(1, getRank(input));
  for (auto [size, before, after] : llvm::zip(b.getShape(input), low, high)) {
    Size amount = max(before, after);
    b.require(mode == PadMode::Reflect ? amount < size : amount <= size,
              "cannot mirror {} elements of an axis of size {}",
              {amount, size});
  }
  return {
      b.create<PadOp>(input, b.getMixed(low), b.getMixed(high), mode, Value())};
}

void tf::addSliceConverters(Converters &converters) {
  converters["ConcatV2"] = {convertConcat};
  converters["MirrorPad"] = {convertMirrorPad};
  converters["Pack"] = {convertPack};
  converters["Pad"] = {convertPad<false>};
  converters["PadV2"] = {convertPad<true>};
  converters["Slice"] = {convertSlice};
  converters["Split"] = {convertSplit};
  converters["SplitV"] = {convertSplitV};
  converters["StridedSlice"] = {convertStridedSlice};
  converters["Unpack"] = {convertUnpack};
}
