// What the sampling ops share: how pixels are weighed, and in which type.

#ifndef TENSOR_OPT_LIB_REFERENCE_BLEND_H
#define TENSOR_OPT_LIB_REFERENCE_BLEND_H

#include "Elements.h"
#include "Error.h"
#include "Math.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mlir::tx::ref {

/// Fails unless `size`, which `what` names, is in `[least, kMaxSampledSize]`.
inline llvm::Error checkSampledSize(StringRef what, int64_t size, int64_t axis,
                                    int64_t least) {
  if (size < least || size > kMaxSampledSize)
    return makeError("{} size {} of axis {} is not in [{}, 2^30]", what, size,
                     axis, least);
  return llvm::Error::success();
}

/// Clamps exactly, with NaN as minus infinity.
inline double clampCoordinate(double c, int64_t low, int64_t high) {
  return std::isnan(c) ? static_cast<double>(low)
                       : std::clamp(c, static_cast<double>(low),
                                    static_cast<double>(high));
}

/// Whether `c` is in `[0, n-1]`.
inline bool isInside(double c, int64_t n) {
  return c >= 0 && c <= static_cast<double>(n - 1);
}

/// TensorFlow's form of a linear blend.
template <typename T>
T lerp(T lo, T hi, T t) {
  return lo + (hi - lo) * t;
}

/// Keys' weights of the four pixels around a point `t` past the second.
template <typename T>
std::array<T, 4> getCubicWeights(T t, T a) {
  auto near = [&](T x) { return ((a + 2) * x - (a + 3)) * x * x + 1; };
  auto far = [&](T x) { return ((a * x - 5 * a) * x + 8 * a) * x - 4 * a; };
  return {far(1 + t), near(t), near(1 - t), far(2 - t)};
}

/// Calls `body(pixels, T())` with `input` in the type `T` that it is blended
/// in, and rounds the tensor that comes back to the input's type.
template <typename Body>
llvm::Expected<Tensor> withBlendType(const Tensor &input, Body body) {
  if (input.getElementType() == ElementType::F64)
    return body(input, double());
  llvm::Expected<Tensor> pixels = cast(input, ElementType::F32);
  if (!pixels)
    return pixels;
  llvm::Expected<Tensor> result = body(*pixels, float());
  return result ? cast(*result, input.getElementType()) : result.takeError();
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_BLEND_H
