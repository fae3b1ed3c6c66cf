// Weights in the order in which a CPU's register tiles read them.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_PANELS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_PANELS_H

#include "Conversion/TxToLinalg/Lowering.h"

namespace mlir::tx {

/// The sizes of weights, which are `sets.. x terms.. x (groups * columns)`.
struct WeightSizes {
  Shape sets;
  /// The taps, and then the depth.
  Shape terms;
  int64_t groups;
  Size columns;
};

/// How many elements of the compute type a panel is wide.
int64_t getPanelWidth(Lowering &l, Size columns);

/// `weights` as `kProductAttr` describes them, in the compute type. They may
/// have more axes of size 1 than `sizes` has. A constant stays one.
Value packPanels(Lowering &l, Value weights, const WeightSizes &sizes);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_PANELS_H
