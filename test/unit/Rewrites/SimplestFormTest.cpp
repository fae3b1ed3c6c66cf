// Programs whose simplest form is known: disguised identities, chains of views,
// and constants too large to hold.

#include "Moves.h"
#include "RewriteTest.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// The most elements that a rewrite evaluates.
static constexpr int64_t kSizeCap = 65536;

namespace {

enum class Sizes : uint8_t { Small, AboveCap, Dynamic };

/// A chain of reshapes, transposes and flips over one factorization. It knows
/// where each factor has gone.
class FactorChain {
public:
  FactorChain(Graph &graph, Choices &choices, Sizes sizes)
      : graph(graph), choices(choices) {
    Dims dims(choices.between(2, 5));
    for (int64_t &size : dims)
      size = choices.between(sizes == Sizes::AboveCap ? 2 : 1, 4);
    if (sizes == Sizes::AboveCap)
      dims[choices.below(std::ssize(dims))] *=
          kSizeCap / llvm::product_of(dims) + 1;
    uint64_t dynamicAxes = sizes == Sizes::Dynamic
                               ? choices.between(1, (1 << dims.size()) - 1)
                               : 0;
    value = graph.addInput(dims, dynamicAxes);
    inputShape = graph.getShape(value);
    for (auto [home, size] : llvm::enumerate(inputShape))
      axes.push_back({{home, size}});
  }

  /// Takes random steps.
  Value scramble() {
    for (int64_t steps = choices.between(2, 12); steps > 0; --steps) {
      if (choices.below(3) != 0)
        regroup([&](size_t) { return choices.below(3) != 0; });
      if (choices.below(3) != 0)
        transpose(choices.permutation(std::ssize(axes)));
      else
        flip(choices.below(std::ssize(axes)));
    }
    return value;
  }

  /// Sorts the factors home one by one, whichever steps moved them.
  Value restore() {
    for (size_t home : llvm::seq(inputShape.size())) {
      size_t at = 0;
      for (const Factor &factor : getFactors()) {
        if (factor.home == home)
          break;
        ++at;
      }
      regroup([&](size_t k) { return k == home || k == at || k == at + 1; });
      // The axes are those at home, those between, the factor, and the rest.
      int64_t target = home > 0;
      int64_t axis = target + (at > home);
      if (axes[axis].front().isFlipped)
        flip(axis);
      Dims permutation = llvm::to_vector(llvm::seq(std::ssize(axes)));
      std::swap(permutation[target], permutation[axis]);
      transpose(permutation);
    }
    return graph.reshape(value, inputShape);
  }

private:
  struct Factor {
    size_t home;
    Size size;
    bool isFlipped = false;
  };
  using Factors = SmallVector<Factor>;

  Factors getFactors() const {
    Factors factors;
    for (const Factors &axis : axes)
      factors.append(axis);
    return factors;
  }

  void regroup(function_ref<bool(size_t)> startsAxis) {
    Factors factors = getFactors();
    Shape shape;
    axes.clear();
    for (auto [k, factor] : llvm::enumerate(factors)) {
      if (k == 0 || startsAxis(k)) {
        axes.emplace_back();
        shape.push_back(1);
      }
      axes.back().push_back(factor);
      shape.back() = shape.back() * factor.size;
    }
    value = graph.reshape(value, shape);
  }

  void transpose(ArrayRef<int64_t> permutation) {
    axes = llvm::map_to_vector<4>(permutation,
                                  [&](int64_t axis) { return axes[axis]; });
    value = graph.transpose(value, permutation);
  }

  void flip(int64_t axis) {
    for (Factor &factor : axes[axis])
      factor.isFlipped = !factor.isFlipped;
    value = graph.flip(value, axis);
  }

  Graph &graph;
  Choices &choices;
  Value value;
  Shape inputShape;
  SmallVector<Factors, 4> axes;
};

class SimplestForm : public RewriteTest {
protected:
  void checkChains(int count, Sizes sizes, bool isClosed) {
    Choices::sample(count, [&](Choices &choices) {
      Graph graph(context);
      FactorChain chain(graph, choices, sizes);
      Value scrambled = chain.scramble();
      check(graph.finish(isClosed ? chain.restore() : scrambled),
            graph.getInputs(), /*maxOps=*/isClosed ? 0 : 4);
    });
  }
};

} // namespace

TEST_F(SimplestForm, SortedFactorsVanish) {
  checkChains(500, Sizes::Small, /*isClosed=*/true);
}

TEST_F(SimplestForm, SortedFactorsVanishAboveTheCap) {
  checkChains(50, Sizes::AboveCap, /*isClosed=*/true);
}

TEST_F(SimplestForm, SortedDynamicFactorsVanish) {
  checkChains(150, Sizes::Dynamic, /*isClosed=*/true);
}

TEST_F(SimplestForm, ChainsComeToFourOps) {
  checkChains(500, Sizes::Small, /*isClosed=*/false);
  checkChains(30, Sizes::AboveCap, /*isClosed=*/false);
}

TEST_F(SimplestForm, DynamicChainsComeToFourOps) {
  checkChains(150, Sizes::Dynamic, /*isClosed=*/false);
}

// Transposing an a x b matrix multiplies positions by a modulo ab - 1, so any
// round of such transposes has a power that is the identity. Their reshapes
// need not share a factorization.
TEST_F(SimplestForm, PowersOfShufflesVanish) {
  Choices::sample(100, [&](Choices &choices) {
    Graph graph(context);
    int64_t count = choices.among({6, 10, 12, 15, 18, 20, 36});
    Dims round(choices.between(1, 2));
    for (int64_t &rows : round) {
      do
        rows = choices.between(2, count / 2);
      while (count % rows != 0);
    }
    Value input = graph.addInput(count);
    Value x = input;
    do {
      for (int64_t rows : round)
        x = graph.transpose(graph.reshape(x, {rows, count / rows}), {1, 0});
      x = graph.reshape(x, Size(count));
    } while (!haveSameBits(graph.evaluate(x), graph.evaluate(input)));
    check(graph.finish(x), graph.getInputs(), /*maxOps=*/0);
  });
}

/// Grows one axis of `x`, nests `depth` more of this in another layout, and
/// slices `x` out again.
static Value growAndCut(Graph &graph, Value x, int depth, Choices &choices) {
  Shape shape = graph.getShape(x);
  int64_t rank = std::ssize(shape);
  int64_t axis = choices.below(rank);
  auto onAxis = [&](Size there, Size elsewhere) {
    Shape list(rank, elsewhere);
    list[axis] = there;
    return graph.toList(list);
  };
  SliceRange cut = {0, shape[axis]};
  Value grown;
  switch (choices.below(4)) {
  case 0:
    grown = graph.add<TileOp>(x, onAxis(3, 1));
    cut.start = shape[axis] * choices.below(3);
    break;
  case 1: {
    Shape repeated = shape;
    repeated.insert(repeated.begin() + axis + 1, 2);
    Dims axes = llvm::to_vector(llvm::seq(rank + 1));
    axes.erase(axes.begin() + axis + 1);
    shape[axis] = shape[axis] * 2;
    grown = graph.reshape(
        graph.add<BroadcastOp>(x, graph.toList(repeated), axes), shape);
    cut = {choices.below(2), cut.size, 2};
    break;
  }
  case 2: {
    auto mode =
        static_cast<PadMode>(choices.between(0, getMaxEnumValForPadMode()));
    Value value = mode == PadMode::Constant ? graph.addInput({}) : Value();
    cut.start = choices.below(3);
    grown =
        graph.add<PadOp>(x, onAxis(cut.start, 0), onAxis(1, 0), mode, value);
    break;
  }
  default:
    grown = graph.add<ConcatOp>(
        ValueRange{graph.addInput(graph.getDims(x)), x, graph.flip(x, axis)},
        axis);
    cut.start = shape[axis];
  }
  Dims permutation = choices.permutation(rank);
  Dims inverse = invertPermutationVector(permutation);
  grown = graph.transpose(grown, permutation);
  if (depth > 0)
    grown = growAndCut(graph, grown, depth - 1, choices);
  return graph.transpose(graph.slice(grown, inverse[axis], cut), inverse);
}

TEST_F(SimplestForm, GrowthUndoneBySlicesVanishes) {
  Choices::sample(200, [&](Choices &choices) {
    Graph graph(context);
    Dims dims(choices.between(1, 3));
    for (int64_t &size : dims)
      size = choices.between(1, 4);
    Value input = graph.addInput(dims);
    check(graph.finish(growAndCut(graph, input, choices.below(3), choices)),
          graph.getInputs(), /*maxOps=*/0);
  });
}

TEST_F(SimplestForm, HugeConstantsAreNotMaterialized) {
  // The sizes could be allocated, so that a rule that tried would succeed.
  auto module = parseSourceString<ModuleOp>(R"(
    !huge = tensor<2048x2048xi8>
    func.func @main() -> (!huge, !huge, !huge, tensor<2049x2048xi8>, tensor<2x2xi8>) {
      %splat = tx.constant dense<7> : !huge
      %zero = tx.constant dense<0> : tensor<i8>
      %small = tx.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
      %tile = tx.tile %small [1024, 1024] : tensor<2x2xi8> -> !huge
      %turned = tx.transpose %tile [1, 0] : !huge -> !huge
      %sum = tx.add %splat, %turned : !huge
      %iota = tx.iota [2048, 2048] axis 1 : !huge
      %flip = tx.slice %splat [2047, 0] [2048, 2048] [-1, 1] : !huge -> !huge
      %pad = tx.pad %splat constant %zero low [1, 0] high [0, 0] : !huge -> tensor<2049x2048xi8>
      %corner = tx.slice %tile [1, 1] [2, 2] [1, 1] : !huge -> tensor<2x2xi8>
      return %sum, %iota, %flip, %pad, %corner : !huge, !huge, !huge, tensor<2049x2048xi8>, tensor<2x2xi8>
    })",
                                            &context);
  ASSERT_TRUE(module);
  auto function = module->lookupSymbol<func::FuncOp>("main");
  for (PassManager *passes : {&canonicalize, &simplify}) {
    OwningOpRef<func::FuncOp> rewritten = rewrite(*passes, function);
    ASSERT_TRUE(rewritten);
    auto constants = rewritten->getOps<ConstantOp>();
    ASSERT_FALSE(constants.empty());
    for (ConstantOp constant : constants)
      EXPECT_TRUE(constant.getValue().isSplat() ||
                  constant.getValue().getNumElements() <= kSizeCap);
  }
}
