// Ops on boxes stay inside their buffers, whatever their boxes are.

#include "Bounds.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace mlir::tx::test {

namespace {
class Crops : public testing::TestWithParam<ElementType> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(Bounds, Crops,
                         testing::Values(ElementType::U8, ElementType::I16,
                                         ElementType::F32, ElementType::F64),
                         nameType);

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
TEST(BoxBounds, CropAtIntegerCoordinatesLeavesNeighboursOut) {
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

namespace {
/// One op on two images, whose channels come first or last.
class WildBoxes {
public:
  WildBoxes(StringRef name, StringRef before, StringRef after, bool isPlanar,
            ElementType boxType);

  void checkCoordinates();
  void checkIndices();
  void checkSizes();

private:
  struct Parameters {
    int64_t width = 5;
    /// The last box, after others that are ordinary.
    std::array<double, 4> box = {0, 0, 1, 1};
    int64_t image = 1;
    int64_t h = 2;
    int64_t w = 17;
  };

  void check(const Parameters &given);

  bool isPlanar;
  ElementType boxType;
  std::string op;
  Program program;
};
} // namespace

WildBoxes::WildBoxes(StringRef name, StringRef before, StringRef after,
                     bool isPlanar, ElementType boxType)
    : isPlanar(isPlanar), boxType(boxType),
      op(llvm::formatv("{0} %x, %boxes, %which {1} axes {2} to [%h, %w] {3}",
                       name, before, isPlanar ? "[2, 3]" : "[1, 2]", after)),
      program(returnAll("%x: tensor<?x?x?x?xf32>, %boxes: tensor<?x4x$T>, "
                        "%which: tensor<?xi64>, %h: index, %w: index",
                        op,
                        "tensor<?x?x?x?xf32>, tensor<?x4x$T>, tensor<?xi64>",
                        "tensor<?x?x?x?xf32>"),
              boxType) {}

void WildBoxes::check(const Parameters &given) {
  auto [width, box, image, h, w] = given;
  Tensor boxes = makeFloats(boxType, {2, 4}, [&](int64_t k) {
    return k < 4 ? 0.25 * static_cast<double>(k) : box[k - 4];
  });
  // Many planes are repacked, in blocks of which the last overlaps.
  for (int64_t channels : {1, 35}) {
    if (testing::Test::HasFailure())
      return;
    Tensor x = isPlanar ? makeRandom(kF32, {2, channels, 3, width})
                        : makeRandom(kF32, {2, 3, width, channels});
    ASSERT_TRUE(program.endsLikeInterpreter(
        {x, boxes, makeTensor<int64_t>(ElementType::I64, {2}, {0, image}),
         makeIndex(h), makeIndex(w)},
        getTolerance(kF32)))
        << op << " with box " << testing::PrintToString(box) << " of image "
        << image << ", to " << h << "x" << w;
  }
}

void WildBoxes::checkCoordinates() {
  for (int64_t width : {0, 1, 2})
    check({.width = width});
  for (double c : kWildFloats) {
    check({.box = {c, 0, 1, 1}});
    check({.box = {0, 0, 1, c}});
    check({.box = {c, c, c, c}});
    check({.box = {c, 0, -c, 1}, .h = 1, .w = 1});
  }
}

void WildBoxes::checkIndices() {
  for (int64_t image : {int64_t(2), int64_t(1) << 32})
    check({.image = image});
  for (int64_t image : kWildSizes)
    check({.image = image});
}

void WildBoxes::checkSizes() {
  for (int64_t size : kWildSizes) {
    check({.h = size});
    check({.w = size});
  }
  check({.h = 0});
  check({.w = 0});
  check({.w = kMaxSampledSize + 1});
}

static void checkWildBoxes(StringRef name, StringRef before, StringRef after,
                           bool isPlanar, ElementType boxType = kF32) {
  WildBoxes boxes(name, before, after, isPlanar, boxType);
  boxes.checkCoordinates();
  boxes.checkIndices();
  boxes.checkSizes();
}

TEST(BoxBounds, WildCrops) {
  Turns turns(3);
  for (StringRef kernel : {"linear", "nearest"})
    for (bool isPlanar : {true, false})
      if (turns.takesNext())
        checkWildBoxes("tx.crop_and_resize", kernel, "", isPlanar);
}

TEST(BoxBounds, WildRois) {
  Turns turns(11);
  for (ElementType boxType : {kF32, ElementType::F64})
    for (StringRef modes :
         {"", "aligned", "max_weighted_tap", "sampling_ratio 2 aligned",
          "sampling_ratio 5 max_weighted_tap",
          "sampling_ratio 1 {spatial_scale = 1.0e30}",
          "aligned {spatial_scale = -1.0e30}"})
      for (bool isPlanar : {true, false})
        if (turns.takesNext())
          checkWildBoxes("tx.roi_align", "", modes, isPlanar, boxType);
}

} // namespace mlir::tx::test
