// How the reference's reductions and sorts see a tensor: as lines along one
// axis, of elements that C++ can compute on.

#ifndef TENSOR_OPT_LIB_REFERENCE_LINES_H
#define TENSOR_OPT_LIB_REFERENCE_LINES_H

#include "Elements.h"
#include "Math.h"
#include "NativeType.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::tx::ref {

/// Floats as `f64`, and anything else as it is.
inline llvm::Expected<Tensor> widenFloats(const Tensor &input) {
  ElementType type = input.getElementType();
  return isHalf(type) || type == ElementType::F32
             ? cast(input, ElementType::F64)
             : input;
}

/// Calls `body` with `widenFloats(input)` and a value of its C++ type.
template <typename Body>
llvm::Expected<Tensor> withWideElements(const Tensor &input, Body body) {
  llvm::Expected<Tensor> wide = widenFloats(input);
  if (!wide)
    return wide;
  return withNativeType(wide->getElementType(),
                        [&](auto zero) { return body(*wide, zero); });
}

/// The elements of a tensor that share their position on all axes but one.
template <typename T>
class Line {
public:
  /// `first` has 0 on `axis`.
  Line(const Tensor &tensor, Position first, int64_t axis)
      : start(&elementAt<T>(tensor, first)),
        stride(llvm::product_of(tensor.getShape().drop_front(axis + 1))) {}

  T &operator[](int64_t index) const { return start[index * stride]; }

private:
  T *start;
  int64_t stride;
};

/// Visits the first position of each line along `axis` that is not empty.
inline void forEachLine(ArrayRef<int64_t> shape, int64_t axis,
                        function_ref<void(Position)> visit) {
  SmallVector<int64_t> firsts(shape);
  firsts[axis] = std::min<int64_t>(shape[axis], 1);
  forEachPosition(firsts, visit);
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_LINES_H
