// What an executable promises about its results, its errors and its threads.

#include "Program.h"

namespace mlir::tx::test {
namespace {

TEST(Executable, ResultsAliasNothing) {
  Program program(R"(
    func.func @main(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>,
        tensor<6xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<6xf32>,
        tensor<2xf32>, tensor<2xf32>) {
      %flat = tx.reshape %x to [6] : tensor<2x3xf32> -> tensor<6xf32>
      %y = tx.neg %x : tensor<2x3xf32>
      %view = tx.reshape %y to [6] : tensor<2x3xf32> -> tensor<6xf32>
      %c = tx.constant dense<[1.0, 2.0]> : tensor<2xf32>
      return %x, %x, %flat, %y, %y, %view, %c, %c
          : tensor<2x3xf32>, tensor<2x3xf32>, tensor<6xf32>, tensor<2x3xf32>,
            tensor<2x3xf32>, tensor<6xf32>, tensor<2xf32>, tensor<2xf32>
    })");
  Tensor x = makeRandom(ElementType::F32, {2, 3});
  ASSERT_TRUE(program.matchesInterpreter(x));

  SmallVector<Tensor> tensors = llvm::cantFail(program.run(x));
  llvm::append_range(tensors, llvm::cantFail(program.run(x)));
  tensors.push_back(x);
  for (auto [k, tensor] : llvm::enumerate(tensors))
    llvm::fill(tensor.getElements<float>(), static_cast<float>(k));
  for (auto [k, tensor] : llvm::enumerate(tensors))
    EXPECT_EQ(llvm::count(tensor.getElements<float>(), static_cast<float>(k)),
              tensor.getNumElements())
        << "tensor " << k;
  EXPECT_TRUE(program.matchesInterpreter(x));
}

TEST(Executable, UpdatesACopyOfAnInput) {
  Program program(R"(
    func.func @main(%x: tensor<?xi64>, %v: i64) -> tensor<?xi64> {
      %one = arith.constant 1 : index
      %y = tensor.insert %v into %x[%one] : tensor<?xi64>
      return %y : tensor<?xi64>
    })");
  Tensor x = makeTensor<int64_t>(ElementType::I64, {3}, {1, 2, 3});
  auto results = program.run({placeAgainstGuard(x, Edge::End), makeIndex(9)});
  ASSERT_TRUE(static_cast<bool>(results)) << toString(results.takeError());
  EXPECT_EQ(results->front().getElements<int64_t>().vec(),
            (std::vector<int64_t>{1, 9, 3}));
}

TEST(Executable, CallsFunctionsAndReturnsScalars) {
  Program program(R"(
    func.func @twice(%x: tensor<?xui8>) -> tensor<?xui8> {
      %y = tx.add %x, %x : tensor<?xui8>
      return %y : tensor<?xui8>
    }
    func.func @main(%x: tensor<?xui8>, %s: f32) -> (ui8, index, f32) {
      %zero = arith.constant 0 : index
      %y = call @twice(%x) : (tensor<?xui8>) -> tensor<?xui8>
      %first = tensor.extract %y[%zero] : tensor<?xui8>
      %n = tensor.dim %y, %zero : tensor<?xui8>
      return %first, %n, %s : ui8, index, f32
    })");
  EXPECT_TRUE(program.matchesInterpreter(
      {makeRandom(ElementType::U8, {7}), makeRandom(ElementType::F32, {})}));
}

TEST(Executable, ReshapesEmptyTensors) {
  Program program(R"(
    func.func @main(%x: tensor<?x?xf32>, %a: index, %b: index, %c: index)
        -> (tensor<?x?x?xf32>, tensor<?x?x?xf32>) {
      %y = tx.reshape %x to [%a, %b, %c] : tensor<?x?xf32> -> tensor<?x?x?xf32>
      %z = tx.neg %y : tensor<?x?x?xf32>
      return %y, %z : tensor<?x?x?xf32>, tensor<?x?x?xf32>
    })");
  for (auto [a, b, c] : {std::tuple(0, 5, 7), {5, 0, 7}, {5, 7, 0}, {0, 0, 0}})
    EXPECT_TRUE(
        program.matchesInterpreter({makeRandom(ElementType::F32, {0, 6}),
                                    makeIndex(a), makeIndex(b), makeIndex(c)}));
}

TEST(Executable, SharesLargeKernelsAmongThreads) {
  Program program(R"(
    func.func @main(%x: tensor<?x?xf32>, %h: index, %w: index)
        -> (tensor<?x?xf32>, tensor<?x?xf32>) {
      %y = tx.resize %x cubic half_pixel axes [0, 1] to [%h, %w]
          : tensor<?x?xf32> -> tensor<?x?xf32>
      %z = tx.neg %x : tensor<?x?xf32>
      return %y, %z : tensor<?x?xf32>, tensor<?x?xf32>
    })");
  // Many rows, and rows that end on either side of a block.
  for (auto [h, w] : {std::pair(301, 203), {3, 8191}, {3, 8192}, {1, 70001}})
    EXPECT_TRUE(
        program.matchesInterpreter({makeRandom(ElementType::F32, {h, w}),
                                    makeIndex(h + 2), makeIndex(w + 5)},
                                   1e-5));
}

TEST(Executable, RunsAgainAfterAnError) {
  Program program(R"(
    func.func @main(%x: tensor<?xf32>, %i: tensor<?xi64>) -> tensor<?xf32> {
      %y = tx.gather %x[%i] axis 0
          : tensor<?xf32>, tensor<?xi64> -> tensor<?xf32> loc("a {} \22b\22 %s")
      return %y : tensor<?xf32>
    })");
  Tensor x = makeRandom(ElementType::F32, {5});
  auto pick = [](int64_t index) {
    return makeTensor<int64_t>(ElementType::I64, {3}, {0, index, index * 2});
  };
  for (int64_t bad : {int64_t(5), int64_t(-1), int64_t(1) << 32}) {
    EXPECT_EQ(program.getError({x, pick(bad)}),
              "tx.gather at node 'a {} \"b\" %s': index " +
                  std::to_string(bad) +
                  " is out of range for axis 0 of size 5");
    EXPECT_TRUE(program.matchesInterpreter({x, pick(2)}));
  }
  Tensor empty =
      placeAgainstGuard(makeRandom(ElementType::F32, {0}), Edge::End);
  EXPECT_EQ(program.getError({empty, pick(0)}),
            "tx.gather at node 'a {} \"b\" %s': index 0 is out of range for "
            "axis 0 of size 0");
}

TEST(Executable, RefusesInputsOfAnotherType) {
  Program program(R"(
    func.func @main(%x: tensor<?x3xui8>) -> tensor<?x3xui8> {
      return %x : tensor<?x3xui8>
    })");
  EXPECT_EQ(program.getError({}), "expected 1 input, for [arg0], but got 0");
  EXPECT_EQ(program.getError(makeRandom(ElementType::I8, {2, 3})),
            "input 'arg0' must be tensor<?x3xui8>, but is tensor<2x3xi8>");
  EXPECT_EQ(program.getError(makeRandom(ElementType::U8, {2, 4})),
            "input 'arg0' must be tensor<?x3xui8>, but is tensor<2x4xui8>");
  EXPECT_EQ(program.getError(makeRandom(ElementType::U8, {3})),
            "input 'arg0' must be tensor<?x3xui8>, but is tensor<3xui8>");
}

TEST(Executable, TooLargeAnAllocationIsAnError) {
  Program program(R"(
    func.func @main(%m: index, %n: index) -> tensor<?x?xf32> {
      %y = tx.iota [%m, %n] axis 1 : tensor<?x?xf32>
      return %y : tensor<?x?xf32>
    })");
  Tensor large = makeIndex(int64_t(1) << 29);
  EXPECT_EQ(program.getError({large, large}),
            "tx.iota at m.mlir:3:12: out of memory: cannot allocate "
            "1152921504606846976 bytes");
  EXPECT_TRUE(program.matchesInterpreter({makeIndex(2), makeIndex(3)}));
}

TEST(Executable, ByteCountDoesNotWrap) {
  Program program(R"(
    func.func @main(%n: index) -> tensor<?x?xf32> {
      %y = tensor.empty(%n, %n) : tensor<?x?xf32>
      return %y : tensor<?x?xf32>
    })");
  EXPECT_EQ(program.getError({makeIndex(int64_t(1) << 31)}),
            "a buffer at m.mlir:3:12: out of memory: cannot allocate "
            "9223372036854775807 bytes");
}

} // namespace
} // namespace mlir::tx::test
