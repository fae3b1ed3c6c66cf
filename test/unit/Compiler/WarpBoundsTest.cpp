// Warps stay inside their buffers, whatever their grids hold.

#include "Bounds.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

/// Points at the corners and inside, among values that are no coordinates.
static Tensor makeGrid(ArrayRef<int64_t> shape, ElementType type = kF32) {
  return makeWild(type, shape, {-1, 1, 1, 0.3, -0.7, 1.01, 0, 0.9, -2.5});
}

static void checkGridSamples(ElementType type, ArrayRef<StringRef> modes,
                             double tolerance) {
  std::vector<std::string> ops;
  for (StringRef mode : modes)
    ops.push_back(llvm::formatv("tx.grid_sample %x, %grid {0}", mode));
  Program program(
      returnAll("%x: tensor<1x2x?x?x$T>, %grid: tensor<1x?x?x2xf32>", ops,
                "tensor<1x2x?x?x$T>, tensor<1x?x?x2xf32>",
                "tensor<1x2x?x?x$T>"),
      type);
  for (int64_t n : allSizes())
    for (int64_t m : allSizes())
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(type, {1, 2, pickHeight(m), n}), makeGrid({1, 2, m, 2})},
          tolerance));
}

TEST_P(Moves, NearestGridSamples) {
  checkGridSamples(GetParam(),
                   {"nearest zeros axes [2, 3] align_corners",
                    "nearest reflection axes [2, 3]"},
                   0);
}

TEST_P(Blends, GridSamples) {
  checkGridSamples(
      GetParam(),
      {"linear zeros axes [2, 3]", "linear border axes [2, 3] align_corners",
       "linear reflection axes [2, 3]", "cubic zeros axes [2, 3] align_corners",
       "cubic reflection axes [2, 3]"},
      getTolerance(GetParam()));
}

TEST_P(Blends, InterleavedGridSamples) {
  Program program(
      returnAll("%x: tensor<1x?x?x3x$T>, %grid: tensor<1x?x?x2xf32>",
                {"tx.grid_sample %x, %grid linear zeros axes [1, 2]"},
                "tensor<1x?x?x3x$T>, tensor<1x?x?x2xf32>",
                "tensor<1x?x?x3x$T>"),
      GetParam());
  for (int64_t n : allSizes())
    for (int64_t m : allSizes())
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(GetParam(), {1, pickHeight(m), n, 3}),
           makeGrid({1, 2, m, 2})},
          getTolerance(GetParam())));
}

TEST(WarpBounds, GridSamplesOfVolumes) {
  Program program(returnAll(
      "%x: tensor<1x1x?x?x?xf32>, %grid: tensor<1x?x?x?x3xf32>",
      {"tx.grid_sample %x, %grid nearest reflection axes [2, 3, 4]",
       "tx.grid_sample %x, %grid linear zeros axes [2, 3, 4]",
       "tx.grid_sample %x, %grid linear border axes [2, 3, 4] align_corners"},
      "tensor<1x1x?x?x?xf32>, tensor<1x?x?x?x3xf32>", "tensor<1x1x?x?x?xf32>"));
  for (int64_t n : allSizes())
    for (int64_t m : allSizes())
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(ElementType::F32, {1, 1, 1 + n % 3, pickHeight(m), n}),
           makeGrid({1, 2, 1, m, 3})},
          getTolerance(ElementType::F32)));
}

TEST_P(Blends, AffineGrids) {
  Program program(returnAll("%theta: tensor<?x2x3x$T>, %m: index",
                            {"tx.affine_grid %theta to [3, %m]",
                             "tx.affine_grid %theta to [%m, 1] align_corners"},
                            "tensor<?x2x3x$T>", "tensor<?x?x?x2x$T>"),
                  GetParam());
  for (int64_t m : allSizes())
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(GetParam(), {m % 3, 2, 3}), makeIndex(m)}));
}

namespace {
/// Each takes a path of its own through the lowering.
struct ImageLayout {
  /// Of the input and the result, without the element type.
  StringLiteral sizes;
  StringLiteral axes;
  /// Of each input. A negative size stands for the width.
  SmallVector<SmallVector<int64_t, 5>> shapes;
};
} // namespace

static void checkWildGrids(StringRef kernel, StringRef padding, StringRef flags,
                           const ImageLayout &layout, ElementType gridType) {
  int64_t axes = std::ssize(layout.shapes.front()) - 2;
  std::string op =
      llvm::formatv("tx.grid_sample %x, %grid {0} {1} axes {2} {3}", kernel,
                    padding, layout.axes, flags);
  std::string image = llvm::formatv("tensor<{0}xf32>", layout.sizes);
  std::string grid = axes == 2 ? "tensor<2x?x?x2x$T>" : "tensor<2x?x?x?x3x$T>";
  Program program(returnAll("%x: " + image + ", %grid: " + grid, op,
                            image + ", " + grid, image),
                  gridType);
  for (SmallVector<int64_t, 5> shape : layout.shapes) {
    int64_t &width = *llvm::find(shape, -1);
    for (int64_t n : {0, 1, 2, 5, 17}) {
      width = n;
      for (int64_t m : {0, 3, 37}) {
        SmallVector<int64_t> points(axes, 2);
        points.append({m, axes});
        ASSERT_TRUE(program.endsLikeInterpreter(
            {makeRandom(kF32, shape), makeGrid(points, gridType)},
            getTolerance(kF32)))
            << op << " on " << image;
      }
    }
  }
}

TEST(WarpBounds, WildGridsInAllModes) {
  const ImageLayout layouts[] = {
      {"2x1x?x?", "[2, 3]", {{2, 1, 1, -1}, {2, 1, 3, -1}}},
      {"2x?x?x?", "[2, 3]", {{2, 2, 1, -1}, {2, 9, 3, -1}, {2, 37, 2, -1}}},
      {"2x?x?x4", "[1, 2]", {{2, 1, -1, 4}, {2, 3, -1, 4}}},
      {"2x?x?x?", "[1, 2]", {{2, 1, -1, 1}, {2, 3, -1, 19}}},
      {"2x2x?x?x?", "[2, 3, 4]", {{2, 2, 1, 1, -1}, {2, 2, 3, 2, -1}}}};
  constexpr ElementType kGridTypes[] = {kF32, ElementType::F64, kF32,
                                        ElementType::F16};
  Turns turns(13);
  size_t count = 0;
  for (StringRef kernel : {"nearest", "linear", "cubic"})
    for (StringRef padding : {"zeros", "border", "reflection"})
      for (StringRef flags : {"", "align_corners", "round_before_fold"})
        for (const ImageLayout &layout : layouts) {
          ElementType gridType = kGridTypes[count++ % std::size(kGridTypes)];
          if ((kernel == "nearest" || flags != "round_before_fold") &&
              turns.takesNext())
            checkWildGrids(kernel, padding, flags, layout, gridType);
        }
}

TEST(WarpBounds, WildAffineMapsAndSizes) {
  Turns turns(3);
  for (StringRef modes :
       {"linear zeros", "nearest border", "cubic reflection"}) {
    if (!turns.takesNext())
      continue;
    Program program(llvm::formatv(R"(
      !t = tensor<64x1x?x?xf32>
      !g = tensor<64x?x?x2xf32>
      func.func @main(%x: !t, %theta: tensor<64x2x3xf32>, %h: index, %w: index)
          -> !t {{
        %g = tx.affine_grid %theta to [%h, %w] : tensor<64x2x3xf32> -> !g
        %y = tx.grid_sample %x, %g {0} axes [2, 3] : !t, !g -> !t
        return %y : !t
      })",
                                  modes)
                        .str());
    auto check = [&](int64_t h, int64_t w) {
      ASSERT_TRUE(program.endsLikeInterpreter({makeRandom(kF32, {64, 1, 3, 5}),
                                               makeGrid({64, 2, 3}),
                                               makeIndex(h), makeIndex(w)},
                                              getTolerance(kF32)))
          << modes.str() << " to " << h << "x" << w;
    };
    for (int64_t w : {0, 1, 2, 19})
      check(3, w);
    for (int64_t size : kWildSizes) {
      check(size, 1);
      check(0, size);
    }
    check(kMaxSampledSize, kMaxSampledSize);
  }
}

} // namespace mlir::tx::test
