// What the conversion and the code generator must agree on about images.

#ifndef TENSOR_OPT_LIB_CONVERSION_PIXELS_H
#define TENSOR_OPT_LIB_CONVERSION_PIXELS_H

#include <cstdint>

namespace mlir::tx {

/// Trailing axes with up to this many elements are the channels of a pixel: the
/// lanes run along the axis before them, and each lane loads and stores them
/// together. With more, the lanes run along the channels.
inline constexpr int64_t kMaxPixelChannels = 4;

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_PIXELS_H
