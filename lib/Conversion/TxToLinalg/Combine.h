// The step that scatters, reductions and scans share.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_COMBINE_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_COMBINE_H

#include "Scalar.h"

namespace mlir::tx {

/// As `tx.add`, `tx.mul`, `tx.min` or `tx.max`; `replace` gives `b`. On `i1` a
/// sum is an or. Computes in the operands' type, so 16-bit floats must come
/// widened.
Scalar combine(Combiner combiner, Scalar a, Scalar b, bool isUnsigned);

/// What `combiner`, which is not `replace`, gives for no elements of the
/// signless `type`.
Scalar createIdentity(ImplicitLocOpBuilder &builder, Combiner combiner,
                      Type type, bool isUnsigned);

/// A signed integer that `min` or `max` treats as it would the float. On a CPU,
/// a float step that minds NaN and -0 takes many instructions in a row. The
/// losing infinity has the integers' own identity as its key.
Scalar toKey(Combiner combiner, Scalar number);
Scalar fromKey(Combiner combiner, Scalar key, FloatType type);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_COMBINE_H
