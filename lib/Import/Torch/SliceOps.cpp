// The ops that cut, join and extend tensors.

#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

/// The range that the arguments `start`, `end` and `step` select.
static SliceRange getRange(GraphBuilder &b, Node &node, Size n) {
  Size start = node.getSize("start", 0);
  Size end = node.getSize("end", kMaxSize);
  Size step = node.getSize("step");
  b.require(step > 0, "the step is {}, but must be positive", {step});
  bool isOpen = end.getConstant().value_or(0) >= kMaxSize;
  if (b.hasFailed() || (start.is(0) && isOpen && step.is(1)))
    return {0, n};
  return normalizeRange(n, start.is(0) ? std::nullopt : std::optional(start),
                        isOpen ? std::nullopt : std::optional(end), step);
}

static Value slice(GraphBuilder &b, Value input, int64_t axis,
                   const SliceRange &range) {
  if (b.hasFailed() || range.stride.is(1))
    return sliceAxis(b, input, axis, range.start, range.size);
  SmallVector<SliceRange> ranges = llvm::map_to_vector(
      b.getShape(input), [](Size size) { return SliceRange{0, size}; });
  ranges[axis] = range;
  return b.create<SliceOp>(input, ArrayRef(ranges));
}

static Results convertSlice(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  SliceRange range = getRange(b, node, getDim(b, input, axis));
  return {slice(b, input, axis, range)};
}

/// Counts a negative index from the end. It may be at most `last`.
static Size wrapIndex(GraphBuilder &b, Size index, Size n, Size last) {
  b.require(index >= -n && index <= last,
            "index {} is out of range for size {}", {index, n});
  if (b.getSizeTable().isNonNegative(index))
    return index;
  return select(index < 0, index + n, index);
}

static Size getIndex(GraphBuilder &b, Node &node, Size n) {
  return wrapIndex(b, node.getSize("index"), n, n - 1);
}

static Results convertSelect(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  return {takeAt(b, input, axis, getIndex(b, node, getDim(b, input, axis)))};
}

static Results convertNarrow(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  Size n = getDim(b, input, axis);
  Size start = wrapIndex(b, node.getSize("start"), n, n);
  return {sliceAxis(b, input, axis, start, node.getSize("length"))};
}

/// Replaces `range` of an axis by `update`, which must fill it.
static Value insert(GraphBuilder &b, Value input, int64_t axis,
                    const SliceRange &range, Value update) {
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  Shape starts(shape.size(), 0);
  Shape strides(shape.size(), 1);
  shape[axis] = range.size;
  starts[axis] = range.start;
  strides[axis] = range.stride;
  update =
      broadcastTo(b, castTo(b, update, getElementTypeOrSelf(input)), shape);
  return b.create<InsertSliceOp>(input, update, b.getMixed(starts),
                                 b.getMixed(strides));
}

static Results convertSliceScatter(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  SliceRange range = getRange(b, node, getDim(b, input, axis));
  return {insert(b, input, axis, range, node.getTensor("src"))};
}

static Results convertSelectScatter(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  SliceRange range{getIndex(b, node, getDim(b, input, axis)), 1};
  return {
      insert(b, input, axis, range, unsqueeze(b, node.getTensor("src"), axis))};
}

/// Reads a diagonal, or writes `src` to it. With the matrix's two axes merged
/// into the last one, its elements are a row plus one apart.
static Results convertDiagonal(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t rank = getRank(input);
  SmallVector<int64_t> matrix =
      wrapAxes(b, {node.getInt("dim1"), node.getInt("dim2")}, rank);
  Size offset = node.getSize("offset");
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> order = getAllAxes(input);
  llvm::erase_if(
      order, [&](int64_t axis) { return llvm::is_contained(matrix, axis); });
  order.append(matrix);
  input = transpose(b, input, order);
  if (b.hasFailed())
    return {};

  Shape shape = b.getShape(input);
  Size width = shape.pop_back_val();
  Size height = shape.pop_back_val();
  shape.push_back(height * width);
  Value merged = reshape(b, input, shape);
  offset = max(min(offset, width), -height);
  Size row = max(-offset, 0);
  Size column = max(offset, 0);
  Size length = min(height - row, width - column);
  SliceRange range{select(length > 0, row * width + column, 0), length,
                   width + 1};
  if (!node.has("src"))
    return {slice(b, merged, rank - 2, range)};
  merged = insert(b, merged, rank - 2, range, node.getTensor("src"));
  return {transpose(b, reshape(b, merged, b.getShape(input)),
                    invertPermutationVector(order))};
}

/// `split`, `split_with_sizes` and `chunk`, into as many pieces as were traced.
static Results convertSplit(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  for (StringRef name : {"split_sizes", "split_size"})
    if (node.isList(name))
      return Results(split(b, input, axis, node.getSizes(name)));

  Size n = getDim(b, input, axis);
  Size chunks = max(node.getSize("chunks", 1), 1);
  Size piece = node.has("split_size") ? node.getSize("split_size")
                                      : (n + chunks - 1) / chunks;
  auto others = std::max<int64_t>(node.getNumResults(), 1) - 1;
  Size last = n - piece * others;
  b.require(last >= min(n, 1) && last <= piece,
            "size {} does not make the {} pieces that the program was exported "
            "for",
            {n, others + 1});
  Shape sizes(others, piece);
  sizes.push_back(last);
  return Results(split(b, input, axis, sizes));
}

static Results convertUnbind(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  return Results(
      unstack(b, input, axis, static_cast<int64_t>(node.getNumResults())));
}

static SmallVector<Value> getPromotedTensors(GraphBuilder &b, Node &node) {
  return llvm::map_to_vector(node.getTensors("tensors"), [&](Value tensor) {
    return castTo(b, tensor, node.getResultType());
  });
}

static Results convertCat(GraphBuilder &b, Node &node) {
  SmallVector<Value> inputs = getPromotedTensors(b, node);
  int64_t axis = node.getInt("dim");
  if (b.hasFailed())
    return {};
  if (node.getResultRank() == 1)
    return {concat(b, inputs, 0)};
  // An empty vector joins tensors of any rank.
  llvm::erase_if(inputs, [&](Value input) {
    if (getRank(input) != 1)
      return false;
    Size size = getDim(b, input, 0);
    b.require(size == 0, "a vector of size {} cannot join a higher rank", size);
    return true;
  });
  return {concat(b, inputs, axis)};
}

static Results convertStack(GraphBuilder &b, Node &node) {
  SmallVector<Value> inputs = getPromotedTensors(b, node);
  return {stack(b, inputs, node.getInt("dim"))};
}

/// `amounts` are pairs that start from the last axis. A negative one crops.
static Value pad(GraphBuilder &b, Node &node, ArrayRef<Size> amounts,
                 PadMode mode) {
  Value input = node.getTensor("self");
  Shape shape = b.getShape(input);
  if (amounts.size() % 2 != 0 || amounts.size() > 2 * shape.size())
    return b.fail(Twine(amounts.size()) + " amounts do not suit rank " +
                  Twine(shape.size()));
  Shape low(shape.size(), 0);
  Shape high(shape.size(), 0);
  for (size_t pair : llvm::seq(amounts.size() / 2)) {
    size_t axis = shape.size() - 1 - pair;
    low[axis] = amounts[2 * pair];
    high[axis] = amounts[2 * pair + 1];
    if (mode != PadMode::Reflect && mode != PadMode::Wrap)
      continue;
    Size amount = max(low[axis], high[axis]);
    Size limit = shape[axis] - (mode == PadMode::Reflect ? 1 : 0);
    b.require(amount <= limit, "an amount of {} is too large for size {}",
              {amount, shape[axis]});
  }

  Value value =
      node.has("value") ? node.getElements("value") : scalarLike(b, input, 0);
  if (mode == PadMode::Constant)
    return cropAndPad(b, input, low, high, mode, value);
  if (mode == PadMode::Wrap)
    return cropAndPad(b, input, low, high, mode, {});
  // These modes pad before they crop.
  auto getPads = [](ArrayRef<Size> list) {
    return llvm::map_to_vector<4>(list, [](Size size) { return max(size, 0); });
  };
  auto getCrops = [&](ArrayRef<Size> list) {
    return llvm::map_to_vector<4>(list, [&](Size size) {
      return b.getSizeTable().isNonNegative(size) ? Size(0) : min(size, 0);
    });
  };
  Shape before = getPads(low);
  Value padded = cropAndPad(b, input, before, getPads(high), mode, {});
  before = getCrops(low);
  return cropAndPad(b, padded, before, getCrops(high), mode, {});
}

static Results convertPad(GraphBuilder &b, Node &node) {
  auto mode = node.getChoice<PadMode>("mode", {{"constant", PadMode::Constant},
                                               {"reflect", PadMode::Reflect},
                                               {"replicate", PadMode::Edge},
                                               {"circular", PadMode::Wrap}});
  return {pad(b, node, node.getSizes("pad"), mode)};
}

template <PadMode Mode>
static Results convertBorderPad(GraphBuilder &b, Node &node) {
  return {pad(b, node, node.getSizes("padding"), Mode)};
}

template <bool KeepUpper>
static Results convertTriangle(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  return {triangle(b, input, KeepUpper, node.getSize("diagonal"))};
}

void torch::addSliceConverters(Converters &converters) {
  converters.add({"aten.chunk", "aten.split", "aten.split_with_sizes"},
                 convertSplit);
  converters.add({"aten.cat", "aten.concat"}, convertCat);
  converters.add({"aten.constant_pad_nd", "aten.pad"}, convertPad);
  converters.add({"aten.reflection_pad1d", "aten.reflection_pad2d",
                  "aten.reflection_pad3d"},
                 convertBorderPad<PadMode::Reflect>);
  converters.add({"aten.replication_pad1d", "aten.replication_pad2d",
                  "aten.replication_pad3d"},
                 convertBorderPad<PadMode::Edge>);
  converters.add({"aten.diagonal", "aten.diagonal_scatter"}, convertDiagonal);
  converters["aten.narrow"] = convertNarrow;
  converters["aten.select"] = convertSelect;
  converters["aten.select_scatter"] = convertSelectScatter;
  converters["aten.slice"] = convertSlice;
  converters["aten.slice_scatter"] = convertSliceScatter;
  converters["aten.stack"] = convertStack;
  converters["aten.tril"] = convertTriangle<false>;
  converters["aten.triu"] = convertTriangle<true>;
  converters["aten.unbind"] = convertUnbind;
}
