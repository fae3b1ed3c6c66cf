// The trigonometric functions and their inverses.

#include "DeviceMath.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <array>
#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tx;

/// What a double lacks of pi.
constexpr double kPiRest = 0x1.1a62633145c07p-53;
/// Enough for the whole table of `selectLimbs`.
constexpr int kFractionBits = 1728;
/// Long numbers are held in limbs that are exact in an `f32`.
constexpr int kLimbBits = 24;
constexpr int64_t kLimbMask = (1 << kLimbBits) - 1;

/// `atan(1 / n)` in fixed point, by its series.
static APInt computeArccotangent(uint64_t n) {
  APInt sum = APInt::getZero(2 * kFractionBits + 2);
  APInt power = (sum + 1).shl(kFractionBits).udiv(n);
  for (uint64_t k = 1; !power.isZero(); k += 2, power = power.udiv(n * n))
    sum = k % 4 == 1 ? sum + power.udiv(k) : sum - power.udiv(k);
  return sum;
}

/// `pi / 2` in fixed point, by Machin's formula.
static const APInt &getRightAngle() {
  static const APInt angle =
      computeArccotangent(5) * 8 - computeArccotangent(239) * 2;
  return angle;
}

/// The `count` bits of a number in fixed point that end at `2^-last`.
static double getBits(const APInt &number, int last, int count) {
  return static_cast<double>(
      number.extractBitsAsZExtValue(count, kFractionBits - last));
}

// As Cody and Waite: pi / 2 is subtracted in parts whose multiples are exact.
DeviceMath::Angle DeviceMath::reduceModestAngle(Scalar size) const {
  Scalar shifted = mulAdd(size, 2 * std::numbers::inv_pi, getShifter());
  Scalar n = shifted - getShifter();
  int last = -1;
  auto takePart = [&](int count) {
    last += count;
    return -std::ldexp(getBits(getRightAngle(), last, count), -last);
  };
  int partBits = mantissaBits + 1 - getModestAngleBits();
  Scalar high = mulAdd(n, takePart(partBits), size);
  Scalar low;
  // No float is nearer to a right angle than 2^-30, or 2^-61 in `f64`.
  for (int parts = byPrecision(3, 2); parts > 0; --parts) {
    Pair sum = addExactly(high, n * takePart(partBits));
    high = sum.high;
    low = low ? low + sum.low : sum.low;
  }
  return {bitsOf(shifted).to(size.getBuilder().getI32Type()),
          high + mulAdd(n, takePart(53), low)};
}

/// `count` limbs of `2 / pi`, the highest first, from the bit after
/// `2^-position`. `position` is an `i64` from -48 to `greatest`.
static SmallVector<Scalar> selectLimbs(Scalar position, int greatest,
                                       int count) {
  constexpr int kLeadingLimbs = 2;
  const APInt &angle = getRightAngle();
  APInt inverse =
      APInt::getOneBitSet(angle.getBitWidth(), 2 * kFractionBits).udiv(angle);
  Scalar offset = position + double(kLeadingLimbs * kLimbBits);
  Scalar index =
      offset.create<arith::DivUIOp>(offset, offset.constant(kLimbBits));
  int span = llvm::bit_ceil<unsigned>(greatest / kLimbBits + kLeadingLimbs + 1);
  SmallVector<Scalar> table;
  for (int k : llvm::seq_inclusive(1, span + count))
    table.push_back(offset.constant(
        getBits(inverse, (k - kLeadingLimbs) * kLimbBits, kLimbBits)));

  // A shift for each bit of the index keeps the table out of memory.
  for (int step = span / 2; step > 0; step /= 2) {
    Scalar isSet = (index & step) != 0.0;
    for (int k : llvm::seq(step + count))
      table[k] = choose(isSet, table[k + step], table[k]);
  }
  Scalar excess = (index + 1.0) * double(kLimbBits) - offset;
  SmallVector<Scalar> limbs;
  for (int k : llvm::seq(count)) {
    Scalar both = (table[k] << kLimbBits) | table[k + 1];
    limbs.push_back(both.create<arith::ShRUIOp>(both, excess) & kLimbMask);
  }
  return limbs;
}

// As Payne and Hanek: of 2 / pi, only a window affects the fraction of a turn.
DeviceMath::Angle DeviceMath::reduceHugeAngle(Scalar size) const {
  auto [mantissa, exponent] = unpack(size);
  int count = byPrecision(4, 8);
  SmallVector<Scalar> window = selectLimbs(
      (exponent - 2.0).to(mantissa.getType()), bias - mantissaBits - 2, count);
  SmallVector<Scalar> digits;
  for (int first = 0; first <= mantissaBits; first += kLimbBits)
    digits.push_back((mantissa >> first) & kLimbMask);
  SmallVector<Scalar> turn(count);
  Scalar carry = mantissa.constant(0);
  for (int k : llvm::reverse(llvm::seq(count))) {
    for (auto [digit, limb] : llvm::zip(digits, ArrayRef(window).drop_front(k)))
      carry = carry + digit * limb;
    turn[k] = (carry & kLimbMask).to(exponent.getType());
    carry = carry >> kLimbBits;
  }

  // The first two bits count right angles. Round to the nearest one.
  constexpr int kPoint = kLimbBits - 2;
  Scalar quadrant = (turn[0] + double(1 << (kPoint - 1))) >> kPoint;
  turn[0] = turn[0] - (quadrant << kPoint);
  Pair fraction{size.constant(0), size.constant(0)};
  for (int k : llvm::seq(count)) {
    double weight = std::ldexp(1.0, -kPoint - k * kLimbBits);
    Pair sum = addExactly(fraction.high, turn[k].to(type) * weight);
    fraction = {sum.high, fraction.low + sum.low};
  }
  auto [high, low] =
      multiply(fraction, constantPair(size, std::numbers::pi / 2, kPiRest / 2));
  return {quadrant, high + low};
}

DeviceMath::Angle DeviceMath::reduceAngle(Scalar size) const {
  ImplicitLocOpBuilder &builder = size.getBuilder();
  // The short way takes infinity to NaN.
  Scalar isHuge = size > std::ldexp(1.5, getModestAngleBits());
  auto yield = [&](Angle angle) {
    scf::YieldOp::create(builder, ValueRange{angle.quadrant, angle.rest});
  };
  auto choice = scf::IfOp::create(
      builder, isHuge & (size < kInfinity),
      [&](OpBuilder &, Location) { yield(reduceHugeAngle(size)); },
      [&](OpBuilder &, Location) { yield(reduceModestAngle(size)); });
  return {{builder, choice.getResult(0)}, {builder, choice.getResult(1)}};
}

static double alternate(int k, double size) { return k % 2 ? -size : size; }

Scalar DeviceMath::sineNearZero(Scalar r) const {
  Scalar square = r * r;
  Scalar tail = series(square, byPrecision(3, 7), [](int k) {
    return alternate(k + 1, inverseFactorial(2 * k + 3));
  });
  return mulAdd(r * square, tail, r);
}

Scalar DeviceMath::cosineNearZero(Scalar r) const {
  return series(r * r, byPrecision(5, 8),
                [](int k) { return alternate(k, inverseFactorial(2 * k)); });
}

static Scalar negateIf(Scalar condition, Scalar x) {
  return choose(condition, -x, x);
}

static Scalar hasSignBit(Scalar x) { return bitsOf(x) < 0.0; }

Scalar DeviceMath::sine(Angle angle) const {
  Scalar even = sineNearZero(angle.rest);
  Scalar odd = cosineNearZero(angle.rest);
  Scalar result = choose((angle.quadrant & 1) != 0.0, odd, even);
  return negateIf((angle.quadrant & 2) != 0.0, result);
}

Scalar DeviceMath::sin(Scalar x) const {
  Scalar result = sine(reduceAngle(absolute(x)));
  return negateIf(hasSignBit(x), result);
}

Scalar DeviceMath::cos(Scalar x) const {
  auto [quadrant, rest] = reduceAngle(absolute(x));
  return sine({quadrant + 1.0, rest});
}

Scalar DeviceMath::tan(Scalar x) const {
  auto [quadrant, rest] = reduceAngle(absolute(x));
  Scalar opposite = sineNearZero(rest);
  Scalar adjacent = cosineNearZero(rest);
  Scalar isOdd = (quadrant & 1) != 0.0;
  Scalar above = choose(isOdd, -adjacent, opposite);
  Scalar result = above / choose(isOdd, opposite, adjacent);
  return negateIf(hasSignBit(x), result);
}

/// `atan(y / x)`, of numbers that are not negative. The point is turned back by
/// 0, 1 or 2 eighths of a turn, which leaves at most a sixteenth for the
/// series.
Scalar DeviceMath::angleOf(Scalar y, Scalar x) const {
  constexpr double kSlope = std::numbers::sqrt2 - 1;
  Scalar isFlat = y <= x * kSlope;
  Scalar isSteep = x <= y * kSlope;
  auto byEighth = [&](std::array<Scalar, 3> choices) {
    return choose(isFlat, choices[0], choose(isSteep, choices[2], choices[1]));
  };
  Scalar above = byEighth({y, y - x, -x});
  Scalar t = above / byEighth({x, y + x, y});
  Scalar eighths = byEighth({x.constant(0), x.constant(1), x.constant(2)});

  Scalar square = t * t;
  Scalar tail = series(square, byPrecision(7, 19), [](int k) {
    return alternate(k + 1, 1.0 / (2 * k + 3));
  });
  Pair eighth = constantPair(x, std::numbers::pi / 4, kPiRest / 4);
  Scalar low = eighths * eighth.low;
  return mulAdd(eighths, eighth.high, t + mulAdd(t * square, tail, low));
}

/// `sqrt(1 - size^2)`, without cancellation.
Scalar DeviceMath::otherLeg(Scalar size) const {
  Scalar rest = 1.0 - size;
  Scalar nearOne = mulAdd(rest, size, rest);
  Scalar nearZero = mulAdd(-size, size, 1.0);
  Scalar root = squareRoot(choose(size < 0.625, nearZero, nearOne));
  return choose(size > 1.0, kNaN, root);
}

Scalar DeviceMath::asin(Scalar x) const {
  Scalar size = absolute(x);
  return copySign(angleOf(size, otherLeg(size)), x);
}

static Scalar mirrorIfNegative(Scalar x, Scalar angle) {
  Scalar mirrored = std::numbers::pi - angle;
  return choose(hasSignBit(x), mirrored, angle);
}

Scalar DeviceMath::acos(Scalar x) const {
  Scalar size = absolute(x);
  return mirrorIfNegative(x, angleOf(otherLeg(size), size));
}

Scalar DeviceMath::atan(Scalar x) const {
  Scalar size = absolute(x);
  return copySign(angleOf(size, x.constant(1)), x);
}

Scalar DeviceMath::atan2(Scalar y, Scalar x) const {
  Scalar rise = absolute(y);
  Scalar run = absolute(x);
  Scalar slope = rise / run;
  // Two infinities point along a diagonal, and two zeros along the axis.
  Scalar ofEqual = choose(rise == 0.0, rise, 1.0);
  slope = choose(compare(Predicate::Eq, rise, run), ofEqual, slope);
  return copySign(mirrorIfNegative(x, atan(slope)), y);
}
