// Vectors and threads for sequential loops. They run on a CPU, also beside a
// GPU.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LANES_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LANES_H

#include "Loops.h"

namespace mlir::tx {

/// The lanes of a loop that computes more than it moves.
constexpr int64_t kLoopLanes = 16;

/// `lanes` elements along the last axis, of a type other than `i1`. A single
/// one is a scalar.
Scalar readLanes(Lowering &l, Value tensor, Indices first, int64_t lanes);
void writeLanes(Lowering &l, Value &tensor, Indices first, Scalar elements);
Scalar splat(Scalar element, int64_t lanes);

/// The lanes of `flags` as the low bits of an `i64`.
Scalar toBits(Scalar flags);

/// Covers `range` with wide vectors, then narrow ones, then single elements.
void forEachChunk(Lowering &l, const Steps &range, ArrayRef<Variable> variables,
                  function_ref<void(Size first, int64_t lanes)> body);

/// Covers `range` with a few positions at a time, so that `body` can read all
/// their indices before it stores through any. Where speculative store bypass
/// is off, as in many virtual machines, a load waits for the addresses of all
/// stores before it.
void forEachBatch(Lowering &l, const Steps &range, ArrayRef<Variable> variables,
                  function_ref<void(Indices batch)> body);

/// Gives a flag for each of `lanes` positions.
using LaneTest = function_ref<Scalar(Size first, int64_t lanes)>;

/// Visits the positions in `range` that pass `test`, in order.
void forEachWhere(Lowering &l, const Steps &range, ArrayRef<Variable> variables,
                  LaneTest test, function_ref<void(Size)> body);
Size countWhere(Lowering &l, const Steps &range, LaneTest test);

/// Into how many parts to divide work on so many `elements`, if each part adds
/// to the total: one for each thread, or 1.
Size countParts(Lowering &l, Size elements);
/// One of `parts` ranges that cover `[0, n)`.
Steps getPart(Size part, Size parts, Size n);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LANES_H
