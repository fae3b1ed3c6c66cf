// Loops and addresses on buffers, written with `Size` arithmetic.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_INDEXEMITTER_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_INDEXEMITTER_H

#include "tensor-opt/Dialect/Tx/IR/Size.h"

namespace mlir::tx {

/// The memory behind a buffer as one axis, and the buffer's place in it.
struct FlatView {
  Value elements;
  Size offset;
  Shape strides;
};

class IndexEmitter {
public:
  explicit IndexEmitter(ImplicitLocOpBuilder &b) : b(b), sizes(b, b.getLoc()) {}

  Value get(Size size) { return sizes.materialize(size); }
  Value get(Condition condition) { return sizes.materialize(condition); }
  Size getSize(Value index) { return sizes.get(index); }
  Shape getShape(Value buffer);
  FlatView flatten(Value buffer);

  void forRange(Size begin, Size end, int64_t step,
                function_ref<void(Size)> body);
  void ifThen(Condition condition, function_ref<void()> body);

  /// A part of a row-major walk in which only one axis moves.
  struct Run {
    /// Where it starts.
    Shape position;
    size_t axis;
    Size length;
    /// How many positions of the walk come before it.
    Size passed;
  };
  /// Walks the positions of `extents` from the `begin`th up to the `end`th, so
  /// that only the start of a run divides.
  void forEachRun(ArrayRef<Size> extents, Size begin, Size end,
                  function_ref<void(const Run &)> body);

  static Size multiply(ArrayRef<Size> factors);
  static Size divideUp(Size n, Size divisor) {
    return (n + (divisor - 1)) / divisor;
  }
  /// The position that is `index`th in row-major order.
  static Shape unflatten(Size index, ArrayRef<Size> extents);

  ImplicitLocOpBuilder &b;

private:
  SizeBuilder sizes;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_INDEXEMITTER_H
