// Conversions of halves by integer ops.

#include "Halves.h"

#include "Codegen/Common/FloatMath.h"

using namespace mlir;
using namespace mlir::tx;

/// How many more bits of mantissa an `f32` has than an `f16`.
constexpr int kExtraBits = 13;
/// The difference of their biases, in the exponent of an `f32`.
constexpr double kExtraBias = (127 - 15) << 23;
constexpr double kLeastNormalBits = 0x0400;
constexpr double kInfinityBits = 0x7C00;
constexpr double kNaNBits = 0x7E00;
constexpr int64_t kSignBit = 0x8000;

Scalar tx::extendHalf(Scalar half) {
  Builder &builder = half.getBuilder();
  Scalar bits = half.create<arith::ExtUIOp>(builder.getI32Type(), bitsOf(half));
  if (half.getType().isBF16())
    return floatOf(bits << 16);
  Scalar size = bits & (kSignBit - 1);
  Scalar result = (size << kExtraBits) + kExtraBias;
  // Infinity and NaN go on to the greatest exponent.
  Scalar special = result + kExtraBias;
  result = choose(size >= kInfinityBits, special, result);
  Scalar subnormal = bitsOf(size.to(builder.getF32Type()) * 0x1p-24);
  result = choose(size < kLeastNormalBits, subnormal, result);
  return floatOf(result | ((bits & kSignBit) << 16));
}

Scalar tx::truncateToHalf(Scalar x, Type type) {
  if (type.isBF16())
    return x.to(type);
  Scalar size = absolute(x);
  Scalar bits = bitsOf(size);
  Scalar odd = (bits >> kExtraBits) & 1;
  constexpr double kBelowHalf = (1 << (kExtraBits - 1)) - 1;
  Scalar result = (bits + odd + (kBelowHalf - kExtraBias)) >> kExtraBits;
  result = x.create<arith::MinUIOp>(result, result.constant(kInfinityBits));
  // The last place of 0.5 is that of a subnormal half, so the sum rounds to it.
  Scalar subnormal = bitsOf(size + 0.5) & 0x7FF;
  result = choose(size < 0x1p-14, subnormal, result);
  result = choose(isNaN(x), kNaNBits, result);
  result = result | ((bitsOf(x) >> 16) & kSignBit);
  return x.create<arith::BitcastOp>(type,
                                    result.to(x.getBuilder().getI16Type()));
}

// Rounds toward zero, and lets the last bit say that something was lost.
Scalar tx::truncateToOdd(Scalar x) {
  Scalar nearest = x.to(x.getBuilder().getF32Type());
  Scalar size = absolute(x);
  Scalar back = absolute(nearest).to(x.getType());
  Scalar bits = bitsOf(nearest);
  Scalar lowered = bits - 1.0;
  Scalar odd = choose(back > size, lowered, bits);
  odd = odd | odd.constant(1);
  return floatOf(choose(compare(Predicate::Eq, back, size), bits, odd));
}
