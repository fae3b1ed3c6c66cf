// The combiners, as upstream's kinds of reduction.

#include "Combine.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;

static arith::AtomicRMWKind getKind(Combiner combiner, Type type,
                                    bool isUnsigned) {
  using K = arith::AtomicRMWKind;
  // In the order of `Combiner`.
  static constexpr std::tuple<K, K, K, K> kForms[] = {
      {K::addf, K::ori, K::addi, K::addi},
      {K::mulf, K::andi, K::muli, K::muli},
      {K::minimumf, K::andi, K::mins, K::minu},
      {K::maximumf, K::ori, K::maxs, K::maxu}};
  assert(combiner != Combiner::Replace);
  auto [floats, booleans, signeds, unsigneds] =
      kForms[static_cast<size_t>(combiner)];
  if (isa<FloatType>(type))
    return floats;
  if (type.isInteger(1))
    return booleans;
  return isUnsigned ? unsigneds : signeds;
}

Scalar tx::combine(Combiner combiner, Scalar a, Scalar b, bool isUnsigned) {
  if (combiner == Combiner::Replace)
    return b;
  ImplicitLocOpBuilder &builder = a.getBuilder();
  return {builder,
          arith::getReductionOp(
              getKind(combiner, getElementTypeOrSelf(a.getType()), isUnsigned),
              builder, builder.getLoc(), a, b)};
}

Scalar tx::createIdentity(ImplicitLocOpBuilder &builder, Combiner combiner,
                          Type type, bool isUnsigned) {
  return {builder, arith::getIdentityValue(getKind(combiner, type, isUnsigned),
                                           type, builder, builder.getLoc())};
}

/// Flips the magnitude of a negative number. The bits of floats then ascend
/// with their values, between the negative and the positive NaNs.
static Scalar flipNegative(Scalar bits) {
  Scalar signs = bits.create<arith::ShRSIOp>(
      bits, bits.constant(bits.getType().getIntOrFloatBitWidth() - 1));
  return bits.create<arith::XOrIOp>(
      bits, signs.create<arith::ShRUIOp>(signs, signs.constant(1)));
}

/// Wraps the NaNs of the losing sign around to the winning end.
static double getKeyOffset(Combiner combiner, FloatType type) {
  double nans =
      std::ldexp(1, static_cast<int>(type.getFPMantissaWidth()) - 1) - 1;
  return combiner == Combiner::Min ? nans : -nans;
}

Scalar tx::toKey(Combiner combiner, Scalar number) {
  auto type = cast<FloatType>(number.getType());
  Scalar bits = number.create<arith::BitcastOp>(
      number.getBuilder().getIntegerType(type.getWidth()), number);
  return flipNegative(bits) + getKeyOffset(combiner, type);
}

Scalar tx::fromKey(Combiner combiner, Scalar key, FloatType type) {
  Scalar bits = flipNegative(key - getKeyOffset(combiner, type));
  return bits.create<arith::BitcastOp>(type, bits);
}
