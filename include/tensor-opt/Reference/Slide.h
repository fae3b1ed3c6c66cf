// How the window of a convolution or a pool moves along one axis.

#ifndef TENSOR_OPT_REFERENCE_SLIDE_H
#define TENSOR_OPT_REFERENCE_SLIDE_H

#include <cstdint>

namespace mlir::tx {

/// No stride, dilation, padding or window exceeds this, so that sums of their
/// products with sizes stay within 64 bits.
inline constexpr int64_t kMaxWindowEntry = int64_t(1) << 30;

struct Slide {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t low = 0;
  int64_t high = 0;
  /// Always 1 in a pool.
  int64_t inputDilation = 1;

  bool operator==(const Slide &) const = default;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_REFERENCE_SLIDE_H
