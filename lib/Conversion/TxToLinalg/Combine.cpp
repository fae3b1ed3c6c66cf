// The combiners, as upstream's kinds of reduction.

#include "Combine.h"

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
