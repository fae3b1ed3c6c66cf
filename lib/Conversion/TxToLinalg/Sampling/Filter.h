// The filters of `tx.resize`, whose number of taps depends on the sizes.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_FILTER_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_FILTER_H

#include "ResizeAxis.h"

namespace mlir::tx {

/// Resamples `axis` of `input`. The result has the sizes `extents`, and the
/// type in which the op's elements are computed.
Value filterAxis(Lowering &l, Value input, const ResizeAxis &axis,
                 ArrayRef<Size> extents);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_FILTER_H
