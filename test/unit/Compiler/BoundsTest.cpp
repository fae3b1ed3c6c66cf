// Compiled code reads nothing outside its inputs, and writes nothing in them.
// Sizes are dynamic, so that one compilation covers both sides of every vector
// length.

#include "Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

namespace mlir::tx::test {

constexpr int64_t kLargest = 20;
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

static auto allSizes() { return llvm::seq_inclusive<int64_t>(1, kLargest); }

/// For blends of values in `[-1, 1]`, whose weights come from `f32`.
static double getTolerance(ElementType type) {
  return type == ElementType::F16 ? 2e-3 : 1e-5;
}

static std::string nameType(const testing::TestParamInfo<ElementType> &info) {
  return getName(info.param).str();
}

namespace {
class Moves : public testing::TestWithParam<ElementType> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(Bounds, Moves,
                         testing::Values(ElementType::I1, ElementType::U8,
                                         ElementType::I16, ElementType::F32,
                                         ElementType::I64),
                         nameType);

namespace {
class Blends : public testing::TestWithParam<ElementType> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(Bounds, Blends,
                         testing::Values(ElementType::F16, ElementType::F32,
                                         ElementType::F64),
                         nameType);

namespace {
class Crops : public testing::TestWithParam<ElementType> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(Bounds, Crops,
                         testing::Values(ElementType::U8, ElementType::I16,
                                         ElementType::F32, ElementType::F64),
                         nameType);

/// A `@main` that returns each of `ops`, all of type `result`.
static std::string returnAll(StringRef parameters, ArrayRef<std::string> ops,
                             StringRef operandTypes, StringRef result) {
  std::string body;
  SmallVector<std::string> values;
  for (auto [k, op] : llvm::enumerate(ops)) {
    values.push_back(llvm::formatv("%r{0}", k));
    body += llvm::formatv("{0} = {1} : {2} -> {3}\n", values.back(), op,
                          operandTypes, result);
  }
  std::string types =
      llvm::join(SmallVector<StringRef>(ops.size(), result), ",");
  return llvm::formatv("func.func @main({0}) -> ({1}) {{\n{2}return {3} : {1}}",
                       parameters, types, body, llvm::join(values, ","));
}

TEST(BoundsDeathTest, GuardsCatchStrayAccesses) {
  Tensor bytes = makeRandom(ElementType::U8, {5});
  Tensor low = placeAgainstGuard(bytes, Edge::Start);
  Tensor high = placeAgainstGuard(bytes, Edge::End);
  auto at = [](const Tensor &tensor, int offset) {
    return reinterpret_cast<volatile char *>(tensor.getData()) + offset;
  };
  EXPECT_DEATH(static_cast<void>(*at(low, -1) + 0), "");
  EXPECT_DEATH(static_cast<void>(*at(high, 5) + 0), "");
  EXPECT_DEATH(*at(high, 0) = 1, "");
}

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

TEST_P(Moves, Updates) {
  Program program(R"(
    !t = tensor<2x?x$T>
    func.func @main(%x: !t, %u: !t, %rows: tensor<2x1xi64>, %half: index)
        -> (!t, !t, !t, !t) {
      %0 = tx.scatter_nd replace %x[%rows], %u : !t, tensor<2x1xi64>, !t -> !t
      %1 = tx.scatter_nd sum %x[%rows], %u : !t, tensor<2x1xi64>, !t -> !t
      %part = tx.slice %u [0, 0] [2, %half] [1, 1] : !t -> !t
      %2 = tx.insert_slice %part into %x [0, 1] [1, 2] : !t into !t -> !t
      %i = tx.broadcast %rows to [2, %half] axes [0, 1]
          : tensor<2x1xi64> -> tensor<2x?xi64>
      %3 = tx.scatter_elements max %u[%i], %part axis 0
          : !t, tensor<2x?xi64>, !t -> !t
      return %0, %1, %2, %3 : !t, !t, !t, !t
    })",
                  GetParam());
  for (int64_t n : llvm::seq<int64_t>(0, 70))
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(GetParam(), {2, n}), makeRandom(GetParam(), {2, n}),
         makeTensor<int64_t>(ElementType::I64, {2, 1}, {1, n % 2}),
         makeIndex(n / 2)}));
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
}

TEST_P(Moves, Reductions) {
  Program program(R"(
    func.func @main(%x: tensor<?x?x$T>) -> (tensor<?x$T>, tensor<?x$T>) {
      %rows = tx.reduce max %x axes [1] : tensor<?x?x$T> -> tensor<?x$T>
      %columns = tx.reduce min %x axes [0] : tensor<?x?x$T> -> tensor<?x$T>
      return %rows, %columns : tensor<?x$T>, tensor<?x$T>
    })",
                  GetParam());
  for (int64_t rows : {0, 1, 9, 64, 65})
    for (int64_t columns : llvm::seq<int64_t>(0, 35))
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

TEST_P(Moves, Gathers) {
  Program program(returnAll("%x: tensor<?x?x$T>, %i: tensor<?xi64>",
                            {"tx.gather %x[%i] axis 0 wrap_negative",
                             "tx.gather %x[%i] axis 1 wrap_negative"},
                            "tensor<?x?x$T>, tensor<?xi64>", "tensor<?x?x$T>"),
                  GetParam());
  for (int64_t n : allSizes()) {
    for (int64_t m : allSizes()) {
      // Up from the first element, down from the last, and scattered.
      for (auto [first, step] : {std::pair(n, 1), {n - 1, -1}, {0, 7}}) {
        std::vector<int64_t> indices;
        for (int64_t k : llvm::seq(m))
          indices.push_back(llvm::mod(first + k * step, 2 * n) - n);
        ASSERT_TRUE(program.matchesInterpreter(
            {makeRandom(GetParam(), {n, n}),
             makeTensor(ElementType::I64, {m}, indices)}))
            << "step " << step;
      }
    }
  }
}

/// Heights go from one row to more rows than a vector has lanes.
static int64_t pickHeight(int64_t seed) { return 1 + seed % 3 * 4; }

/// Resizes between all pairs of widths, with each of `modes`.
static void checkResizes(ElementType type, ArrayRef<StringRef> modes,
                         double tolerance) {
  std::vector<std::string> ops;
  // A blend reads the input along the first of its axes alone.
  for (StringRef mode : modes)
    for (StringRef axes : {"[0, 1] to [%h, %w]", "[1] to [%w]"})
      ops.push_back(llvm::formatv("tx.resize %x {0} axes {1}", mode, axes));
  Program program(returnAll("%x: tensor<?x?x$T>, %h: index, %w: index", ops,
                            "tensor<?x?x$T>", "tensor<?x?x$T>"),
                  type);
  for (int64_t n : allSizes())
    for (int64_t m : allSizes())
      ASSERT_TRUE(
          program.matchesInterpreter({makeRandom(type, {pickHeight(m), n}),
                                      makeIndex(1 + n % 4), makeIndex(m)},
                                     tolerance))
          << "to width " << m;
}

TEST_P(Moves, NearestResizes) {
  checkResizes(GetParam(), {"nearest asymmetric", "nearest align_corners"}, 0);
}

TEST_P(Blends, Resizes) {
  checkResizes(
      GetParam(),
      {"linear half_pixel", "linear align_corners", "cubic half_pixel"},
      getTolerance(GetParam()));
}

/// A lane loads all the channels of its taps at once.
static void checkInterleavedResizes(ElementType type, ArrayRef<StringRef> modes,
                                    double tolerance) {
  std::vector<std::string> ops;
  for (StringRef mode : modes)
    ops.push_back(llvm::formatv("tx.resize %x {0} axes [1] to [%w]", mode));
  Program program(returnAll("%x: tensor<?x?x3x$T>, %w: index", ops,
                            "tensor<?x?x3x$T>", "tensor<?x?x3x$T>"),
                  type);
  for (int64_t n : allSizes())
    for (int64_t m : {7, 8, 9, 20})
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(type, {pickHeight(m), n, 3}), makeIndex(m)}, tolerance))
          << "to width " << m;
}

TEST_P(Moves, InterleavedNearestResizes) {
  checkInterleavedResizes(GetParam(), {"nearest align_corners"}, 0);
}

TEST_P(Blends, InterleavedResizes) {
  checkInterleavedResizes(
      GetParam(),
      {"linear half_pixel", "cubic half_pixel", "lanczos3 half_pixel"},
      getTolerance(GetParam()));
}

TEST(Bounds, Filters) {
  checkResizes(
      ElementType::F32,
      {"lanczos3 half_pixel", "area align_corners", "average asymmetric"},
      getTolerance(ElementType::F32));
}

TEST(Bounds, FiltersFarFromTheImage) {
  std::vector<std::string> ops;
  for (StringRef modes : {"antialias", "antialias exclude_outside"})
    ops.push_back(llvm::formatv(
        "tx.resize %x gaussian tf_scale_and_translate axes [1] to [%m] "
        "scales [%s] translations [%t] {0}",
        modes));
  Program program(returnAll("%x: tensor<?x?xf32>, %m: index, %s: f64, %t: f32",
                            ops, "tensor<?x?xf32>", "tensor<?x?xf32>"));
  for (int64_t n : allSizes())
    for (double scale : {1e-45, 1e-9, 0.3, 1.0, 3e38})
      for (float shift : {0.0F, -2.5F, 7.0F, 3e38F, -kInfinity, kNaN})
        ASSERT_TRUE(program.matchesInterpreter(
            {makeRandom(ElementType::F32, {2, n}), makeIndex(kLargest - n),
             Tensor::scalar(ElementType::F64, scale),
             Tensor::scalar(ElementType::F32, shift)},
            getTolerance(ElementType::F32)))
            << "scale " << scale << ", translation " << shift;
}

/// Points at the corners and inside, among values that are no coordinates.
static Tensor makeGrid(ArrayRef<int64_t> shape) {
  constexpr float kValues[] = {
      -1,    1,      1,          1, 0.3F, kNaN, 1e9F,  -0.7F, kInfinity,
      1.01F, -3e38F, -kInfinity, 0, -1,   0.9F, -2.5F, 3e38F};
  std::vector<float> grid;
  for (int64_t k : llvm::seq(llvm::product_of(shape)))
    grid.push_back(kValues[k % std::size(kValues)]);
  return makeTensor(ElementType::F32, shape, grid);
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

TEST(Bounds, GridSamplesOfVolumes) {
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

static Program compileCrops(ElementType type) {
  return Program(
      returnAll("%x: tensor<1x?x?x1x$T>, %boxes: tensor<?x4xf32>, "
                "%which: tensor<?xi32>, %m: index",
                {"tx.crop_and_resize %x, %boxes, %which linear axes [1, 2] "
                 "to [%m, %m]",
                 "tx.crop_and_resize %x, %boxes, %which nearest axes [1, 2] "
                 "to [%m, %m]"},
                "tensor<1x?x?x1x$T>, tensor<?x4xf32>, tensor<?xi32>",
                "tensor<?x?x?x1xf32>"),
      type);
}

static SmallVector<Tensor> makeCropInputs(const Tensor &image,
                                          const std::vector<float> &boxes,
                                          int64_t m) {
  int64_t count = std::ssize(boxes) / 4;
  return {image, makeTensor(ElementType::F32, {count, 4}, boxes),
          makeTensor(ElementType::I32, {count}, std::vector<int32_t>(count)),
          makeIndex(m)};
}

TEST_P(Crops, BoxesOnAndPastTheEdge) {
  Program program = compileCrops(GetParam());
  std::vector<float> boxes;
  // The image, flipped, its last pixel, around it, and far away.
  for (auto [p, q] :
       {std::pair(0.0F, 1.0F), {1, 0}, {1, 1}, {-0.5F, 1.5F}, {-3e38F, 3e38F}})
    boxes.insert(boxes.end(), {p, p, q, q});
  double range = GetParam() == ElementType::I16  ? 32768
                 : GetParam() == ElementType::U8 ? 256
                                                 : 1;
  for (int64_t n : allSizes())
    for (int64_t m : allSizes())
      ASSERT_TRUE(program.matchesInterpreter(
          makeCropInputs(makeRandom(GetParam(), {1, pickHeight(m), n, 1}),
                         boxes, m),
          1e-6 * range))
          << "to size " << m;
}

TEST_P(Blends, RoisOnAndPastTheEdge) {
  std::vector<std::string> ops;
  for (StringRef modes :
       {"", "aligned max_weighted_tap", "sampling_ratio 2 aligned"})
    ops.push_back(llvm::formatv(
        "tx.roi_align %x, %boxes, %which axes [2, 3] to [2, %m] {0}", modes));
  Program program(
      returnAll("%x: tensor<1x1x?x?x$T>, %boxes: tensor<?x4xf32>, "
                "%which: tensor<?xi32>, %m: index",
                ops, "tensor<1x1x?x?x$T>, tensor<?x4xf32>, tensor<?xi32>",
                "tensor<?x1x2x?x$T>"),
      GetParam());
  for (int64_t n : allSizes()) {
    for (int64_t m : allSizes()) {
      auto edge = static_cast<float>(n);
      std::vector<float> boxes;
      // The image, flipped, its far edge, around it, and far away.
      for (auto [p, q] : {std::pair(0.0F, edge),
                          {edge, 0},
                          {edge, edge},
                          {-3, edge + 3},
                          {3e38F, 3e38F}})
        boxes.insert(boxes.end(), {p, p, q, q});
      ASSERT_TRUE(program.matchesInterpreter(
          makeCropInputs(makeRandom(GetParam(), {1, 1, pickHeight(m), n}),
                         boxes, m),
          getTolerance(GetParam())))
          << "to size " << m;
    }
  }
}

// TVM's issue 8431: at an integer coordinate the next pixel has weight 0, and
// must be neither read past the image nor multiplied.
TEST(Bounds, CropAtIntegerCoordinatesLeavesNeighboursOut) {
  Program program = compileCrops(ElementType::F32);
  for (int64_t m : allSizes()) {
    // The box samples every second pixel, the last included.
    int64_t n = 2 * m - 1;
    Tensor image = makeRandom(ElementType::F32, {1, n, n, 1});
    std::vector<float> sampled;
    for (auto [k, pixel] : llvm::enumerate(image.getElements<float>())) {
      if (k / n % 2 == 0 && k % n % 2 == 0)
        sampled.push_back(pixel);
      else
        pixel = kNaN;
    }
    SmallVector<Tensor> inputs = makeCropInputs(image, {0, 0, 1, 1}, m);
    ASSERT_TRUE(program.matchesInterpreter(inputs));
    Tensor crop = llvm::cantFail(program.run(inputs)).front();
    EXPECT_EQ(crop.getElements<float>().vec(), sampled);
  }
}

} // namespace mlir::tx::test
