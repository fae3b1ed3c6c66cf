// Resizes stay inside their buffers, whatever their sizes, scales and regions
// are.

#include "Bounds.h"

#include "tensor-opt/Reference/Modes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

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

TEST(ResizeBounds, Filters) {
  checkResizes(
      ElementType::F32,
      {"lanczos3 half_pixel", "area align_corners", "average asymmetric"},
      getTolerance(ElementType::F32));
}

namespace {
/// A resize of two axes, all of whose parameters come at run time.
class WildResize {
public:
  WildResize(StringRef kernel, StringRef coord, StringRef modes, bool isScaled);

  void checkSizes();
  void checkScales();
  void checkOffsets();

private:
  struct Parameters {
    int64_t n = 17;
    int64_t h = 3;
    int64_t w = 19;
    double scale = 1.25;
    /// The region's ends; the first is also the translation.
    double p = 0.25;
    double q = 1;
  };

  void check(const Parameters &given);

  std::string op;
  Program program;
};
} // namespace

static std::string describeResize(StringRef kernel, StringRef coord,
                                  StringRef modes, bool isScaled) {
  std::string op = llvm::formatv(
      "tx.resize %x {0} {1} axes [0, 1] to [%h, %w] {2}", kernel, coord, modes);
  if (isScaled || coord == "tf_scale_and_translate")
    op += " scales [%s, %s]";
  if (coord == "tf_scale_and_translate")
    op += " translations [%q, %p]";
  if (coord == "tf_crop_and_resize")
    op += " roi [%p, %p, %q, %q]";
  return op;
}

WildResize::WildResize(StringRef kernel, StringRef coord, StringRef modes,
                       bool isScaled)
    : op(describeResize(kernel, coord, modes, isScaled)),
      program(returnAll("%x: tensor<?x?xf32>, %h: index, %w: index, %s: f64, "
                        "%p: f32, %q: f32",
                        op, "tensor<?x?xf32>", "tensor<?x?xf32>")) {}

void WildResize::check(const Parameters &given) {
  auto [n, h, w, scale, p, q] = given;
  auto single = [](double value) {
    return makeFloats(kF32, {}, [&](int64_t) { return value; });
  };
  if (testing::Test::HasFailure())
    return;
  ASSERT_TRUE(program.endsLikeInterpreter(
      {makeRandom(kF32, {5, n}), makeIndex(h), makeIndex(w),
       Tensor::scalar(ElementType::F64, scale), single(p), single(q)},
      getTolerance(kF32)))
      << op << " with " << h << ", " << w << ", " << scale << ", " << p << ", "
      << q;
}

void WildResize::checkSizes() {
  for (int64_t n : {0, 1, 2, 17, 70})
    for (int64_t w : {0, 1, 19})
      check({.n = n, .w = w});
  for (int64_t size : kWildSizes) {
    check({.h = size});
    check({.h = 0, .w = size});
  }
  check({.w = kMaxSampledSize + 1});
  check({.h = 0, .w = kMaxSampledSize});
  check({.h = kMaxSampledSize, .w = 0});
  check({.h = kMaxSampledSize, .w = kMaxSampledSize});
}

void WildResize::checkScales() {
  for (int64_t n : {1, 17}) {
    for (double scale : kWildFloats)
      check({.n = n, .scale = scale});
    for (double scale : {1e-38, 1e-9, 1e-3, 0.3, 1.0})
      check({.n = n, .scale = scale});
  }
}

void WildResize::checkOffsets() {
  if (!StringRef(op).contains("%p"))
    return;
  for (double offset : kWildFloats) {
    check({.p = offset});
    check({.q = offset});
    check({.w = 1, .p = offset, .q = -offset});
    for (double scale : {1e-45, 1e-9, 3e38})
      check({.scale = scale, .p = offset});
  }
  for (int64_t n : allSizes())
    for (double offset : {-2.5, 7.0})
      check({.n = n, .w = kLargest - n, .scale = 0.3, .p = offset});
}

static void checkWildResize(StringRef kernel, StringRef coord, StringRef modes,
                            bool isScaled) {
  WildResize resize(kernel, coord, modes, isScaled);
  resize.checkSizes();
  if (isScaled)
    resize.checkScales();
  resize.checkOffsets();
}

TEST(ResizeBounds, WildParameters) {
  Turns turns(13);
  for (auto [kernel, modes] : {std::pair<StringRef, StringRef>("nearest", ""),
                               {"nearest", "rounding ceil arith div"},
                               {"nearest", "rounding half_down"},
                               {"nearest", "rounding half_up"},
                               {"linear", "arith div"},
                               {"linear", "upper_tap ceil"},
                               {"linear", "antialias"},
                               {"cubic", ""},
                               {"cubic", "phase_steps 1024 exclude_outside"},
                               {"cubic", "antialias exclude_outside arith div"},
                               {"lanczos1", "antialias"},
                               {"lanczos3", "antialias exclude_outside"},
                               {"lanczos5", ""},
                               {"gaussian", "antialias exclude_outside"},
                               {"box", "antialias"},
                               {"mitchell", "exclude_outside"}})
    for (uint32_t number :
         llvm::seq_inclusive(0U, getMaxEnumValForCoordMode())) {
      auto coord = static_cast<CoordMode>(number);
      if (turns.takesNext() &&
          !(kernel == "nearest" && coord == CoordMode::TfScaleAndTranslate))
        checkWildResize(kernel, stringifyCoordMode(coord), modes,
                        /*isScaled=*/true);
    }
}

TEST(ResizeBounds, WildSizesWithoutScales) {
  Turns turns(2);
  for (auto [kernel, coord] :
       {std::pair<StringRef, StringRef>("area", "asymmetric"),
        {"area", "align_corners"},
        {"average", "asymmetric"},
        {"nearest", "half_pixel_symmetric"},
        {"linear", "align_corners"},
        {"cubic", "tf_crop_and_resize"}})
    if (turns.takesNext())
      checkWildResize(kernel, coord, "", /*isScaled=*/false);
}

TEST(ResizeBounds, FiltersFarFromTheImage) {
  for (StringRef modes : {"antialias", "antialias exclude_outside"})
    checkWildResize("gaussian", "tf_scale_and_translate", modes,
                    /*isScaled=*/true);
}

} // namespace mlir::tx::test
