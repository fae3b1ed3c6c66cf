// How the reference walks over tensors and reaches their elements.

#ifndef TENSOR_OPT_LIB_REFERENCE_ELEMENTS_H
#define TENSOR_OPT_LIB_REFERENCE_ELEMENTS_H

#include "mlir/Support/LLVM.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::tx::ref {

/// An index for each axis.
using Position = ArrayRef<int64_t>;

/// The number of elements. Fails on a negative size and past `kMaxSize`.
llvm::Expected<int64_t> countElements(ArrayRef<int64_t> shape);

llvm::Error makeIndexError(int64_t index, size_t axis, int64_t size);

/// Visits each position of a valid `shape` in row-major order.
void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(Position)> visit);

/// The same, but it stops and fails once the thread is interrupted.
llvm::Error forEachPositionInterruptibly(ArrayRef<int64_t> shape,
                                         function_ref<void(Position)> visit);

/// The address of the element at `position`, which must be in bounds.
inline std::byte *locate(const Tensor &tensor, Position position) {
  ArrayRef<int64_t> shape = tensor.getShape();
  assert(position.size() == shape.size());
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    assert(position[axis] >= 0 && position[axis] < shape[axis]);
    offset = offset * shape[axis] + position[axis];
  }
  return tensor.getData() + offset * getByteWidth(tensor.getElementType());
}

template <typename T>
T &elementAt(const Tensor &tensor, Position position) {
  assert(sizeof(T) == getByteWidth(tensor.getElementType()));
  return *reinterpret_cast<T *>(locate(tensor, position));
}

/// A copy that shares no element with `tensor`.
llvm::Expected<Tensor> duplicate(const Tensor &tensor);

/// A new tensor whose element at each position is a copy of
/// `*source(position)`.
llvm::Expected<Tensor>
copyElements(ElementType type, ArrayRef<int64_t> shape,
             function_ref<const std::byte *(Position)> source);

/// A new tensor whose element at each position is `compute(position)`.
template <typename T>
llvm::Expected<Tensor> computeElements(ElementType type,
                                       ArrayRef<int64_t> shape,
                                       function_ref<T(Position)> compute) {
  llvm::Expected<Tensor> result = Tensor::allocate(type, shape);
  if (!result)
    return result;
  T *next = result->getElements<T>().data();
  if (llvm::Error error = forEachPositionInterruptibly(
          shape, [&](Position at) { *next++ = compute(at); }))
    return error;
  return result;
}

/// C++ has no arithmetic on these, so the reference computes in `f32`.
inline bool isHalf(ElementType type) {
  return type == ElementType::F16 || type == ElementType::BF16;
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_ELEMENTS_H
