// Slices, transposes, pads and their like stay inside their buffers, whatever
// their bounds are.

#include "Bounds.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

TEST_P(Moves, Slices) {
  std::vector<std::string> ops;
  for (StringRef stride : {"2", "3", "4", "5", "-1", "-2", "-4", "%k"})
    ops.push_back(llvm::formatv("tx.strided_slice %x begin [0, 0] end [0, 0] "
                                "strides [1, {0}] begin_mask 3 end_mask 3",
                                stride));
  Program program(returnAll("%x: tensor<?x?x$T>, %k: index", ops,
                            "tensor<?x?x$T>", "tensor<?x?x$T>"),
                  GetParam());
  // Reaches a whole vector of bytes at the longest stride.
  for (int64_t n : llvm::seq<int64_t>(0, 170))
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(GetParam(), {2, n}), makeIndex(n % 2 ? -3 : 2)}));
}

TEST_P(Moves, Transposes) {
  Program program(R"(
    func.func @main(%x: tensor<?x?x$T>) -> tensor<?x?x$T> {
      %y = tx.transpose %x [1, 0] : tensor<?x?x$T> -> tensor<?x?x$T>
      return %y : tensor<?x?x$T>
    })",
                  GetParam());
  for (int64_t rows : llvm::seq<int64_t>(0, 35))
    for (int64_t columns : allSizes())
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(GetParam(), {rows, columns})}));
  // Tiles of several blocks.
  for (int64_t rows : {127, 128, 129, 255, 256, 257, 511, 512, 513})
    for (int64_t columns : {15, 16, 17, 33})
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(GetParam(), {rows, columns})}));
}

TEST_P(Moves, InterleavedChannels) {
  Program program(R"(
    func.func @main(%x: tensor<?x3x$T>)
        -> (tensor<3x?x$T>, tensor<?x3x$T>, tensor<?x3x$T>) {
      %planes = tx.transpose %x [1, 0] : tensor<?x3x$T> -> tensor<3x?x$T>
      %swapped = tx.strided_slice %x begin [0, 0] end [0, 0] strides [1, -1]
          begin_mask 3 end_mask 3 : tensor<?x3x$T> -> tensor<?x3x$T>
      %flipped = tx.strided_slice %x begin [0, 0] end [0, 0] strides [-1, 1]
          begin_mask 3 end_mask 3 : tensor<?x3x$T> -> tensor<?x3x$T>
      return %planes, %swapped, %flipped
          : tensor<3x?x$T>, tensor<?x3x$T>, tensor<?x3x$T>
    })",
                  GetParam());
  for (int64_t n : llvm::seq<int64_t>(0, 70))
    ASSERT_TRUE(program.matchesInterpreter({makeRandom(GetParam(), {n, 3})}));
}

TEST_P(Moves, ImagesOfFewChannels) {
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

TEST_P(Moves, RowsThatJoinOnlyIfTheyAreWhole) {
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

TEST_P(Moves, Pads) {
  std::vector<std::string> ops;
  for (StringRef mode : {"constant %v", "edge", "reflect", "symmetric", "wrap"})
    ops.push_back(
        llvm::formatv("tx.pad %x {0} low [1, %low] high [0, %high]", mode));
  Program program(
      returnAll("%x: tensor<?x?x$T>, %v: tensor<$T>, %low: index, %high: index",
                ops, "tensor<?x?x$T>", "tensor<?x?x$T>"),
      GetParam());
  for (int64_t n : allSizes())
    for (int64_t low : {0, 1, 8, 19, 40})
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(GetParam(), {1 + n % 2, n}), makeRandom(GetParam(), {}),
           makeIndex(low), makeIndex(40 - low)}))
          << "low " << low;
}

TEST_P(Moves, ConcatsAndTiles) {
  Program program(R"(
    !t = tensor<?x?x$T>
    func.func @main(%x: !t, %y: !t, %k: index) -> (!t, !t) {
      %0 = tx.concat %x, %y, %x axis 1 : !t, !t, !t -> !t
      %1 = tx.tile %x [2, %k] : !t -> !t
      return %0, %1 : !t, !t
    })",
                  GetParam());
  for (int64_t n : {0, 1, 3, 4, 15, 16, 17, 63, 64, 65})
    for (int64_t m : {0, 1, 9, 70})
      ASSERT_TRUE(program.matchesInterpreter({makeRandom(GetParam(), {2, n}),
                                              makeRandom(GetParam(), {2, m}),
                                              makeIndex(m % 4)}));
}

/// Gives `%a`, `%b` and `%c` all triples of small and wild values. The result
/// of `op` is the operand of a kernel too, which takes its reads in.
static void checkWildBounds(StringRef op) {
  Program program(llvm::formatv(R"(
    !t = tensor<?x?xf32>
    func.func @main(%x: !t, %v: tensor<f32>, %a: index, %b: index, %c: index)
        -> !t {{
      %y = {0} -> !t
      %z = tx.neg %y : !t
      return %z : !t
    })",
                                op)
                      .str());
  SmallVector<int64_t> values = {0, 1, 17};
  llvm::append_range(values, kWildSizes);
  auto getValues = [&](StringRef name) {
    return ArrayRef(values).take_front(op.contains(name) ? values.size() : 1);
  };
  for (int64_t width : {0, 17})
    for (int64_t a : getValues("%a"))
      for (int64_t b : getValues("%b"))
        for (int64_t c : getValues("%c"))
          ASSERT_TRUE(program.endsLikeInterpreter(
              {makeRandom(kF32, {1, width}), makeRandom(kF32, {}), makeIndex(a),
               makeIndex(b), makeIndex(c)}))
              << op.str() << " with " << a << ", " << b << ", " << c;
}

TEST(ShapeBounds, WildSlices) {
  for (StringRef op :
       {"tx.strided_slice %x begin [0, %a] end [1, %b] strides [1, %c] : !t",
        "tx.strided_slice %x begin [0, 0, %a] end [0, 0, 0] strides [1, 1, %b] "
        "end_mask 1 new_axis_mask 2 shrink_axis_mask 4 : !t",
        "tx.slice %x [0, %a] [1, %b] [1, %c] : !t",
        "tx.insert_slice %x into %x [%a, %b] [1, %c] : !t into !t"})
    checkWildBounds(op);
}

TEST(ShapeBounds, WildPads) {
  for (StringRef mode : {"constant %v", "edge", "reflect", "symmetric", "wrap"})
    checkWildBounds(
        ("tx.pad %x " + mode + " low [0, %a] high [0, %b] : !t").str());
}

TEST(ShapeBounds, WildSizes) {
  for (StringRef op : {"tx.reshape %x to [%a, %b] : !t",
                       "tx.broadcast %x to [%a, %b] axes [0, 1] : !t",
                       "tx.tile %x [%a, %b] : !t"})
    checkWildBounds(op);
}

} // namespace mlir::tx::test
