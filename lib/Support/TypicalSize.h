// The size at which all cost models price a dynamic axis.

#ifndef TENSOR_OPT_LIB_SUPPORT_TYPICALSIZE_H
#define TENSOR_OPT_LIB_SUPPORT_TYPICALSIZE_H

#include <cstdint>

namespace mlir::tx {

/// The side of an image.
inline constexpr int64_t kTypicalSize = 512;

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_TYPICALSIZE_H
