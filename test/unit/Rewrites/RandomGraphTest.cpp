// Seeded random graphs: long chains, shared values and dynamic sizes.

#include "Moves.h"
#include "RewriteTest.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static constexpr int64_t kMaxDrawnRank = 5;
static constexpr int64_t kMaxElements = 400;

/// A tensor of the sizes of `x`: a transposed input, a constant or a broadcast.
static Value addPartner(Graph &graph, Value x, Choices &choices) {
  Dims dims = graph.getDims(x);
  if (choices.flag()) {
    Dims permutation = choices.permutation(std::ssize(dims));
    Dims source(dims.size());
    for (auto [axis, from] : llvm::enumerate(permutation))
      source[from] = dims[axis];
    return graph.transpose(graph.addInput(source), permutation);
  }
  if (choices.below(3) == 0)
    return graph.addConstant(makeDistinct(dims, 50));
  Dims axes, kept;
  for (auto [axis, size] : llvm::enumerate(dims)) {
    if (choices.below(3) == 0) {
      axes.push_back(axis);
      kept.push_back(size);
    }
  }
  Value source = choices.flag() ? graph.addInput(kept)
                                : graph.addConstant(makeDistinct(kept, 0));
  return graph.add<BroadcastOp>(source, graph.toList(graph.getShape(x)), axes);
}

static Value addElementwise(Graph &graph, Value x, Value y, Choices &choices) {
  switch (choices.below(7)) {
  case 0:
    return graph.add<NegOp>(x);
  case 1:
    return graph.add<FloorOp>(x);
  case 2: {
    auto type = cast<RankedTensorType>(x.getType());
    Type wide = Float64Type::get(x.getContext());
    return graph.add<CastOp>(type, graph.add<CastOp>(type.clone(wide), x));
  }
  default:
    break;
  }
  if (graph.getDims(x) != graph.getDims(y))
    y = addPartner(graph, x, choices);
  if (choices.flag())
    std::swap(x, y);
  switch (choices.below(4)) {
  case 0:
    return graph.add<AddOp>(x, y);
  case 1:
    return graph.add<SubOp>(x, y);
  case 2:
    return graph.add<MaxOp>(x, y);
  default:
    return graph.add<SelectOp>(graph.add<CompareOp>(Predicate::Lt, x, y), x, y);
  }
}

static Value addSampler(Graph &graph, Value x, Choices &choices) {
  Dims dims = graph.getDims(x);
  int64_t rank = std::ssize(dims);
  if (rank == 0 || llvm::is_contained(dims, 0))
    return {};
  Kernel kernel = choices.among({Kernel::Nearest, Kernel::Linear});
  Shape sizes = {choices.between(1, 4), choices.between(1, 4)};
  if (rank != 4 || choices.below(3) == 0) {
    Dims axes = choices.permutation(rank);
    axes.truncate(choices.between(1, std::min<int64_t>(rank, 2)));
    sizes.truncate(axes.size());
    ResizeModes modes = {
        choices.among({kernel, Kernel::Cubic}),
        choices.among({CoordMode::Asymmetric, CoordMode::HalfPixel,
                       CoordMode::AlignCorners})};
    return graph.add<ResizeOp>(x, axes, graph.toList(sizes), modes);
  }
  Dims axes = choices.among<Dims>({{1, 2}, {2, 3}, {3, 1}});
  if (choices.flag())
    return graph.add<CropAndResizeOp>(
        x, graph.addInput({2, 4}), graph.addIndices(2, {dims[0] - 1, 0}), axes,
        graph.toList(sizes), kernel, /*extrapolation=*/1.5F);
  Value grid = graph.addInput({dims[0], 2, choices.between(1, 3), 2});
  return graph.add<GridSampleOp>(
      x, grid, axes, kernel,
      choices.among(
          {GridPadding::Zeros, GridPadding::Border, GridPadding::Reflection}),
      /*align_corners=*/choices.flag(), /*round_before_fold=*/false);
}

/// Joins two values of the graph, if they differ on one axis at most.
static Value addJoin(Graph &graph, Value x, Value y, Choices &choices) {
  Dims left = graph.getDims(x), right = graph.getDims(y);
  if (left.empty() || left.size() != right.size())
    return {};
  int64_t axis = choices.below(std::ssize(left));
  left[axis] = right[axis];
  return left == right ? graph.add<ConcatOp>(ValueRange{x, y}, axis) : Value();
}

static Value addOp(Graph &graph, Value x, Value other, Choices &choices) {
  switch (choices.below(10)) {
  case 0:
  case 1:
    return addElementwise(graph, x, other, choices);
  case 2:
    return addSampler(graph, x, choices);
  case 3:
    return addJoin(graph, x, other, choices);
  case 4:
  case 5:
  case 6:
    return choices.among({addReshape, addTranspose, addSlice})(graph, x,
                                                               choices);
  default:
    return choices.among(kMoves)(graph, x, choices);
  }
}

/// Erases the ops that no result needs, which would hide a rise in the bytes
/// written.
static void eraseUnused(func::FuncOp function) {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (op.use_empty() && op.getNumResults() > 0)
      op.erase();
}

namespace {
class RandomGraphs : public RewriteTest {
protected:
  void checkGraph(Choices &choices, int64_t length, bool isDynamic) {
    Graph graph(context);
    Dims dims(choices.between(1, 4));
    for (int64_t &size : dims)
      size = choices.below(20) == 0 ? 0 : choices.between(1, 4);
    SmallVector<Value> nodes = {
        graph.addInput(dims, isDynamic ? choices.below(16) | 1 : 0)};
    while (std::ssize(nodes) <= length) {
      Value x = choices.below(5) == 0 ? choices.among(nodes) : nodes.back();
      Value y = addOp(graph, x, choices.among(nodes), choices);
      if (!y)
        continue;
      // An empty value ends all that is of interest after it, so most go.
      Tensor value = graph.evaluate(y);
      if (value.getRank() <= kMaxDrawnRank &&
          value.getNumElements() <= kMaxElements &&
          (value.getNumElements() > 0 || choices.below(8) == 0))
        nodes.push_back(y);
    }
    SmallVector<Value> results;
    for (Value node : nodes)
      if (node.use_empty() || node == nodes.back() || choices.below(12) == 0)
        results.push_back(node);
    func::FuncOp function = graph.finish(results);
    eraseUnused(function);
    variesSizes = true;
    check(function, graph.getInputs());
  }
};
} // namespace

TEST_F(RandomGraphs, Static) {
  Choices::sample(4000, [&](Choices &choices) {
    checkGraph(choices, choices.between(3, 12), /*isDynamic=*/false);
  });
}

TEST_F(RandomGraphs, Dynamic) {
  Choices::sample(2000, [&](Choices &choices) {
    checkGraph(choices, choices.between(3, 12), /*isDynamic=*/true);
  });
}

TEST_F(RandomGraphs, Long) {
  Choices::sample(200, [&](Choices &choices) {
    checkGraph(choices, 60, /*isDynamic=*/choices.flag());
  });
}
