// The ops that frameworks share and `tx` spells in several steps. Each leaves
// out a step that is known to change nothing.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_COMPOSITIONS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_COMPOSITIONS_H

#include "GraphBuilder.h"

#include <array>

namespace mlir::tx {

/// Counts a negative axis from the end. Fails and gives 0 if out of range.
int64_t wrapAxis(GraphBuilder &b, int64_t axis, int64_t rank);
/// Also fails if an axis is repeated.
SmallVector<int64_t> wrapAxes(GraphBuilder &b, ArrayRef<int64_t> axes,
                              int64_t rank);

/// These two say whether the import can go on.
bool requireRank(GraphBuilder &b, Value tensor, int64_t rank);
bool requireRankFrom(GraphBuilder &b, Value tensor, int64_t least);

// Here and in the other compositions, a negative axis counts from the end.

Value reshape(GraphBuilder &b, Value input, ArrayRef<Size> shape);
/// One entry of `shape` may be -1, and then takes the remaining elements.
Value reshapeInferring(GraphBuilder &b, Value input, ArrayRef<Size> shape);
Value transpose(GraphBuilder &b, Value input, ArrayRef<int64_t> permutation);
Value sliceAxis(GraphBuilder &b, Value input, int64_t axis, Size start,
                Size size);
/// The slice at `index`, without the axis.
Value takeAt(GraphBuilder &b, Value input, int64_t axis, Size index);
/// Removes axes of size 1, or inserts them at these axes of the result.
Value squeeze(GraphBuilder &b, Value input, ArrayRef<int64_t> axes);
Value unsqueeze(GraphBuilder &b, Value input, ArrayRef<int64_t> axes);
/// Removes every axis of size 1, which demands a static shape.
Value squeezeAll(GraphBuilder &b, Value input);
Value flatten(GraphBuilder &b, Value input);
Value concat(GraphBuilder &b, ArrayRef<Value> inputs, int64_t axis);
Value stack(GraphBuilder &b, ArrayRef<Value> inputs, int64_t axis);
/// `sizes` must add up to the axis. The pieces are null after an error.
SmallVector<Value> split(GraphBuilder &b, Value input, int64_t axis,
                         ArrayRef<Size> sizes);
/// `takeAt` for each index of an axis, which must have size `count`.
SmallVector<Value> unstack(GraphBuilder &b, Value input, int64_t axis,
                           int64_t count);
Value flip(GraphBuilder &b, Value input, ArrayRef<int64_t> axes);
/// `result[(i + shift) mod n] = input[i]`.
Value roll(GraphBuilder &b, Value input, int64_t axis, Size shift);
Value tile(GraphBuilder &b, Value input, ArrayRef<Size> repeats);

/// Where an image keeps its channels, and how they hold a block's pixels. The
/// image's last three axes are `c, h, w` or `h, w, c`, after any others.
struct BlockLayout {
  bool channelsLast = false;
  /// The depth is `(c, y, x)`, as in PyTorch and ONNX's CRD, not `(y, x, c)`.
  bool channelMajor = false;
};
Value depthToSpace(GraphBuilder &b, Value input, Size block,
                   BlockLayout layout);
Value spaceToDepth(GraphBuilder &b, Value input, Size block,
                   BlockLayout layout);

/// A negative amount crops, and does so before the pad.
Value cropAndPad(GraphBuilder &b, Value input, ArrayRef<Size> low,
                 ArrayRef<Size> high, PadMode mode, Value value);

/// The same with a constant `value`, on one axis.
Value padAxis(GraphBuilder &b, Value input, int64_t axis, Size low, Size high,
              Value value);

/// The shape that NumPy broadcasts two shapes to. What is undecided is checked
/// by the broadcasts of the tensors that have those shapes.
Shape broadcastShapes(GraphBuilder &b, ArrayRef<Size> lhs, ArrayRef<Size> rhs);
/// Aligns the last axes.
Value broadcastTo(GraphBuilder &b, Value input, ArrayRef<Size> shape);
void broadcastTogether(GraphBuilder &b, MutableArrayRef<Value> operands);

Value castTo(GraphBuilder &b, Value input, Type elementType);
/// A tensor of rank 0 with the element type of `like`.
Value scalarLike(GraphBuilder &b, Value like, double value);

/// The same in the shape of `like`.
Value fullLike(GraphBuilder &b, Value like, double value);
Value iota(GraphBuilder &b, Type elementType, ArrayRef<Size> shape,
           int64_t axis);

/// These three broadcast as NumPy does.
template <typename OpTy>
Value binary(GraphBuilder &b, Value lhs, Value rhs) {
  std::array operands{lhs, rhs};
  broadcastTogether(b, operands);
  return b.create<OpTy>(operands[0], operands[1]);
}
Value compare(GraphBuilder &b, Predicate predicate, Value lhs, Value rhs);
Value where(GraphBuilder &b, Value condition, Value onTrue, Value onFalse);

/// The same with a number on the right.
template <typename OpTy>
Value binary(GraphBuilder &b, Value lhs, double rhs) {
  return binary<OpTy>(b, lhs, scalarLike(b, lhs, rhs));
}
Value compare(GraphBuilder &b, Predicate predicate, Value lhs, double rhs);

/// `start + i * step` up to `limit`, which is left out. Operands have rank 0.
Value range(GraphBuilder &b, Value start, Value limit, Value step);
/// NumPy's `matmul`: vectors are promoted, and batch axes broadcast.
Value matmul(GraphBuilder &b, Value lhs, Value rhs);

/// Runs `compute` in `f32` if `input` is a 16-bit float, and rounds once.
Value computeWidened(GraphBuilder &b, Value input,
                     function_ref<Value(Value)> compute);

/// Runs `interpolate` on floats: integers are converted, and the result is
/// rounded and saturated.
Value interpolateAsFloat(GraphBuilder &b, Value input,
                         function_ref<Value(Value)> interpolate);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_COMPOSITIONS_H
