// Random elements.

#include "Data.h"

#include "Elements.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static double drawFraction(Choices &choices) {
  constexpr int kBits = 53;
  return std::ldexp(choices.below(int64_t(1) << kBits), -kBits);
}

static Tensor drawFloats(Choices &choices, ElementType type,
                         ArrayRef<int64_t> shape) {
  int64_t style = choices.below(10);
  bool hasSpecials = choices.chance(20);
  return tabulate(type, shape, [&](int64_t) -> double {
    if (hasSpecials && choices.chance(10))
      return choices.among<double>({0.0, -0.0, 1, -1, NAN, HUGE_VAL, -HUGE_VAL,
                                    0.5, -2.5, 65504, 0x1p31, -0x1p63, 0x1p-24,
                                    0x1p-140, FLT_MAX, DBL_TRUE_MIN});
    if (style < 2)
      return choices.between(-4, 4);
    if (style < 4)
      return choices.between(-40, 40) / 4.0;
    if (style < 6)
      return drawFraction(choices);
    double x = 4 * drawFraction(choices) - 2;
    return style < 9 ? x : std::ldexp(x, choices.between(-12, 12));
  });
}

static Tensor drawIntegers(Choices &choices, ElementType type,
                           ArrayRef<int64_t> shape) {
  int64_t style = choices.below(4);
  bool hasSpecials = choices.chance(25);
  uint64_t signBit = uint64_t(1) << (8 * getByteWidth(type) - 1);
  return tabulate(type, shape, [&](int64_t) -> int64_t {
    if (hasSpecials && choices.chance(15))
      return choices.among<uint64_t>({0, ~uint64_t(0), signBit, signBit - 1});
    if (style == 0)
      return choices.between(0, 5);
    if (style == 1)
      return choices.between(-9, 9);
    if (style == 2)
      return choices.between(0, 100);
    uint64_t high = choices.below(int64_t(1) << 32);
    return high << 32 | choices.below(int64_t(1) << 32);
  });
}

Tensor test::drawData(Choices &choices, ElementType type,
                      ArrayRef<int64_t> shape) {
  Choices own = choices.split();
  if (isFloatType(type))
    return drawFloats(own, type, shape);
  if (type != ElementType::I1)
    return drawIntegers(own, type, shape);
  int64_t share = own.among({5, 50, 50, 95});
  return tabulate(type, shape,
                  [&](int64_t) -> int64_t { return own.chance(share); });
}

Tensor test::drawCoordinates(Choices &choices, ElementType type,
                             ArrayRef<int64_t> shape, double low, double high) {
  Choices own = choices.split();
  double steps = own.among({0, 0, 2, 8});
  return tabulate(type, shape, [&](int64_t) {
    double x = low + (high - low) * drawFraction(own);
    return steps > 0 ? std::round(x * steps) / steps : x;
  });
}

Tensor test::drawIndices(Choices &choices, ArrayRef<int64_t> shape,
                         ArrayRef<int64_t> limits, bool wraps) {
  Choices own = choices.split();
  ElementType type = own.among({ElementType::I32, ElementType::I64});
  bool isRegular = own.chance(30);
  int64_t first = own.among({0, 0, 1, -1});
  int64_t step = own.among({1, 1, -1, 2, 0});
  return tabulate(type, shape, [&](int64_t k) -> int64_t {
    int64_t n = limits[k % std::ssize(limits)];
    int64_t place = k / std::ssize(limits);
    int64_t index =
        isRegular ? llvm::mod(first + place * step, n) : own.below(n);
    return wraps && own.flag() ? index - n : index;
  });
}
