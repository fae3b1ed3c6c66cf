// The loop nest of a reduction.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_REDUCTION_REDUCE_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_REDUCTION_REDUCE_H

#include "Conversion/TxToLinalg/Lowering.h"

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

  Shape getResultShape() const;
};

using Totals = SmallVector<Scalar, 2>;

/// What a reduction computes. Neither the order nor the grouping of the merges
/// may matter.
struct Reducer {
  /// The totals of no element.
  Totals identity;
  /// The totals of one element of each input. The function gives the index of a
  /// reduced loop.
  std::function<Totals(ArrayRef<Scalar>, function_ref<Size(int64_t)>)> getTerm;
  std::function<Totals(ArrayRef<Scalar>, ArrayRef<Scalar>)> merge;
};

/// The totals of the elements at `point` of the reduced loops, for `position`
/// in the result.
Totals readTerm(Lowering &l, const Reduction &loops, const Reducer &reducer,
                Indices position, Indices point);

/// A long run of roundings needs `f64`: in `f32`, ones stop adding up at 2^24.
Type getTotalType(Lowering &l, Combiner combiner, bool isShort);

/// Half floats go through `f32`, to which CPUs can convert them.
Scalar widenTerm(Scalar element, Type type);

/// Combines what `getTerm` makes of each step's elements, in `type`.
Reducer getCombinerReducer(Lowering &l, Combiner combiner, Type type,
                           bool unsignedType,
                           std::function<Scalar(ArrayRef<Scalar>)> getTerm);

/// Keeps the least of the signed integers that `getTerm` gives.
Reducer getLeastReducer(Scalar greatest, decltype(Reducer::getTerm) getTerm);

/// A tensor of the last of the totals, as `type`.
Value reduce(Lowering &l, const Reduction &loops, const Reducer &reducer,
             Type type);

/// The same as one `linalg.generic`, or as kernels with loops in their bodies,
/// for a CPU's threads and vectors or for a GPU's lanes. `loops` must not be
/// known to be empty.
Value reduceInGeneric(Lowering &l, const Reduction &loops,
                      const Reducer &reducer, Type type);
Value reduceInKernels(Lowering &l, const Reduction &loops,
                      const Reducer &reducer, Type type);
Value reduceInLanes(Lowering &l, const Reduction &loops, const Reducer &reducer,
                    Type type);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_REDUCTION_REDUCE_H
