// Generators of the ops that move data.

#include "Moves.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// The divisors of `n` other than 1 and `n`.
static Dims getProperDivisors(int64_t n) {
  Dims divisors;
  for (int64_t k = 2; k < n; ++k)
    if (n % k == 0)
      divisors.push_back(k);
  return divisors;
}

Value test::addReshape(Graph &graph, Value x, Choices &choices) {
  enum Kind : uint8_t { Merge, Split, Insert, Drop, Matrix };
  Dims dims = graph.getDims(x);
  int64_t rank = std::ssize(dims);
  Shape shape = graph.getShape(x);
  Kind kind = choices.among({Merge, Split, Insert, Drop, Matrix});
  int64_t axis = kind == Matrix ? 0 : choices.below(rank + 1);
  if (kind == Insert) {
    shape.insert(shape.begin() + axis, 1);
  } else if (kind == Merge && axis + 1 < rank) {
    shape[axis] = shape[axis] * shape[axis + 1];
    shape.erase(shape.begin() + axis + 1);
  } else if (kind == Drop && axis < rank && dims[axis] == 1) {
    shape.erase(shape.begin() + axis);
  } else if ((kind == Split || kind == Matrix) && axis < rank) {
    if (kind == Matrix) {
      dims = {llvm::product_of(dims)};
      shape = {llvm::product_of(shape, Size(1))};
    }
    Dims divisors = getProperDivisors(dims[axis]);
    if (divisors.empty())
      return {};
    int64_t inner = choices.among(divisors);
    shape[axis] = shape[axis] / inner;
    shape.insert(shape.begin() + axis + 1, inner);
  } else {
    return {};
  }
  return graph.reshape(x, shape);
}

Value test::addTranspose(Graph &graph, Value x, Choices &choices) {
  return graph.transpose(x, choices.permutation(graph.evaluate(x).getRank()));
}

namespace {
/// A chosen axis of a tensor.
struct Axis {
  int64_t rank;
  int64_t index;
  /// Its size on the graph's inputs.
  int64_t length;
};
} // namespace

static std::optional<Axis> chooseAxis(Graph &graph, Value x, Choices &choices) {
  Dims dims = graph.getDims(x);
  if (dims.empty())
    return std::nullopt;
  int64_t index = choices.below(std::ssize(dims));
  return Axis{std::ssize(dims), index, dims[index]};
}

Value test::addSlice(Graph &graph, Value x, Choices &choices) {
  std::optional<Axis> axis = chooseAxis(graph, x, choices);
  if (!axis)
    return {};
  int64_t n = axis->length;
  // The elements that the range passes over before its first.
  int64_t skipped = choices.between(0, n);
  if (skipped == n)
    return graph.slice(x, axis->index, {0, 0});
  int64_t step = choices.between(1, 2);
  bool isBackward = choices.flag();
  int64_t count = choices.between(1, (n - skipped + step - 1) / step);
  if (count == 1 && step == 2)
    return {};
  Size size = graph.getShape(x)[axis->index];
  bool reachesEnd = skipped + count * step >= n;
  return graph.slice(x, axis->index,
                     {isBackward ? size - (skipped + 1) : skipped,
                      reachesEnd ? (size + (step - 1 - skipped)) / step : count,
                      isBackward ? -step : step});
}

Value test::addBroadcast(Graph &graph, Value x, Choices &choices) {
  Dims dims = graph.getDims(x);
  Shape shape = graph.getShape(x);
  Dims axes = llvm::to_vector(llvm::seq(std::ssize(dims)));
  int64_t axis = choices.between(0, std::ssize(dims));
  if (axis < std::ssize(dims) && dims[axis] == 1 && choices.flag()) {
    shape[axis] = choices.among({0, 3});
  } else {
    shape.insert(shape.begin() + axis, choices.between(1, 2));
    for (int64_t &later : llvm::drop_begin(axes, axis))
      ++later;
  }
  return graph.add<BroadcastOp>(x, graph.toList(shape), axes);
}

Value test::addTile(Graph &graph, Value x, Choices &choices) {
  std::optional<Axis> axis = chooseAxis(graph, x, choices);
  if (!axis)
    return {};
  Shape multiples(axis->rank, 1);
  multiples[axis->index] = choices.among({0, 2});
  return graph.add<TileOp>(x, graph.toList(multiples));
}

Value test::addPad(Graph &graph, Value x, Choices &choices) {
  std::optional<Axis> axis = chooseAxis(graph, x, choices);
  if (!axis)
    return {};
  auto mode = static_cast<PadMode>(
      axis->length == 0 ? 0 : choices.between(0, getMaxEnumValForPadMode()));
  Shape low(axis->rank, 0), high(axis->rank, 0);
  std::tie(low[axis->index], high[axis->index]) =
      choices.among<std::pair<int, int>>({{1, 0}, {0, 2}, {2, 1}});
  // The value follows the amount, so that two pads may or may not share it.
  Value value = mode == PadMode::Constant
                    ? graph.addConstant(
                          makeDistinct({}, low[axis->index].is(0) ? 0 : 100))
                    : Value();
  return graph.add<PadOp>(x, graph.toList(low), graph.toList(high), mode,
                          value);
}

Value test::addConcat(Graph &graph, Value x, Choices &choices) {
  std::optional<Axis> axis = chooseAxis(graph, x, choices);
  if (!axis)
    return {};
  SmallVector<Value> pieces = {x, x};
  if (choices.flag()) {
    Dims dims = graph.getDims(x);
    dims[axis->index] = choices.among({0, 2});
    bool isStatic = cast<ShapedType>(x.getType()).hasStaticShape();
    pieces[choices.below(2)] = graph.addInput(dims, isStatic ? 0 : kAllAxes);
  }
  return graph.add<ConcatOp>(pieces, axis->index);
}

Value test::addGather(Graph &graph, Value x, Choices &choices) {
  enum Kind : uint8_t { Identity, Reversal, Rotation, Scalar, Matrix };
  std::optional<Axis> axis = chooseAxis(graph, x, choices);
  if (!axis || axis->length == 0)
    return {};
  int64_t n = axis->length;
  Kind kind = choices.among({Identity, Reversal, Rotation, Scalar, Matrix});
  Dims shape = {n};
  Dims indices = llvm::to_vector(llvm::seq(n));
  if (kind == Reversal)
    for (int64_t &index : indices)
      index = -1 - index;
  if (kind == Rotation)
    std::ranges::rotate(indices, indices.begin() + 1);
  if (kind == Scalar) {
    shape = {};
    indices = {n - 1};
  }
  if (kind == Matrix) {
    shape = {2, 2};
    indices = {n - 1, 0, 0, n / 2};
  }
  return graph.add<GatherOp>(x, graph.addIndices(shape, indices), axis->index,
                             /*batch_dims=*/0,
                             /*wrap_negative=*/kind == Reversal);
}

Value test::addNearestResize(Graph &graph, Value x, Choices &choices) {
  std::optional<Axis> axis = chooseAxis(graph, x, choices);
  if (!axis || axis->length == 0)
    return {};
  int64_t factor = choices.between(0, 2);
  Size size = factor == 0 ? 1 : graph.getShape(x)[axis->index] * factor;
  ResizeModes modes;
  modes.coord = choices.among({CoordMode::Asymmetric, CoordMode::HalfPixel});
  return graph.add<ResizeOp>(x, Dims{axis->index}, graph.toList(size), modes);
}
