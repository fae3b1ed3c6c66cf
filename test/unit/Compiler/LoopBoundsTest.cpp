// Collapsed, jammed and transposed loops read nothing outside their inputs.

#include "Program.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

namespace {
class Loops : public testing::TestWithParam<ElementType> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(Bounds, Loops,
                         testing::Values(ElementType::U8, ElementType::I16,
                                         ElementType::F32, ElementType::I64),
                         [](const auto &info) {
                           return getName(info.param).str();
                         });

TEST_P(Loops, InterleavedChannels) {
  for (int64_t channels : {2, 3, 4, 7}) {
    Program program(llvm::formatv(R"(
      !pixels = tensor<?x?x{0}x$T>
      !planes = tensor<{0}x?x?x$T>
      func.func @main(%x: !pixels) -> (!planes, !pixels, !pixels) {{
        %0 = tx.transpose %x [2, 0, 1] : !pixels -> !planes
        %1 = tx.transpose %x [1, 0, 2] : !pixels -> !pixels
        %2 = tx.strided_slice %x begin [0, 0] end [0, 0] strides [-1, -1]
            begin_mask 3 end_mask 3 : !pixels -> !pixels
        return %0, %1, %2 : !planes, !pixels, !pixels
      })",
                                  channels)
                        .str(),
                    GetParam());
    for (int64_t height : {0, 1, 3, 4, 5, 8, 9, 33})
      for (int64_t width : {0, 1, 3, 4, 5, 8, 11, 32})
        ASSERT_TRUE(program.matchesInterpreter(
            {makeRandom(GetParam(), {height, width, channels})}));
  }
}

TEST_P(Loops, RowsThatJoinOnlyIfTheyAreWhole) {
  Program program(R"(
    !t = tensor<?x?x?x$T>
    func.func @main(%x: !t, %h: index, %w: index, %y: index, %z: index)
        -> (!t, !t) {
      %0 = tx.slice %x [0, 0, 0] [2, %h, %w] [1, 1, 1] : !t -> !t
      %1 = tx.slice %x [1, %y, %z] [2, %h, %w] [-1, -1, -1] : !t -> !t
      return %0, %1 : !t, !t
    })",
                  GetParam());
  for (int64_t width : {1, 2, 3, 9})
    for (int64_t h : {0, 1, 17, 18})
      for (int64_t w : {width - 1, width})
        ASSERT_TRUE(program.matchesInterpreter(
            {makeRandom(GetParam(), {2, 18, width}), makeIndex(h), makeIndex(w),
             makeIndex(17), makeIndex(width - 1)}));
}

TEST_P(Loops, TilesOfSeveralBlocks) {
  Program program(R"(
    func.func @main(%x: tensor<?x?x$T>) -> tensor<?x?x$T> {
      %y = tx.transpose %x [1, 0] : tensor<?x?x$T> -> tensor<?x?x$T>
      return %y : tensor<?x?x$T>
    })",
                  GetParam());
  for (int64_t rows : {127, 128, 129, 255, 256, 257, 511, 512, 513})
    for (int64_t columns : {15, 16, 17, 33})
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(GetParam(), {rows, columns})}));
}

} // namespace mlir::tx::test
