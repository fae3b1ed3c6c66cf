// The loop nest of a reduction.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_REDUCE_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_REDUCE_H

#include "Lowering.h"

namespace mlir::tx {

/// Loops over `inputs`, of which the `reduced` ones are missing in the result.
struct Reduction {
  Shape extents;
  SmallVector<int64_t> reduced;
  SmallVector<Value> inputs;
  /// For each input, the loop that runs along each of its axes.
  SmallVector<AffineMap> maps;

  /// One loop for each axis of `input`.
  static Reduction along(Lowering &l, Value input, ArrayRef<int64_t> axes);

  /// Whether so few elements make up each result that `reduce` unrolls them,
  /// into a kernel that can be fused and vectorized.
  bool isShort() const;
};

using Totals = SmallVector<Scalar, 2>;

/// Adds an element of each input to the totals. `getIndex` gives the index of a
/// reduced loop. The order of the steps must not matter.
using StepFn = function_ref<void(Totals &totals, ArrayRef<Scalar> elements,
                                 function_ref<Size(int64_t)> getIndex)>;

/// A tensor of the last of the totals, as `type`, which start as `initial`.
Value reduce(Lowering &l, const Reduction &loops, const Totals &initial,
             Type type, StepFn step);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_REDUCE_H
