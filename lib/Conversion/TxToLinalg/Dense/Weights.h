// Weights, which are read at compile time if they are constant.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_WEIGHTS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_WEIGHTS_H

#include "Conversion/TxToLinalg/Lowering.h"

namespace mlir::tx {

/// Whether `tensor` is a constant of floats, none of them infinite or NaN.
bool isFiniteConstant(Value tensor);

/// A walk over the elements of a tensor, which are numbered in row-major order.
struct Walk {
  void addLoop(Size extent, Size stride) {
    extents.push_back(extent);
    strides.push_back(stride);
  }

  Size first = 0;
  /// Outermost first. No stride is negative.
  Shape extents;
  Shape strides;
};

/// The elements that `walk` meets in `tensor`, in a tensor of `shape`. If the
/// sizes of `tensor` are dynamic, the walk may pass its end, and stays there.
Value rearrange(Lowering &l, Value tensor, const Walk &walk,
                ArrayRef<Size> shape);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_WEIGHTS_H
