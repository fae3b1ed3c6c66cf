// The layers of networks: convolutions, pools, linear layers and norms. A bias,
// or a norm's scale, may always be null. 16-bit floats are rounded once.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_LAYERS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_LAYERS_H

#include "GraphBuilder.h"

namespace mlir::tx {

/// Requires that `vector`, which errors call `name`, has `size` entries.
void requireVector(GraphBuilder &b, Value vector, Size size, StringRef name);
/// Such a vector, repeated along all axes of `like` but `axis`, and in its
/// type.
Value spreadAlong(GraphBuilder &b, Value vector, Value like, int64_t axis,
                  StringRef name);

/// `Same` pads so that `n` pixels give `ceil(n / stride)`. An odd pixel of
/// padding goes to the upper end, as in TensorFlow and PyTorch, or the lower.
enum class Padding : uint8_t { Explicit, SameUpper, SameLower };

/// How a window slides. A list is empty, for its default, or has an entry for
/// each axis of the window. The builders check that, and the entries' ranges.
struct Sliding {
  SmallVector<int64_t, 3> strides;
  SmallVector<int64_t, 3> dilations;
  Padding padding = Padding::Explicit;
  /// Read under `Padding::Explicit` alone.
  SmallVector<int64_t, 3> low;
  SmallVector<int64_t, 3> high;
  /// An axis that is too short for one window comes out empty, and is no error.
  bool allowsNoWindow = false;
};

struct ConvolutionModes : Sliding {
  int64_t groups = 1;
  /// Images are `batch x pixels.. x channels`, not `batch x channels x ..`.
  bool channelsLast = false;
  /// Weights are `taps.. x channels/groups x outputs`, as in TensorFlow, not
  /// `outputs x channels/groups x taps..`.
  bool tapsFirst = false;
};

/// The result has the layout of `input`. `bias` has an entry for each output.
Value convolve(GraphBuilder &b, Value input, Value weights, Value bias,
               const ConvolutionModes &conv);

/// The transpose of the convolution that `weights` and `conv` describe, so its
/// padding crops the result. `outputPadding`, unless empty, extends each pixel
/// axis at its end. `sizes`, unless empty, are the result's pixel sizes: they
/// decide the crop at the upper end, and under `Same` at both ends.
Value convolveTransposed(GraphBuilder &b, Value input, Value weights,
                         Value bias, const ConvolutionModes &conv,
                         ArrayRef<int64_t> outputPadding = {},
                         ArrayRef<Size> sizes = {});

/// How far each tap of each window moves, for each group of the channels.
struct Deformation {
  /// `batch x groups*taps*axes x windows..`, in pixels.
  Value offsets;
  /// Null, or factors that are `batch x groups*taps x windows..`.
  Value mask;
  Size groups = 1;
};
/// Samples linearly, with zeros outside the image. Channels come first.
Value convolveDeformed(GraphBuilder &b, Value input, Value weights, Value bias,
                       const ConvolutionModes &conv, const Deformation &moves);

struct Pooling : Sliding {
  /// The axes of the input that the window slides along.
  SmallVector<int64_t, 3> axes;
  SmallVector<int64_t, 3> window;
  /// A last window may overhang the padding, unless it would start there.
  bool ceilMode = false;
};

/// Padding is left out of a window.
Value pool(GraphBuilder &b, Combiner combiner, Value input,
           const Pooling &pooling);
/// The overhang of `ceilMode` never counts. The average of nothing is 0.
Value averagePool(GraphBuilder &b, Value input, const Pooling &pooling,
                  bool countsPadding);
/// Where each of `maxima`, the max `pool` of `input`, first appears in its
/// window: an `i64` that counts row-major over `pooling.axes` alone, or -1 in a
/// window that misses the input. The axes must be adjacent. A NaN is greatest.
Value locateMaxima(GraphBuilder &b, Value input, Value maxima,
                   const Pooling &pooling);
/// The least shape that `pooling`, with explicit padding, takes to that of
/// `pooled`. Empty after an error.
Shape getUnpooledShape(GraphBuilder &b, Value pooled, const Pooling &pooling);

/// `input * transpose(weights) + bias`, for weights that are `outputs x inputs`
/// or a vector.
Value linear(GraphBuilder &b, Value input, Value weights, Value bias);

/// Repeats each head of keys or values for the `heads` of queries that share
/// it. Heads are on the third axis from the end.
Value repeatHeads(GraphBuilder &b, Value input, Size heads);

/// A norm's result, and the statistics that it used. Those are at least `f32`.
/// The variance is biased, and is taken around the mean in a second pass.
struct Normalized {
  Value result;
  Value mean;
  Value variance;
  /// `1 / sqrt(variance + epsilon)`.
  Value inverseDeviation;
};

/// The parameters of a norm. They may be of any float types.
struct Norm {
  Value scale;
  Value bias;
  double epsilon = 1e-5;
};

/// All parameters and statistics have an entry for each index of `channelAxis`.
/// Without `mean` and `variance`, those of the batch are used.
Normalized batchNorm(GraphBuilder &b, Value input, int64_t channelAxis,
                     const Norm &norm, Value mean = {}, Value variance = {});
/// Over `firstAxis` and all later axes, which the statistics keep with size 1.
/// The parameters broadcast to the input.
Normalized layerNorm(GraphBuilder &b, Value input, int64_t firstAxis,
                     const Norm &norm);
/// The same without centring: the variance is the mean square, and `mean` null.
Normalized rmsNorm(GraphBuilder &b, Value input, int64_t firstAxis,
                   const Norm &norm);
/// The input is `batch x channels x ..`, the parameters have an entry for each
/// channel, and the statistics are `batch x groups`.
Normalized groupNorm(GraphBuilder &b, Value input, Size groups,
                     const Norm &norm);
/// The same with a group for each channel.
Normalized instanceNorm(GraphBuilder &b, Value input, const Norm &norm);

/// `input / (bias + alpha * sum)^beta`, where `sum` adds the squares from
/// `before` channels below each element to `after` channels above it.
struct LocalResponse {
  int64_t before = 0;
  int64_t after = 0;
  double bias = 1;
  double alpha = 1;
  double beta = 0.5;
};
Value localResponseNorm(GraphBuilder &b, Value input, int64_t channelAxis,
                        const LocalResponse &response);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_LAYERS_H
