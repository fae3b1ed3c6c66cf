// Convolutions and pools stay inside their buffers, whatever their windows are.

#include "Bounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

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

TEST(WindowBounds, HugeStridesDilationsAndPadding) {
  Turns turns(3);
  for (StringRef lists :
       {"strides [1073741824, 1073741824]", "dilations [1073741824, 1]",
        "dilations [1, 1073741824] high [0, 1073741824]",
        ("strides [1073741824, 1073741823] low [1073741824, 1073741824] "
         "high [1073741824, 1073741824]"),
        "dilations [1073741824, 1073741824] low [1073741824, 1073741824]"}) {
    for (int64_t channels : {1, 17}) {
      if (!turns.takesNext())
        continue;
      SCOPED_TRACE(lists.str());
      std::string image = llvm::formatv("tensor<1x?x?x{0}xf32>", channels);
      std::vector<std::string> pools;
      for (StringRef combiner : {"max", "sum"})
        pools.push_back(llvm::formatv(
            "tx.pool {0} %x axes [1, 2] window [2, 2] {1}", combiner, lists));
      for (const std::string &text :
           {returnAll("%x: " + image, pools, image, image),
            describeConv(2, channels, 1, 1, lists),
            describeConv(2, 1, channels, 19, lists)}) {
        Program program(text);
        checkImages(program, kF32, channels, kSumTolerance);
      }
    }
  }
}

TEST(WindowBounds, HugeInputDilations) {
  for (auto [groups, depth] : {std::pair(1, 5), {5, 1}}) {
    Program program(
        describeConv(2, groups, depth, 1,
                     "strides [1073741824, 536870912] low [1, 1] high [1, 1] "
                     "input_dilations [1073741824, 1073741824]"));
    checkImages(program, kF32, 5, kSumTolerance);
  }
}

TEST(WindowBounds, PoolsOfWildElements) {
  Program program(returnAll(
      "%x: tensor<?x?xf32>",
      {"tx.pool max %x axes [0, 1] window [2, 3] low [3, 4] high [3, 4]",
       "tx.pool min %x axes [1] window [40] strides [3] low [39]"},
      "tensor<?x?xf32>", "tensor<?x?xf32>"));
  for (int64_t width : allSizes())
    ASSERT_TRUE(program.matchesInterpreter(makeWild(kF32, {3, width}, {1, -1}),
                                           kSumTolerance));
}

} // namespace mlir::tx::test
