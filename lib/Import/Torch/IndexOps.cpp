// The ops that read or write at the indices that a tensor holds.

#include "Import/Common/Selections.h"
#include "Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

namespace {
/// NumPy's indexing by tensors: one of `indices` for each of `axes`.
struct Indexing {
  SmallVector<int64_t> axes;
  SmallVector<Value> indices;

  /// Where the indices' axes stand in the result: in place of the indexed
  /// ones, or first if those are apart.
  int64_t getPosition() const {
    bool areAdjacent = axes.back() - axes.front() + 1 == std::ssize(axes);
    return areAdjacent ? axes.front() : 0;
  }
};
} // namespace

static bool isMask(Value index) {
  Type type = getElementTypeOrSelf(index);
  return type.isInteger(1) || type.isUnsignedInteger(8);
}

/// Requires that `mask` has the sizes of `input` from `axis` on.
static void requireMaskFits(GraphBuilder &b, Value input, int64_t axis,
                            Value mask) {
  for (Size size : b.getShape(mask)) {
    Size n = getDim(b, input, axis++);
    b.require(size == n, "a mask of size {} indexes an axis of size {}",
              {size, n});
  }
}

/// A null entry skips an axis, and a mask stands for its true positions.
static Indexing getIndexing(GraphBuilder &b, Value input,
                            ArrayRef<Value> entries) {
  Indexing indexing;
  int64_t axis = 0;
  auto add = [&](Value index) {
    indexing.axes.push_back(wrapAxis(b, axis++, getRank(input)));
    indexing.indices.push_back(castTo(b, index, b.getOpBuilder().getI64Type()));
  };
  for (Value entry : entries) {
    if (!entry) {
      ++axis;
    } else if (!isMask(entry)) {
      add(entry);
    } else {
      requireMaskFits(b, input, axis, entry);
      Value positions = nonzero(b, entry);
      for (int64_t column : llvm::seq(getRank(entry)))
        add(takeAt(b, positions, 1, column));
    }
  }
  if (indexing.axes.empty())
    b.fail("no axis is indexed");
  return indexing;
}

/// The permutation of `rank` axes that starts with `axes`.
static SmallVector<int64_t> bringToFront(ArrayRef<int64_t> axes, int64_t rank) {
  SmallVector<int64_t> permutation(axes);
  for (int64_t axis : llvm::seq(rank))
    if (!llvm::is_contained(axes, axis))
      permutation.push_back(axis);
  return permutation;
}

/// The same for the axes that `tuples` gives to the result of an indexing.
static SmallVector<int64_t> bringToFront(const Indexing &indexing, Value tuples,
                                         int64_t rank) {
  int64_t first = indexing.getPosition();
  return bringToFront(
      llvm::to_vector(llvm::seq(first, first + getRank(tuples) - 1)), rank);
}

static Value getTuples(GraphBuilder &b, const Indexing &indexing) {
  SmallVector<Value> indices(indexing.indices);
  broadcastTogether(b, indices);
  return stack(b, indices, -1);
}

/// Whether each index varies along its own axis alone, as in `x[y[:, None],
/// x]`.
static bool isOuterProduct(GraphBuilder &b, const Indexing &indexing) {
  int64_t count = std::ssize(indexing.axes);
  if (indexing.axes.back() - indexing.axes.front() + 1 != count)
    return false;
  return llvm::all_of(llvm::seq(count), [&](int64_t i) {
    Shape shape = b.getShape(indexing.indices[i]);
    return std::ssize(shape) == count - i &&
           llvm::all_of(llvm::drop_begin(shape),
                        [](Size size) { return size.is(1); });
  });
}

static Value gatherWrapping(GraphBuilder &b, Value input, Value indices,
                            int64_t axis) {
  return b.create<GatherOp>(input, indices, axis, /*batch_dims=*/int64_t(0),
                            /*wrap_negative=*/true);
}

static Value index(GraphBuilder &b, Value input, ArrayRef<Value> entries) {
  Indexing indexing = getIndexing(b, input, entries);
  if (b.hasFailed())
    return {};
  if (indexing.axes.size() == 1)
    return gatherWrapping(b, input, indexing.indices[0], indexing.axes[0]);
  if (isOuterProduct(b, indexing)) {
    for (auto [axis, line] : llvm::zip_equal(indexing.axes, indexing.indices))
      input = gatherWrapping(b, input, flatten(b, line), axis);
    return input;
  }
  Value tuples = getTuples(b, indexing);
  input = transpose(b, input, bringToFront(indexing.axes, getRank(input)));
  Value picked = b.create<GatherNdOp>(input, tuples, /*batch_dims=*/int64_t(0),
                                      /*wrap_negative=*/true);
  if (b.hasFailed())
    return {};
  return transpose(
      b, picked,
      invertPermutationVector(bringToFront(indexing, tuples, getRank(picked))));
}

/// A mask of rank 0 indexes a new axis of size 1. Gives those axes.
static SmallVector<int64_t> widenScalarMasks(GraphBuilder &b, Value &input,
                                             MutableArrayRef<Value> entries) {
  SmallVector<int64_t> added;
  int64_t axis = 0;
  for (Value &entry : entries) {
    int64_t covered = entry && isMask(entry) ? getRank(entry) : 1;
    if (covered == 0) {
      added.push_back(axis);
      entry = flatten(b, entry);
    }
    axis += std::max<int64_t>(covered, 1);
  }
  input = unsqueeze(b, input, added);
  return added;
}

static Results convertIndex(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  SmallVector<Value> entries = node.getTensors("indices", /*allowNone=*/true);
  widenScalarMasks(b, input, entries);
  return {b.hasFailed() ? Value() : index(b, input, entries)};
}

static Results convertMaskedSelect(GraphBuilder &b, Node &node) {
  std::array operands{node.getTensor("self"), node.getTensor("mask")};
  broadcastTogether(b, operands);
  Value input = flatten(b, operands[0]);
  return {compress(b, input, flatten(b, operands[1]), 0)};
}

/// `x[:, mask] = number` needs no positions. Gives null for any other form.
static Value fillWhereMasked(GraphBuilder &b, Value input,
                             ArrayRef<Value> entries, Value value) {
  if (getRank(value) > 0 || entries.empty() || !entries.back() ||
      !isMask(entries.back()) ||
      llvm::any_of(entries.drop_back(), [](Value entry) { return entry; }))
    return {};
  int64_t axis = std::ssize(entries) - 1;
  requireMaskFits(b, input, axis, entries.back());
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  std::fill(shape.begin(), shape.begin() + axis, 1);
  std::fill(shape.begin() + axis + getRank(entries.back()), shape.end(), 1);
  Value mask = castTo(b, entries.back(), b.getOpBuilder().getI1Type());
  return where(b, reshape(b, mask, shape), value, input);
}

static Value put(GraphBuilder &b, Value input, const Indexing &indexing,
                 Value values, Combiner combiner) {
  Value tuples = getTuples(b, indexing);
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> order = bringToFront(indexing.axes, getRank(input));
  input = transpose(b, input, order);

  // The values broadcast to the shape that reading would give.
  Shape picked = b.getShape(tuples);
  Shape shape = b.getShape(input);
  shape.erase(shape.begin(), shape.begin() + indexing.axes.size());
  shape.insert(shape.begin() + indexing.getPosition(), picked.begin(),
               picked.end() - 1);
  int64_t rank = std::ssize(shape);
  if (int64_t excess = getRank(values) - rank; excess > 0)
    values = squeeze(b, values, llvm::to_vector(llvm::seq(excess)));
  values = transpose(b, broadcastTo(b, values, shape),
                     bringToFront(indexing, tuples, rank));
  Value result = b.create<ScatterNdOp>(input, tuples, values, combiner,
                                       /*wrap_negative=*/true);
  return transpose(b, result, invertPermutationVector(order));
}

static Results convertIndexPut(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  SmallVector<Value> entries = node.getTensors("indices", /*allowNone=*/true);
  Value values = castTo(b, node.getTensor("values"), node.getResultType());
  bool accumulates = node.getFlag("accumulate");
  SmallVector<int64_t> added = widenScalarMasks(b, input, entries);
  if (b.hasFailed())
    return {};
  Value result =
      accumulates ? Value() : fillWhereMasked(b, input, entries, values);
  if (!result)
    result = put(b, input, getIndexing(b, input, entries), values,
                 accumulates ? Combiner::Sum : Combiner::Replace);
  return {squeeze(b, result, added)};
}

static Results convertIndexSelect(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  int64_t axis = node.getAxis("dim", input);
  return {b.create<GatherOp>(input, node.getRanked("index"), axis)};
}

static Results convertEmbedding(GraphBuilder &b, Node &node) {
  Value table = node.getTensor("weight");
  return {b.create<GatherOp>(table, node.getTensor("indices"), int64_t(0))};
}

static Results convertTake(GraphBuilder &b, Node &node) {
  Value input = flatten(b, node.getTensor("self"));
  return {gatherWrapping(b, input, node.getTensor("index"), 0)};
}

/// Sliding windows: the axis counts them, and a new last one runs through each.
static Results convertUnfold(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  int64_t axis = node.getAxis("dimension", input);
  Size n = getDim(b, input, axis);
  Size size = node.getSize("size");
  Size step = node.getSize("step");
  b.require(step > 0, "the step is {}, but must be positive", {step});
  b.require(size >= 0 && size <= n, "a window of {} does not fit size {}",
            {size, n});
  if (b.hasFailed())
    return {};
  if (node.getResultRank() == 1)
    return {sliceAxis(b, input, 0, 0, size)};

  Type i64 = b.getOpBuilder().getI64Type();
  Shape shape{(n - size) / max(step, 1) + 1, size};
  Value windows = iota(b, i64, shape, 0);
  Value starts = binary<MulOp>(b, windows, getSizeTensor(b, step, {}));
  Value indices = binary<AddOp>(b, starts, iota(b, i64, shape, 1));
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(getRank(input) + 1));
  std::rotate(order.begin() + axis + 1, order.begin() + axis + 2, order.end());
  return {transpose(b, b.create<GatherOp>(input, indices, axis), order)};
}

/// ATen takes an index without elements whatever its rank and type.
static bool isEmpty(GraphBuilder &b, Value tensor) {
  return multiplyAll(b.getShape(tensor)).is(0);
}

static Results convertGather(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  Value indices = node.getRanked("index");
  int64_t axis = node.getAxis("dim", input);
  if (isEmpty(b, indices))
    return {broadcastTo(b, scalarLike(b, input, 0), b.getShape(indices))};
  return {b.create<GatherElementsOp>(input, indices, axis)};
}

/// The other axes broadcast, and any index is taken modulo the size.
static Results convertTakeAlongDim(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Value indices = node.getTensor("indices");
  if (!node.has("dim")) {
    input = flatten(b, input);
    return {b.create<GatherOp>(input, flatten(b, indices), int64_t(0))};
  }
  int64_t axis = node.getAxis("dim", input);
  if (!requireRank(b, indices, "the index", getRank(input)))
    return {};
  Shape shape = b.getShape(input);
  Shape picked = b.getShape(indices);
  Size n = std::exchange(shape[axis], 1);
  picked = broadcastShapes(b, picked, shape);
  shape = picked;
  shape[axis] = n;
  indices = binary<ModOp>(b, indices, getSizeTensor(b, max(n, 1), {}));
  input = broadcastTo(b, input, shape);
  return {
      b.create<GatherElementsOp>(input, broadcastTo(b, indices, picked), axis)};
}

/// The number `value` at each index, or as much of `src` as there are indices.
static Value getUpdates(GraphBuilder &b, Node &node, Value indices) {
  Shape shape = b.getShape(indices);
  if (node.has("value"))
    return broadcastTo(b, node.getElements("value"), shape);
  Value updates = node.getRanked("src");
  requireRank(b, updates, "src", std::ssize(shape));
  for (auto [axis, size] : llvm::enumerate(shape))
    updates = sliceAxis(b, updates, static_cast<int64_t>(axis), 0, size);
  return updates;
}

static Value scatter(GraphBuilder &b, Node &node, Combiner combiner,
                     bool isMean = false) {
  Value input = node.getRanked("self");
  Value indices = node.getRanked("index");
  int64_t axis = node.getAxis("dim", input);
  bool includesSelf = node.getFlag("include_self") || !node.has("include_self");
  if (isEmpty(b, indices)) {
    node.ignore({"src", "value"});
    return input;
  }
  auto apply = [&](Combiner how, Value into, Value terms) {
    return b.create<ScatterElementsOp>(into, indices, terms, how, axis);
  };
  Value updates = getUpdates(b, node, indices);
  if (!includesSelf) {
    // Any one update can start a minimum or a maximum.
    bool isExtreme = combiner == Combiner::Min || combiner == Combiner::Max;
    Value start =
        isExtreme ? updates : fullLike(b, updates, combiner == Combiner::Prod);
    input = apply(Combiner::Replace, input, start);
  }
  Value result = apply(combiner, input, updates);
  if (!isMean)
    return result;
  Value ones = fullLike(b, updates, 1);
  Value counts = apply(Combiner::Sum, fullLike(b, input, includesSelf), ones);
  counts = binary<MaxOp>(b, counts, 1);
  return isa<FloatType>(node.getResultType())
             ? binary<DivOp>(b, result, counts)
             : binary<FloorDivOp>(b, result, counts);
}

static Results convertScatter(GraphBuilder &b, Node &node) {
  auto combiner =
      node.getChoice<Combiner>("reduce", {{"", Combiner::Replace},
                                          {"add", Combiner::Sum},
                                          {"sum", Combiner::Sum},
                                          {"mean", Combiner::Sum},
                                          {"multiply", Combiner::Prod},
                                          {"prod", Combiner::Prod},
                                          {"amax", Combiner::Max},
                                          {"max", Combiner::Max},
                                          {"amin", Combiner::Min},
                                          {"min", Combiner::Min}});
  return {scatter(b, node, combiner, node.getString("reduce") == "mean")};
}

static Results convertScatterAdd(GraphBuilder &b, Node &node) {
  return {scatter(b, node, Combiner::Sum)};
}

void torch::addIndexConverters(Converters &converters) {
  converters.add({"aten._unsafe_index", "aten.index"}, convertIndex);
  converters.add({"aten._unsafe_index_put", "aten.index_put"}, convertIndexPut);
  converters.add({"aten.scatter", "aten.scatter_reduce"}, convertScatter);
  converters["aten.embedding"] = convertEmbedding;
  converters["aten.gather"] = convertGather;
  converters["aten.index_select"] = convertIndexSelect;
  converters["aten.masked_select"] = convertMaskedSelect;
  converters["aten.scatter_add"] = convertScatterAdd;
  converters["aten.take"] = convertTake;
  converters["aten.take_along_dim"] = convertTakeAlongDim;
  converters["aten.unfold"] = convertUnfold;
}
