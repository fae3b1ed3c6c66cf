// What the sampling ops' rules, reference and lowering agree on.

#ifndef TENSOR_OPT_LIB_REFERENCE_SAMPLINGMODES_H
#define TENSOR_OPT_LIB_REFERENCE_SAMPLINGMODES_H

#include "tensor-opt/Reference/Modes.h"

namespace mlir::tx {

/// The widest filter whose taps may lie outside the axis.
inline constexpr double kMaxFilterWidth = 1 << 26;

/// These bound the samples of a box of `tx.roi_align`, and so its time.
inline constexpr int64_t kMaxSamplingRatio = 1 << 14;
inline constexpr double kMaxAdaptiveArea = 1 << 28;

/// Whether `kernel` has a form with 1, 2 or 4 taps, which every sampler takes.
inline bool isNarrow(Kernel kernel) {
  return kernel == Kernel::Nearest || kernel == Kernel::Linear ||
         kernel == Kernel::Cubic;
}

/// Whether `tx.resize` is a filter in the words of its description.
inline bool isFilter(const ResizeModes &modes) {
  return !isNarrow(modes.kernel) || modes.antialias ||
         modes.coord == CoordMode::TfScaleAndTranslate ||
         (modes.kernel == Kernel::Linear && modes.excludeOutside);
}

/// `R` of the description of `tx.resize`.
inline float getRadius(Kernel kernel) {
  switch (kernel) {
  case Kernel::Gaussian:
    return 1.5F;
  case Kernel::Cubic:
  case Kernel::Mitchell:
    return 2;
  case Kernel::Lanczos3:
    return 3;
  case Kernel::Lanczos5:
    return 5;
  default:
    return 1;
  }
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_REFERENCE_SAMPLINGMODES_H
