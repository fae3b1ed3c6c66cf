// The ops that cut, join and extend tensors.

#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertSlice(GraphBuilder &b, Node &node) {
  Shape starts;
  Shape ends;
  std::optional<SmallVector<int64_t>> given;
  if (node.getOpset() < 10) {
    llvm::append_range(starts, node.getInts("starts"));
    llvm::append_range(ends, node.getInts("ends"));
    given = node.getOptionalInts("axes");
    if (!node.takeInputs(1))
      return {};
  } else {
    if (!node.takeInputs(3, 2))
      return {};
    given = node.getAxes(3);
    starts = given ? node.getSizes(1, given->size()) : node.getSizes(1);
    ends = node.getSizes(2, starts.size());
  }
  Value input = node.getInput(0);
  int64_t rank = getRank(input);
  SmallVector<int64_t> axes = resolveAxes(b, given, std::ssize(starts), rank);
  Shape steps =
      node.getInput(4) ? node.getSizes(4, axes.size()) : Shape(axes.size(), 1);
  if (!llvm::all_equal({starts.size(), ends.size(), axes.size()}))
    b.fail("starts, ends and axes differ in length");
  if (b.hasFailed())
    return {};

  Shape shape = b.getShape(input);
  Shape begin(rank, 0);
  Shape end(rank, 0);
  Shape strides(rank, 1);
  SliceMasks masks;
  masks.begin = masks.end = (int64_t(1) << rank) - 1;
  for (auto [axis, start, stop, step] :
       llvm::zip_equal(axes, starts, ends, steps)) {
    // Going backwards, ONNX clamps a start to element 0, and ONNX Runtime takes
    // the largest integers for an open end.
    bool isInside = start.is(-1) || b.getSizeTable().isNonNegative(start);
    Condition isOpen = stop == std::numeric_limits<int32_t>::max() ||
                       stop == std::numeric_limits<int64_t>::max();
    begin[axis] =
        isInside ? start : select(step < 0, max(start, -shape[axis]), start);
    end[axis] = select(step < 0 && isOpen, -kMaxSize - 1, stop);
    strides[axis] = step;
    masks.begin &= ~(int64_t(1) << axis);
    masks.end &= ~(int64_t(1) << axis);
  }
  return {b.create<StridedSliceOp>(input, b.getMixed(begin), b.getMixed(end),
                                   b.getMixed(strides), masks)};
}

static Results convertSplit(GraphBuilder &b, Node &node) {
  bool sizesAreInput = node.getOpset() >= 13;
  int64_t axis = node.getInt("axis", 0);
  auto listed = sizesAreInput ? std::nullopt : node.getOptionalInts("split");
  auto count = static_cast<int64_t>(node.getNumOutputs());
  bool isUneven = node.getOpset() >= 18 && node.hasAttr("num_outputs");
  Size declared = isUneven ? node.getInt("num_outputs") : count;
  if (!node.takeInputs(1, sizesAreInput ? 1 : 0))
    return {};
  Value input = node.getInput(0);
  axis = wrapAxis(b, axis, getRank(input));
  b.require(declared == count, "num_outputs is {}, but there are {} outputs",
            {declared, count});
  if (listed)
    b.require(Size(std::ssize(*listed)) == count,
              "attribute 'split' has {} entries, but there are {} outputs",
              {std::ssize(*listed), count});
  if (isUneven && node.getInput(1))
    b.fail("has both num_outputs and the input 'split'");
  if (b.hasFailed())
    return {};

  Size total = b.getShape(input)[axis];
  Shape sizes;
  if (listed || node.getInput(1)) {
    sizes = listed ? Shape(listed->begin(), listed->end())
                   : node.getSizes(1, count);
  } else if (isUneven) {
    sizes.assign(count, (total + (count - 1)) / count);
    sizes.back() = total - sizes.back() * (count - 1);
  } else {
    b.require(total % count == 0, "size {} does not split into {} equal parts",
              {total, count});
    sizes.assign(count, total / count);
  }
  return split(b, input, axis, sizes);
}

static Results convertConcat(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis");
  if (!node.takeInputs(1, Node::kVariadic))
    return {};
  return {concat(b, node.getInputs(), axis)};
}

static Results convertPad(GraphBuilder &b, Node &node) {
  auto mode = node.getChoice<PadMode>("mode", {{"constant", PadMode::Constant},
                                               {"edge", PadMode::Edge},
                                               {"reflect", PadMode::Reflect},
                                               {"wrap", PadMode::Wrap}});
  bool padsAreInput = node.getOpset() >= 11;
  Shape pads;
  float fill = 0;
  if (!padsAreInput) {
    llvm::append_range(pads, node.getInts("pads"));
    fill = node.getFloat("value", 0);
  }
  if (!(padsAreInput ? node.takeInputs(2, node.getOpset() >= 18 ? 2 : 1)
                     : node.takeInputs(1)))
    return {};
  Value input = node.getInput(0);
  int64_t rank = getRank(input);
  SmallVector<int64_t> axes = resolveAxes(b, node.getAxes(3), rank, rank);
  if (padsAreInput)
    pads = node.getSizes(1, 2 * axes.size());
  if (pads.size() != 2 * axes.size())
    return {b.fail("attribute 'pads' has " + Twine(pads.size()) +
                   " entries, but needs " + Twine(2 * axes.size()))};

  Shape low(rank, 0);
  Shape high(rank, 0);
  for (auto [position, axis] : llvm::enumerate(axes)) {
    low[axis] = pads[position];
    high[axis] = pads[position + axes.size()];
  }
  Value value;
  if (mode == PadMode::Constant)
    value = node.getInput(2) ? node.getScalar(2) : scalarLike(b, input, fill);
  return {cropAndPad(b, input, low, high, mode, value)};
}

static Results convertCenterCropPad(GraphBuilder &b, Node &node) {
  std::optional<SmallVector<int64_t>> given = node.getOptionalInts("axes");
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  int64_t rank = getRank(input);
  SmallVector<int64_t> axes = resolveAxes(b, given, rank, rank);
  Shape sizes = node.getSizes(1, axes.size());
  Shape shape = b.getShape(input);
  Shape low(rank, 0);
  Shape high(rank, 0);
  for (auto [axis, size] : llvm::zip(axes, sizes)) {
    b.require(size >= 0, "size {} is negative", {size});
    // An odd element is cut or added at the far end.
    Size growth = size - shape[axis];
    Size half = max(growth, -growth) / 2;
    low[axis] = select(growth < 0, -half, half);
    high[axis] = growth - low[axis];
  }
  return {cropAndPad(b, input, low, high, PadMode::Constant,
                     scalarLike(b, input, 0))};
}

static Results convertTrilu(GraphBuilder &b, Node &node) {
  bool keepUpper = node.getFlag("upper", true);
  if (!node.takeInputs(1, 1))
    return {};
  Size diagonal = node.getInput(1) ? getSize(b, node.getScalar(1)) : 0;
  return {triangle(b, node.getInput(0), keepUpper, diagonal)};
}

void onnx::addSliceConverters(Converters &converters) {
  converters["CenterCropPad"] = {
      18, convertCenterCropPad, {Anything, Integers}};
  converters["Concat"] = {4, convertConcat};
  converters["Pad"] = {2, convertPad, {Anything, Integers, Anything, Integers}};
  converters["Slice"] = {
      1, convertSlice, {Anything, Integers, Integers, Integers, Integers}};
  converters["Split"] = {2, convertSplit, {Anything, Integers}};
  converters["Trilu"] = {14, convertTrilu, {Anything, Integers}};
}
