// Where the outputs of `tx.resize` lie on one axis, in the stated order.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_RESIZEAXIS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_RESIZEAXIS_H

#include "Conversion/TxToLinalg/Lowering.h"

namespace mlir::tx {

/// The letters are those of the op's description.
class ResizeAxis {
public:
  /// Entry `k` of the op's axes. Checks its scale.
  ResizeAxis(Lowering &l, ResizeOp op, ResizeOp::Adaptor adaptor, size_t k);

  Scalar scale(Scalar x) const;
  /// `c` of output `i`, both in `f32`.
  Scalar getCoordinate(Scalar i) const;
  /// `u` of output `i`, both in `f32`.
  Scalar getCentre(Scalar i) const;
  /// Whether output `i` escapes extrapolation, given a roi or translations.
  Scalar isOnAxis(Scalar i) const;
  /// Whether the axis is known to grow.
  bool isEnlarged() const;

  ResizeModes modes;
  int64_t number;
  Size inputSize;
  Size outputSize;
  /// How many outputs a table needs.
  Size tableSize;
  /// Whether at most a few channels follow the axis, so that vectors run along
  /// it.
  bool isAlongRows;
  /// The two sizes in `f32`.
  Scalar n;
  Scalar m;

private:
  Scalar alignCorners(Scalar i) const;
  Scalar getScale() const;

  Lowering *l;
  /// `n - 1` and `m - 1`, each rounded once.
  Scalar lastPixel;
  Scalar lastOutput;
  /// In `f64`, if given.
  Scalar givenScale;
  Scalar roiStart;
  Scalar roiEnd;
  Scalar translation;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_RESIZEAXIS_H
