// Samples an image of many planes through a copy with its channels last, where
// a tap is one vector load.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_REPACK_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_REPACK_H

#include "Conversion/TxToLinalg/Lowering.h"

namespace mlir::tx {

/// Fewer channels than this do not fill a vector.
inline constexpr int64_t kMinPackedChannels = 8;

using ReadFn = function_ref<Scalar(Indices)>;
/// The element at a position of the result, from what it reads of the image.
using SampleFn = function_ref<Value(Indices, ReadFn)>;

/// Keeps the kernel that defines `tensor` from being fused, and returns
/// `tensor`.
Value keepStored(Value tensor);

/// Whether `axes` are all that follow the batch and the channels, in order.
bool samplesPlanes(ArrayRef<int64_t> axes);

/// The result of an op that samples `image` along `axes`. On a CPU, planes are
/// repacked if they have fewer than `breakEven` pixels for each sample.
Value generateSamples(Lowering &l, Value image, ArrayRef<int64_t> axes,
                      int64_t breakEven, SampleFn sample);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_REPACK_H
