// The enums of Modes.td, and the groups in which they travel.

#ifndef TENSOR_OPT_REFERENCE_MODES_H
#define TENSOR_OPT_REFERENCE_MODES_H

#include "mlir/IR/OpImplementation.h"

#include "tensor-opt/Reference/Modes.h.inc"

namespace mlir::tx {

/// The masks of `tx.strided_slice`.
struct SliceMasks {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t ellipsis = 0;
  int64_t newAxis = 0;
  int64_t shrinkAxis = 0;
};

/// The attributes of `tx.resize` that apply to all its axes.
struct ResizeModes {
  Kernel kernel = Kernel::Nearest;
  CoordMode coord = CoordMode::Asymmetric;
  CoordArith arith = CoordArith::Mul;
  Rounding rounding = Rounding::Floor;
  UpperTap upperTap = UpperTap::Next;
  float cubicA = -0.75F;
  int64_t phaseSteps = 0;
  bool excludeOutside = false;
  bool antialias = false;
  float extrapolation = 0;
};

/// The attributes of `tx.roi_align` that say where and how it samples.
struct RoiModes {
  double spatialScale = 1;
  int64_t samplingRatio = 0;
  bool aligned = false;
  bool maxWeightedTap = false;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_REFERENCE_MODES_H
