// The loops over the taps of a window, inside a kernel.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_WINDOW_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_WINDOW_H

#include "Conversion/TxToLinalg/Lowering.h"

namespace mlir::tx {

/// How a window lies on one axis of its input.
struct WindowAxis {
  int64_t axis;
  Size taps;
  Slide slide;

  bool isPadded() const { return slide.low > 0 || slide.high > 0; }
};

struct Tap {
  /// In the window, with an entry for each of its axes.
  Shape position;
  /// In the input, and always inside it.
  Shape source;
  /// If not, the tap is in the padding, and `source` is the nearest element.
  Condition isInside = true;
};

struct Window {
  Value input;
  /// In ascending order.
  SmallVector<WindowAxis, 3> axes;

  /// Copies the input with `element` around it, on the axes from the `first`th
  /// on. Those are then no longer padded.
  void storePadding(Lowering &l, Value element, size_t first = 0);

  /// Whether a CPU's vectors would run along the last of the axes, and cross a
  /// padding that is cheap to store. Clamped taps would be gathers there.
  bool hasPaddedLanes(Lowering &l) const;

  /// Visits the taps of the window at `position` in row-major order, in loops
  /// that leave out the padding. `visit` assigns `total`.
  void forEachTap(Lowering &l, Indices position, Scalar &total,
                  function_ref<void(const Tap &)> visit) const;

  /// The same with the last axis unrolled, if it is short. All windows of a row
  /// then have the same loops, so that neighbours can share their loads, and
  /// `visit` also gets the taps in that axis's padding.
  void forEachTapInRows(Lowering &l, Indices position, Scalar &total,
                        function_ref<void(const Tap &)> visit) const;

  /// The indices of the input in a `linalg.generic` whose first loops follow
  /// its axes, and whose loops from `firstTap` on follow the taps. No axis may
  /// be padded.
  SmallVector<AffineExpr> getIndexing(size_t firstTap) const;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_WINDOW_H
