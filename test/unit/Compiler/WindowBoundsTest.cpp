// Convolutions, pools and products read nothing outside their inputs.

#include "Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

constexpr ElementType kF32 = ElementType::F32;
constexpr double kSumTolerance = 1e-4;

/// A program that convolves images of any size with constant `taps x taps`
/// weights.
static std::string describeConv(int64_t taps, int64_t groups, int64_t depth,
                                int64_t width, StringRef lists) {
  Tensor weights = makeRandom(kF32, {taps, taps, depth, groups * width});
  StringRef bytes(reinterpret_cast<const char *>(weights.getData()),
                  weights.getNumBytes());
  return llvm::formatv(R"(
    !x = tensor<1x?x?x{0}xf32>
    !w = tensor<{1}>
    !y = tensor<1x?x?x{2}xf32>
    func.func @main(%x: !x) -> !y {{
      %w = tx.constant dense<"0x{3}"> : !w
      %y = tx.conv %x, %w {4} groups {5} : !x, !w -> !y
      return %y : !y
    })",
                       groups * depth, weights.describeType(), groups * width,
                       llvm::toHex(bytes), lists, groups);
}

static void checkImages(Program &program, ElementType type, int64_t channels,
                        double tolerance) {
  for (int64_t height : {0, 1, 2, 5})
    for (int64_t width : {0, 1, 2, 3, 4, 5, 8, 9, 21})
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(type, {1, height, width, channels})}, tolerance))
          << height << "x" << width << "x" << channels;
}

TEST(WindowBounds, Convolutions) {
  for (auto [groups, depth, width] :
       {std::tuple(21, 1, 1), {3, 1, 1}, {9, 2, 3}, {1, 5, 19}})
    for (StringRef lists :
         {"strides [1, 2] dilations [2, 1] low [2, 1] high [3, 2]",
          "low [1, 2] high [2, 1] input_dilations [2, 4]"}) {
      Program program(describeConv(3, groups, depth, width, lists));
      checkImages(program, kF32, int64_t(groups) * depth, kSumTolerance);
    }
}

TEST(WindowBounds, Pools) {
  for (ElementType type : {ElementType::U8, kF32})
    for (int64_t channels : {1, 3, 17}) {
      Program program(llvm::formatv(R"(
        !t = tensor<1x?x?x{0}x$T>
        func.func @main(%x: !t) -> (!t, !t) {{
          %0 = tx.pool max %x axes [1, 2] window [3, 3] strides [2, 2]
              low [1, 1] high [1, 2] : !t -> !t
          %1 = tx.pool min %x axes [2] window [2] dilations [3] low [4] high [1]
              : !t -> !t
          return %0, %1 : !t, !t
        })",
                                    channels)
                          .str(),
                      type);
      checkImages(program, type, channels, 0);
    }
}

TEST(WindowBounds, StaticRowsWithFoldedClamps) {
  for (int64_t width : {1, 2, 7, 9, 17}) {
    Program program(llvm::formatv(R"(
      !t = tensor<1x3x{0}x20xf32>
      func.func @main(%x: !t) -> !t {{
        %0 = tx.pool sum %x axes [1, 2] window [3, 5] low [1, 2] high [1, 2]
            : !t -> !t
        return %0 : !t
      })",
                                  width)
                        .str());
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(kF32, {1, 3, width, 20})}, kSumTolerance));
  }
}

TEST(WindowBounds, MatrixProducts) {
  Program program(R"(
    !t = tensor<?x?xf32>
    func.func @main(%a: !t, %b: !t) -> !t {
      %0 = tx.matmul %a, %b : !t, !t -> !t
      return %0 : !t
    })");
  for (int64_t rows : {0, 1, 5, 13})
    for (int64_t depth : {0, 1, 17})
      for (int64_t columns : {0, 1, 15, 16, 17, 70})
        ASSERT_TRUE(
            program.matchesInterpreter({makeRandom(kF32, {rows, depth}),
                                        makeRandom(kF32, {depth, columns})},
                                       kSumTolerance));
}

} // namespace mlir::tx::test
