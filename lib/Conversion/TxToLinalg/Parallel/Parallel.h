// Scans, searches, sorts and scatters in which each element of a result is
// found on its own. They suit a GPU, and other compilers too: IREE runs a loop
// of `tensor.insert` in its interpreter, and miscompiles one of rank 2 or more.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_PARALLEL_PARALLEL_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_PARALLEL_PARALLEL_H

#include "Conversion/TxToLinalg/Loops.h"

namespace mlir::tx {

struct Scan {
  Shape extents;
  int64_t axis;
  /// It has the type of the terms and totals.
  Scalar identity;
  std::function<Scalar(Indices)> getTerm;
  std::function<Scalar(Scalar, Scalar)> merge;
  bool isExclusive = false;
  bool isReversed = false;
};

/// A tensor of the running totals, as `type`.
Value scanInLevels(Lowering &l, const Scan &scan, Type type);

/// The first position in `[0, n)` that fails `test`, or `n`. All later ones
/// must fail too. `n` has at most `bits` bits; if it is 0 and they are not,
/// `test` still gets position 0.
Size findPartition(Lowering &l, Size n, Size bits,
                   function_ref<Scalar(Size)> test);
/// How many bits `n` has, without leading zeros.
Size countBits(Lowering &l, Size n);

/// The narrower of `i32` and `i64` that is known to hold `n`.
Type getCountType(Lowering &l, Size n);

struct SortedLines {
  Value keys;
  /// Where each key was in its line.
  Value positions;
};

/// Stably sorts the signed integers `keys` along the last of their `extents`.
/// Only the first `k` entries of a line are sure to be there.
SortedLines sortByMerging(Lowering &l, Value keys, ArrayRef<Size> extents,
                          Size k);

/// For each of `targets` places, the last of `count` updates that goes there,
/// or -1.
Value findLastUpdates(Lowering &l, Size targets, Size count,
                      function_ref<Size(Size update)> getTarget);

/// Updates of slices. A position in `input` is a target and then a position in
/// the slice; one in `updates` is a source and then the same.
struct Scatter {
  Value input;
  Value updates;
  Shape targets;
  Shape sources;
  std::function<Shape(Indices source)> getTarget;
  /// Null if an update replaces the old element.
  std::function<Scalar(Scalar old, Scalar update)> merge;
};

/// The input after all updates, in the row-major order of their sources.
Value scatterByGathering(Lowering &l, const Scatter &scatter);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_PARALLEL_PARALLEL_H
