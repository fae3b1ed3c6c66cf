// Every strided slice, and every pair of ops that move data, on small shapes.

#include "Moves.h"
#include "RewriteTest.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "tensor-opt/Interpreter/Interpreter.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static constexpr int64_t kMaxLength = 5;
static constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
static constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

/// A number up to one past every length, or a 64-bit extreme.
static int64_t chooseNumber(Choices &choices) {
  return choices.flag() ? choices.between(-kMaxLength - 1, kMaxLength + 1)
                        : choices.among({kLowest, kHighest});
}

namespace {
class Exhaustive : public RewriteTest {
protected:
  /// Checks a program that may be malformed or fail, unless it does.
  void checkIfValid(Graph &graph, Value result) {
    func::FuncOp function = graph.finish(result);
    {
      ScopedDiagnosticHandler silence(&context, [](Diagnostic &) {});
      if (failed(verify(function)))
        return;
    }
    if (llvm::expectedToOptional(interpret(function, graph.getInputs())))
      check(function, graph.getInputs());
  }

  void checkPairs(ArrayRef<Dims> shapes, uint64_t dynamicAxes) {
    Choices::forAll([&](Choices &choices) {
      Graph graph(context);
      Value x = graph.addInput(choices.among(shapes), dynamicAxes);
      for (int step = 0; step < 2 && x; ++step)
        x = choices.among(kMoves)(graph, x, choices);
      if (x)
        check(graph.finish(x), graph.getInputs());
    });
    EXPECT_GT(numChecked, 10'000);
  }
};
} // namespace

TEST_F(Exhaustive, Ranges) {
  Choices::forAll([&](Choices &choices) {
    Graph graph(context);
    bool atRunTime = isLongRun() && choices.flag();
    auto toEntry = [&](int64_t value) {
      return graph.toList(atRunTime ? graph.addSizeInput(value) : value);
    };
    SliceMasks masks = {.begin = choices.flag(), .end = choices.flag()};
    auto begin = toEntry(masks.begin ? 1 : chooseNumber(choices));
    auto end = toEntry(masks.end ? 1 : chooseNumber(choices));
    int64_t stride = chooseNumber(choices);
    if (stride == 0)
      return;
    auto strides = toEntry(stride);
    SmallVector<Value> results;
    for (int64_t length : llvm::seq_inclusive<int64_t>(0, kMaxLength))
      for (uint64_t dynamicAxes : {0, 1})
        results.push_back(graph.add<StridedSliceOp>(
            graph.addInput(length, dynamicAxes), begin, end, strides, masks));
    check(graph.finish(results), graph.getInputs());
  });
  EXPECT_EQ(numChecked, 16 * 16 * 14 * (isLongRun() ? 2 : 1));
}

TEST_F(Exhaustive, SingleIndices) {
  Choices::forAll([&](Choices &choices) {
    Graph graph(context);
    int64_t length = choices.between(0, kMaxLength);
    Value x = graph.addInput(length, choices.below(2));
    int64_t index = chooseNumber(choices);
    Size begin = choices.flag() ? index : graph.addSizeInput(index);
    checkIfValid(graph, graph.add<StridedSliceOp>(x, graph.toList(begin),
                                                  graph.toList(Size(0)),
                                                  graph.toList(Size(1)),
                                                  SliceMasks{.shrinkAxis = 1}));
  });
  // An axis of length n has 2n valid indices, here in four spellings.
  EXPECT_EQ(numChecked, 4 * kMaxLength * (kMaxLength + 1));
}

TEST_F(Exhaustive, Masks) {
  Choices::forAll([&](Choices &choices) {
    Graph graph(context);
    Dims dims = choices.among<Dims>({{}, {4}, {4, 5, 3}});
    Value x = graph.addInput(dims, choices.flag() ? kAllAxes : 0);
    int64_t length = choices.between(0, isLongRun() ? 3 : 2);
    auto chooseMask = [&] { return choices.below(int64_t(1) << length); };
    SliceMasks masks = {chooseMask(), chooseMask(), chooseMask(), chooseMask(),
                        chooseMask()};
    auto toList = [&](ArrayRef<Size> entries) {
      return graph.toList(entries.take_front(length));
    };
    checkIfValid(graph, graph.add<StridedSliceOp>(x, toList({1, -2, 1}),
                                                  toList({3, 0, -1}),
                                                  toList({1, -1, 2}), masks));
  });
  EXPECT_GT(numChecked, 1000);
}

static SmallVector<Dims> getPairShapes() {
  SmallVector<Dims> shapes = {{}, {4}, {0, 2}, {2, 3}};
  if (isLongRun())
    shapes.append({{0}, {1}, {6}, {3, 1}, {3, 3}, {2, 1, 3}, {2, 3, 4}});
  return shapes;
}

TEST_F(Exhaustive, StaticPairs) { checkPairs(getPairShapes(), 0); }

TEST_F(Exhaustive, DynamicPairs) {
  variesSizes = isLongRun();
  checkPairs(getPairShapes(), kAllAxes);
}
