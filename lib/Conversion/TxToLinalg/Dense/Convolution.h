// A convolution on its way to one of its forms.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_CONVOLUTION_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_CONVOLUTION_H

#include "Window.h"

namespace mlir::tx {

/// The operands of a `tx.conv`, whose sizes are checked.
struct Convolution {
  Value input;
  Value weights;
  /// For each pixel axis.
  SmallVector<Slide, 3> slides;
  int64_t groups;
  /// Of the result. It may ask for fewer windows than fit.
  Shape shape;
  /// On each pixel axis.
  Shape taps;
  /// The channels that one group reads.
  Size depth;

  /// The outputs of one group.
  Size getWidth() const { return shape.back() / groups; }
  Window getWindow() const;
};

/// Chooses a form, and builds it.
Value convolve(Lowering &l, const Convolution &c);

/// The window of `c`, of which any tap in the padding may be left out. Since 0
/// times an infinite weight is NaN, that can take a padded copy of the input.
Window getSkippableWindow(Lowering &l, const Convolution &c);

/// `total + lhs * rhs` in the type of `total`, rounded once or twice.
Scalar addProduct(Scalar total, Scalar lhs, Scalar rhs);

/// A transposed convolution as ordinary ones.
Value convolveByPhases(Lowering &l, const Convolution &c);

// The forms. They get no tensor that is known to be empty, and no dilated
// input.

/// For a CPU, with vectors that run across the groups.
bool hasNarrowGroups(const Convolution &c);
Value convolveAcrossGroups(Lowering &l, const Convolution &c);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_CONVOLUTION_H
