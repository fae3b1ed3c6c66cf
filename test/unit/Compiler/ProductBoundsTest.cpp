// Register tiles and their packing read nothing outside their operands.

#include "Program.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

/// For sums of up to 200 products of numbers in `[-1, 1]`.
constexpr double kTolerance = 1e-4;

static Tensor makeOperand(ArrayRef<int64_t> shape) {
  return makeRandom(ElementType::F32, shape);
}

TEST(ProductBounds, PartialTilesAndPanels) {
  Program program(R"(
    !t = tensor<?x?xf32>
    func.func @main(%a: !t, %b: !t, %c: !t, %d: !t) -> (!t, !t) {
      %0 = tx.matmul %a, %b : !t, !t -> !t
      %1 = tx.add %0, %d : !t
      %2 = tx.transpose %c [1, 0] : !t -> !t
      %3 = tx.matmul %a, %2 : !t, !t -> !t
      return %1, %3 : !t, !t
    })");
  for (int64_t rows : {0, 1, 5, 7, 25})
    for (int64_t depth : {0, 1, 17})
      for (int64_t columns : {0, 1, 15, 16, 17, 67})
        ASSERT_TRUE(program.matchesInterpreter(
            {makeOperand({rows, depth}), makeOperand({depth, columns}),
             makeOperand({columns, depth}), makeOperand({rows, columns})},
            kTolerance));
}

TEST(ProductBounds, PlainProducts) {
  Program program(R"(
    !t = tensor<?x?xf32>
    func.func @main(%a: !t, %b: !t) -> !t {
      %0 = tx.matmul %a, %b : !t, !t -> !t
      return %0 : !t
    })");
  for (int64_t rows : {0, 1, 5, 13})
    for (int64_t depth : {0, 1, 17})
      for (int64_t columns : {0, 1, 15, 16, 17, 70})
        ASSERT_TRUE(program.matchesInterpreter(
            {makeOperand({rows, depth}), makeOperand({depth, columns})},
            kTolerance));
}

TEST(ProductBounds, TermsThatShareAVector) {
  Program program(R"(
    func.func @main(%a: tensor<?x24xf32>, %b: tensor<24x3xf32>)
        -> tensor<?x3xf32> {
      %y = tx.matmul %a, %b
          : tensor<?x24xf32>, tensor<24x3xf32> -> tensor<?x3xf32>
      return %y : tensor<?x3xf32>
    })");
  for (int64_t rows : {0, 1, 8, 9})
    ASSERT_TRUE(program.matchesInterpreter(
        {makeOperand({rows, 24}), makeOperand({24, 3})}, kTolerance));
}

TEST(ProductBounds, WindowsAtAllBorders) {
  for (auto [channels, attributes] :
       {std::pair(3, "strides [2, 2] low [1, 1] high [1, 1]"),
        {10, "dilations [2, 3] low [4, 0] high [1, 7]"},
        {10, "strides [1, 3]"}}) {
    Program program(llvm::formatv(R"(
      !x = tensor<?x?x?x{0}xf32>
      !w = tensor<3x3x{0}x19xf32>
      !y = tensor<?x?x?x19xf32>
      func.func @main(%x: !x, %w: !w) -> !y {{
        %y = tx.conv %x, %w {1} : !x, !w -> !y
        return %y : !y
      })",
                                  channels, attributes)
                        .str());
    for (int64_t height : {0, 1, 3, 6})
      for (int64_t width : {0, 1, 3, 8, 11})
        ASSERT_TRUE(program.matchesInterpreter(
            {makeOperand({2, height, width, channels}),
             makeOperand({3, 3, channels, 19})},
            kTolerance));
  }
}

} // namespace mlir::tx::test
