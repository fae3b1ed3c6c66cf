// The step that scatters, reductions and scans share.

#ifndef TENSOR_OPT_LIB_REFERENCE_COMBINE_H
#define TENSOR_OPT_LIB_REFERENCE_COMBINE_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/ErrorHandling.h"

#include <cmath>
#include <limits>
#include <type_traits>

namespace mlir::tx::ref {

/// As `tx.add`, `tx.mul`, `tx.min` or `tx.max`; `replace` gives `b`.
template <typename T>
T combine(Combiner combiner, T a, T b) {
  // Unsigned, so that integers wrap.
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  switch (combiner) {
  case Combiner::Sum:
    return static_cast<T>(static_cast<Wide>(a) + static_cast<Wide>(b));
  case Combiner::Prod:
    return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b));
  case Combiner::Min:
    return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
  case Combiner::Max:
    return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
  case Combiner::Replace:
    return b;
  }
  llvm_unreachable("unknown combiner");
}

/// What `combiner`, which is not `replace`, gives for no elements of `type`.
template <typename T>
T getIdentity(Combiner combiner, ElementType type) {
  using Limits = std::numeric_limits<T>;
  if (combiner == Combiner::Sum)
    return 0;
  if (combiner == Combiner::Prod)
    return 1;
  if (combiner == Combiner::Max)
    return Limits::has_infinity ? -Limits::infinity() : Limits::min();
  if (type == ElementType::I1)
    return 1;
  return Limits::has_infinity ? Limits::infinity() : Limits::max();
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_COMBINE_H
