// What convolutions and pools share: checked slides, and their padding.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_WINDOWS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_WINDOWS_H

#include "Layers.h"

namespace mlir::tx {

/// One axis of a window. Unlike a `Slide`, it may be padded by run-time sizes.
struct PaddedAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  /// From the first tap to the last, both included.
  Size span;
  Size low;
  Size high;

  Size getPadding() const { return low + high; }
  /// Shares `total` between the two ends, as a `Same` mode does.
  void splitPadding(Size total, Padding mode);
};
using PaddedAxes = SmallVector<PaddedAxis, 3>;

/// `entries`, or `least` for each of `count` axes if there are none. Fails if
/// an entry is below `least` or huge. The result always has `count` entries.
SmallVector<int64_t, 3> readWindowList(GraphBuilder &b, StringRef name,
                                       ArrayRef<int64_t> entries, size_t count,
                                       int64_t least);

/// An axis for each of `taps`, with only explicit padding so far.
PaddedAxes readWindow(GraphBuilder &b, const Sliding &sliding,
                      ArrayRef<Size> taps);

/// Adds the padding of a `Same` mode, for an input of these `sizes`.
void padToSame(MutableArrayRef<PaddedAxis> window, Padding mode,
               ArrayRef<Size> sizes);

/// Requires one window on each axis, unless `sliding` allows none.
void requireFit(GraphBuilder &b, const Sliding &sliding,
                ArrayRef<PaddedAxis> window, ArrayRef<Size> sizes);
/// Records that `axes` of `result` are therefore not empty, which spares later
/// layers their checks. Returns `result`.
Value assumeFit(GraphBuilder &b, const Sliding &sliding, Value result,
                ArrayRef<int64_t> axes);

/// The slides, which hold the constant padding. The rest is added to `input`,
/// along `axes`, with elements `fill`.
SmallVector<Slide, 3> applyWindow(GraphBuilder &b, Value &input,
                                  ArrayRef<int64_t> axes,
                                  ArrayRef<PaddedAxis> window, double fill);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_WINDOWS_H
