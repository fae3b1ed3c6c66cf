// What importers may expect of branches, loops and lists.

#include "Graph.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static testing::AssertionResult contains(StringRef text, StringRef part) {
  return testing::AssertionResult(text.contains(part)) << text.str();
}

/// The type of the program's result, or else its error.
static std::string describeRun(Program &program, ArrayRef<Tensor> inputs) {
  llvm::Expected<SmallVector<Tensor>> results = program.run(inputs);
  if (!results)
    return llvm::toString(results.takeError());
  EXPECT_TRUE(program.matchesInterpreter(inputs));
  return results->front().describeType();
}

TEST_F(Graph, BranchesOfUnequalRankDemandTheCondition) {
  b.setSource("pick", "node 'pick'");
  EXPECT_TRUE(contains(
      finish(choose(
          isPositive(n), [&] { return x; }, [&] { return flatten(b, x); })),
      "node 'pick': result 0 has rank 2 in one branch and 1 in the other, so "
      "the condition decides a rank"));
}

TEST_F(Graph, ALoopCannotChangeARank) {
  EXPECT_TRUE(contains(
      finish(repeat(n, x, [&](Size, Value v) { return unsqueeze(b, v, 0); })),
      "carried value 1 is a tensor of f32 of rank 2 before the loop's body"));
}

TEST_F(Graph, ConstantConditionsAreResolved) {
  Value same = choose(
      isPositive(integer(1)), [&] { return x; },
      [&] { return b.fail("built"); });
  EXPECT_EQ(
      repeat(integer(0), same, [&](Size, Value) { return b.fail("built"); }),
      x);
}

TEST_F(Graph, NothingLeaksFromARegion) {
  auto twice = [&] { return concat(b, {x, x}, 0); };
  Value chosen = choose(
      isPositive(n),
      [&] {
        b.getSizeTable().assumeNonZero(getSize(b, n));
        return twice();
      },
      [&] { return binary<AddOp>(b, twice(), 1); });
  EXPECT_FALSE(b.getSizeTable().isNonZero(getSize(b, n)));
  Program program(finish(concat(b, {chosen, twice()}, 1)));
  EXPECT_EQ(describeRun(program, makeInputs(2, 3, 0)), "4x6xf32");
}

TEST_F(Graph, OnlyTheSizesThatChangeBecomeDynamic) {
  Value row = reshape(b, x, {1, 3});
  Value grown =
      repeat(n, row, [&](Size, Value v) { return concat(b, {v, row}, 0); });
  EXPECT_EQ(grown.getType(),
            RankedTensorType::get({ShapedType::kDynamic, 3}, f32));
}

TEST_F(Graph, WhatALoopPassesOnStaysConstant) {
  Value axis = repeat(n, integer(1), [&](Size, Value v) {
    EXPECT_EQ(getConstantEntries(b, v, "axis"), SmallVector<int64_t>{1});
    return v;
  });
  EXPECT_EQ(axis, integer(1));
}

TEST_F(Graph, NestedLoopsTakeQuadraticWork) {
  constexpr int kDepth = 24;
  int builds = 0;
  std::function<Value(int, Value)> nest = [&](int depth, Value v) {
    ++builds;
    b.setSource(std::to_string(depth), "loop");
    if (depth == kDepth || builds > 10000)
      return concat(b, {v, v}, 0);
    return repeat(n, v,
                  [&](Size, Value inner) { return nest(depth + 1, inner); });
  };
  EXPECT_TRUE(nest(0, reshape(b, x, {1, 3})));
  EXPECT_LE(builds, kDepth * kDepth);
}

TEST_F(Graph, AKnownErrorWaitsForItsBranchOrBody) {
  Value six = reshape(b, x, {6});
  auto invalid = [&](StringRef name) {
    b.setSource(name, "node");
    return reshape(b, six, {4, 4});
  };
  Value chosen = choose(
      compare(b, Predicate::Lt, n, 0), [&] { return invalid("branch"); },
      [&] { return six; });
  Program program(
      finish(repeat(n, chosen, [&](Size, Value) { return invalid("body"); })));
  EXPECT_EQ(describeRun(program, makeInputs(2, 3, 0)), "6xf32");
  EXPECT_TRUE(contains(describeRun(program, makeInputs(2, 3, -1)),
                       "at node 'branch': 'tx.reshape'"));
  EXPECT_TRUE(contains(describeRun(program, makeInputs(2, 3, 1)),
                       "at node 'body': 'tx.reshape'"));
}

TEST_F(Graph, TheBranchThatCanSucceedGivesTheResults) {
  auto invalid = [&] {
    b.require(false, "size {} is {}", {1, 2});
    return Value();
  };
  EXPECT_EQ(choose(isPositive(n), invalid, [&] { return x; }), x);
  Program program(finish(choose(compare(b, Predicate::Lt, n, 0), invalid,
                                [&] { return flatten(b, x); })));
  EXPECT_EQ(describeRun(program, makeInputs(2, 3, 0)), "6xf32");
  EXPECT_TRUE(
      contains(describeRun(program, makeInputs(2, 3, 1)), "size 1 is 2"));
}

TEST_F(Graph, AnErrorOfBothBranchesIsReportedAtOnce) {
  auto invalid = [&] {
    b.require(false, "never");
    return x;
  };
  EXPECT_EQ(finish(choose(isPositive(n), invalid, invalid)), "never");
}

TEST_F(Graph, RegionsListTheirRefusalsAfterAnError) {
  b.fail("earlier");
  auto refuse = [&](StringRef feature) {
    b.refuse(feature, "node");
    return Value();
  };
  choose({}, [&] { return refuse("A"); }, [&] { return refuse("B"); });
  EXPECT_EQ(
      finish(repeat({}, {}, [&](Size, Value) { return refuse("C"); })),
      "the model uses what is not supported:\n  A: node\n  B: node\n  C: node");
}

TEST_F(Graph, TheFirstItemDecidesTheShapeOfAList) {
  // Items shrink once `i` passes the number of columns.
  Value list = repeat(n, reserveList(b, f32, 0), [&](Size i, Value v) {
    Size columns = b.getShape(x)[1];
    return appendItem(b, v,
                      sliceAxis(b, x, 1, 0, select(i < columns, columns, 1)));
  });
  std::string text = finish(stackList(b, list));
  EXPECT_FALSE(contains(text, "tuple"));
  Program program(text);
  EXPECT_EQ(describeRun(program, makeInputs(2, 5, 0)), "0x0x0xf32");
  EXPECT_EQ(describeRun(program, makeInputs(2, 5, 5)), "5x2x5xf32");
  EXPECT_EQ(describeRun(program, makeInputs(0, 5, 3)), "3x0x5xf32");
  EXPECT_TRUE(
      contains(describeRun(program, makeInputs(2, 5, 6)),
               "the item has size 1 on axis 1, but the list's items have 5"));
}

TEST_F(Graph, ItemsThatAreNotSetAreZeros) {
  Value list = setItem(b, reserveList(b, f32, 3), getSize(b, n), x);
  Program program(finish(getItem(b, list, 1)));
  SmallVector<Tensor> inputs = makeInputs(1, 2, 1);
  EXPECT_EQ(llvm::cantFail(program.run(inputs))[0].getElements<float>(),
            inputs[0].getElements<float>());
  EXPECT_EQ(
      llvm::cantFail(program.run(makeInputs(1, 2, 2)))[0].getElements<float>(),
      ArrayRef<float>({0, 0}));
  for (int64_t index : {-1, 3})
    EXPECT_TRUE(contains(program.getError(makeInputs(1, 2, index)),
                         "index " + std::to_string(index) +
                             " is out of range for a list of 3 items"));
}

TEST_F(Graph, ALoopThatNeverRunsStillShapesItsList) {
  Value source = listFromTensor(b, reshape(b, x, {0, 3}));
  Values lists = loop(
      b, {source, reserveList(b, f32, 0)},
      [&](ArrayRef<Value>) { return isPositive(integer(0)); },
      [&](ArrayRef<Value> v) {
        return Values{v[0],
                      setItem(b, v[1], 0, tile(b, getItem(b, v[0], 0), {2}))};
      });
  Value stacked = stackList(b, lists[1]);
  EXPECT_EQ(stacked.getType(), RankedTensorType::get({0, 6}, f32));
  EXPECT_FALSE(contains(finish(stacked), "scf."));
}

TEST_F(Graph, AListIsNoResult) {
  EXPECT_EQ(finish(listFromTensor(b, x)), "output 'y' is a list, not a tensor");
}
