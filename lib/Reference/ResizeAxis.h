// One axis of `tx.resize`: where its outputs lie, and how a filter weighs it.

#ifndef TENSOR_OPT_LIB_REFERENCE_RESIZEAXIS_H
#define TENSOR_OPT_LIB_REFERENCE_RESIZEAXIS_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

#include <optional>

namespace mlir::tx::ref {

/// The names are those of the op's description.
struct ResizeAxis {
  float scaled(float x) const;
  /// `c` of an output.
  float getCoordinate(int64_t index) const;
  /// `u` of an output.
  float getCentre(int64_t index) const;
  bool isExtrapolated(int64_t index) const;

  ResizeModes modes;
  int64_t number;
  int64_t n;
  int64_t m;
  std::optional<double> scale = std::nullopt;
  float p = 0;
  float q = 0;
  float t = 0;
};

/// Resamples `axis` of an `f32` or `f64` tensor with a filter.
llvm::Expected<Tensor> filterAxis(const Tensor &input, const ResizeAxis &axis);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_RESIZEAXIS_H
