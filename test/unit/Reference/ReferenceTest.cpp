// Facts about the reference that can be worked out on paper. The Python sweep
// compares it with the frameworks.

#include "Reference/Index.h"
#include "Reference/Math.h"
#include "Reference/Sampling.h"
#include "Reference/Shape.h"

#include "gtest/gtest.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace mlir::tx {

using Integers = std::vector<int64_t>;
using Floats = std::vector<float>;

constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <typename T>
static Tensor makeVector(ElementType type, const std::vector<T> &values) {
  Tensor tensor = llvm::cantFail(
      Tensor::allocate(type, {static_cast<int64_t>(values.size())}));
  std::ranges::copy(values, tensor.getElements<T>().begin());
  return tensor;
}

static Tensor integers(const Integers &values) {
  return makeVector(ElementType::I64, values);
}

static Tensor floats(const Floats &values) {
  return makeVector(ElementType::F32, values);
}

template <typename T = int64_t>
static std::vector<T> elementsOf(llvm::Expected<Tensor> result) {
  if (!result) {
    ADD_FAILURE() << llvm::toString(result.takeError());
    return {};
  }
  return result->getElements<T>().vec();
}

static std::string errorOf(llvm::Expected<Tensor> result) {
  return llvm::toString(result.takeError());
}

TEST(Tensor, IsAlignedAndZeroed) {
  for (int64_t size = 0; size < 20; ++size) {
    Tensor tensor = llvm::cantFail(Tensor::allocate(ElementType::I64, {size}));
    // Under AddressSanitizer there is no padding to align within.
    size_t alignment = LLVM_ADDRESS_SANITIZER_BUILD ? 16 : 64;
    EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.getData()) % alignment, 0U);
    EXPECT_EQ(elementsOf(tensor), Integers(size, 0));
  }
}

TEST(Tensor, RefusesImpossibleShapes) {
  auto allocate = [](ArrayRef<int64_t> shape) {
    return errorOf(Tensor::allocate(ElementType::U8, shape));
  };
  EXPECT_EQ(allocate({0, -1}), "size -1 of axis 1 is negative");
  EXPECT_EQ(allocate({kMaxSize, 2}),
            "the element count of shape 576460752303423488x2 exceeds 2^59");
  EXPECT_EQ(allocate({kMaxSize}),
            "out of memory: cannot allocate 576460752303423488 bytes");
}

TEST(Tensor, EmptyMayHaveHugeAxes) {
  Tensor tensor = llvm::cantFail(
      Tensor::allocate(ElementType::I64, {kMaxSize, kMaxSize, 0}));
  EXPECT_EQ(tensor.getNumElements(), 0);
  EXPECT_EQ(elementsOf(ref::transpose(tensor, {1, 0, 2})), Integers());
}

TEST(Shape, StridedSliceTakesAny64BitOperands) {
  auto slice = [](int64_t begin, int64_t end, int64_t stride) {
    return elementsOf(
        ref::stridedSlice(integers({0, 1, 2}), begin, end, stride, {}));
  };
  EXPECT_EQ(slice(kMax, kMin, -1), (Integers{2, 1, 0}));
  EXPECT_EQ(slice(kMax, kMin, kMin), Integers{2});
  EXPECT_EQ(slice(kMin, kMax, kMax), Integers{0});
  EXPECT_EQ(slice(kMin, kMin, -1), Integers());
}

TEST(Shape, PadIsPeriodic) {
  auto pad = [](PadMode mode) {
    return elementsOf(ref::pad(integers({0, 1, 2}), 5, 1, mode, nullptr));
  };
  EXPECT_EQ(pad(PadMode::Edge), (Integers{0, 0, 0, 0, 0, 0, 1, 2, 2}));
  EXPECT_EQ(pad(PadMode::Reflect), (Integers{1, 0, 1, 2, 1, 0, 1, 2, 1}));
  EXPECT_EQ(pad(PadMode::Symmetric), (Integers{1, 2, 2, 1, 0, 0, 1, 2, 2}));
  EXPECT_EQ(pad(PadMode::Wrap), (Integers{1, 2, 0, 1, 2, 0, 1, 2, 0}));
}

TEST(Index, ErrorsGiveTheFirstOffender) {
  EXPECT_EQ(errorOf(ref::gather(floats({1, 2, 3, 4, 5}), integers({4, 7, -9}),
                                0, 0, /*wrapNegative=*/true)),
            "index 7 is out of range for axis 0 of size 5");
  EXPECT_EQ(errorOf(ref::invertPermutation(integers({2, 0, 2, 9}))),
            "value 2 is repeated, at positions 0 and 2");
}

TEST(Math, DivisionsDifferInRoundingAndNeverTrap) {
  auto divide = [](ref::Arithmetic function) {
    return elementsOf(
        ref::apply(function, {integers({-7, 7, kMin}), integers({2, -2, -1})}));
  };
  EXPECT_EQ(divide(ref::Arithmetic::Div), (Integers{-3, -3, kMin}));
  EXPECT_EQ(divide(ref::Arithmetic::FloorDiv), (Integers{-4, -4, kMin}));
  EXPECT_EQ(divide(ref::Arithmetic::Rem), (Integers{-1, 1, 0}));
  EXPECT_EQ(divide(ref::Arithmetic::Mod), (Integers{1, -1, 0}));
}

TEST(Math, CastSaturates) {
  EXPECT_EQ(elementsOf(ref::cast(floats({kNan, 0x1p63F, -1e30F, -1.9F}),
                                 ElementType::I64)),
            (Integers{0, kMax, kMin, -1}));
}

TEST(Sampling, OnlyTheCeilTapIgnoresANanBesideAPixel) {
  auto resize = [](UpperTap upperTap) {
    return elementsOf<float>(
               ref::resize(floats({1, kNan}), 0, 1, {}, {}, {},
                           {.kernel = Kernel::Linear, .upperTap = upperTap}))
        .at(0);
  };
  EXPECT_EQ(resize(UpperTap::Ceil), 1);
  EXPECT_TRUE(std::isnan(resize(UpperTap::Next)));
}

TEST(Sampling, RoundingBeforeTheFoldMovesATie) {
  // The coordinate is 4.5, which reflects to 2.5 and rounds to 4.
  auto sample = [](bool roundBeforeFold) {
    return elementsOf(
        ref::gridSample(integers({1, 2, 3, 4}).withShape({1, 1, 1, 4}),
                        floats({1.5, 0}).withShape({1, 1, 1, 2}), {2, 3},
                        {.padding = GridPadding::Reflection,
                         .roundBeforeFold = roundBeforeFold}));
  };
  EXPECT_EQ(sample(false), Integers{3});
  EXPECT_EQ(sample(true), Integers{4});
}

} // namespace mlir::tx
