// What the tests share which run compiled code against unreadable pages. Their
// sizes are dynamic, so that one compilation covers both sides of every vector
// length.

#ifndef TENSOR_OPT_TEST_UNIT_COMPILER_BOUNDS_H
#define TENSOR_OPT_TEST_UNIT_COMPILER_BOUNDS_H

#include "../LongRun.h"
#include "Program.h"

#include <limits>

namespace mlir::tx::test {

/// For ops that move elements of each width, and ops that blend floats.
class Moves : public testing::TestWithParam<ElementType> {};
class Blends : public testing::TestWithParam<ElementType> {};

std::string nameType(const testing::TestParamInfo<ElementType> &info);

inline constexpr ElementType kF32 = ElementType::F32;
inline constexpr int64_t kLargest = 20;
inline constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Values that are no coordinates, among them those at which a conversion to an
/// integer or to `f32` overflows.
inline constexpr double kWildFloats[] = {
    kNaN,    kInfinity, -kInfinity, 3e38,   -3e38,   1e300, -1e300, 0x1p30,
    -0x1p30, 0x1p31,    -0x1p31,    0x1p32, -0x1p63, 1e9,   1e-45,  -0.0};

/// Each is refused, or is more than any machine can allocate. In 32 bits some
/// would look small.
inline constexpr int64_t kWildSizes[] = {-1,
                                         INT64_MIN,
                                         INT64_MIN + 1,
                                         INT64_MAX,
                                         (int64_t(1) << 50) + 3,
                                         3 - (int64_t(1) << 50),
                                         kMaxSize,
                                         kMaxSize + 1,
                                         int64_t(1) << 62};

inline auto allSizes() { return llvm::seq_inclusive<int64_t>(1, kLargest); }

/// Heights go from one row to more rows than a vector has lanes.
inline int64_t pickHeight(int64_t seed) { return 1 + seed % 3 * 4; }

/// For blends of values in `[-1, 1]`, whose weights come from `f32`.
inline double getTolerance(ElementType type) {
  return type == ElementType::F16 ? 2e-3 : 1e-5;
}

/// Each element is one of `kWildFloats` or of `tame`, at random.
Tensor makeWild(ElementType type, ArrayRef<int64_t> shape,
                ArrayRef<double> tame);

/// A `@main` that returns each of `ops`, all of type `result`.
std::string returnAll(StringRef parameters, ArrayRef<std::string> ops,
                      StringRef operandTypes, StringRef result);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_COMPILER_BOUNDS_H
