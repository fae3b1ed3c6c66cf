// How the reference walks over tensors and reaches their elements.

#include "Elements.h"

#include "Error.h"
#include "Support/Interrupt.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cstring>

namespace mlir::tx::ref {

llvm::Expected<int64_t> countElements(ArrayRef<int64_t> shape) {
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (size < 0)
      return makeError("size {} of axis {} is negative", size, axis);
    if (size > kMaxSize)
      return makeError("size {} of axis {} exceeds 2^59", size, axis);
  }
  if (llvm::is_contained(shape, 0))
    return 0;
  int64_t count = 1;
  for (int64_t size : shape) {
    if (size > kMaxSize / count)
      return makeError("the element count of shape {:$[x]} exceeds 2^59",
                       llvm::iterator_range(shape));
    count *= size;
  }
  return count;
}

llvm::Error makeIndexError(int64_t index, size_t axis, int64_t size) {
  return makeError("index {} is out of range for axis {} of size {}", index,
                   axis, size);
}

/// Steps to the next position in row-major order, if there is one.
static bool advance(MutableArrayRef<int64_t> position,
                    ArrayRef<int64_t> shape) {
  for (size_t axis = shape.size(); axis > 0; --axis) {
    if (++position[axis - 1] < shape[axis - 1])
      return true;
    position[axis - 1] = 0;
  }
  return false;
}

void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(Position)> visit) {
  if (llvm::is_contained(shape, 0))
    return;
  SmallVector<int64_t> position(shape.size(), 0);
  do
    visit(position);
  while (advance(position, shape));
}

llvm::Error forEachPositionInterruptibly(ArrayRef<int64_t> shape,
                                         function_ref<void(Position)> visit) {
  constexpr uint64_t kVisitsPerCheck = 1024;
  if (llvm::is_contained(shape, 0))
    return llvm::Error::success();
  SmallVector<int64_t> position(shape.size(), 0);
  uint64_t visits = 0;
  do {
    if (++visits % kVisitsPerCheck == 0)
      if (llvm::Error error = checkInterrupt())
        return error;
    visit(position);
  } while (advance(position, shape));
  return llvm::Error::success();
}

llvm::Expected<Tensor> duplicate(const Tensor &tensor) {
  llvm::Expected<Tensor> copy =
      Tensor::allocate(tensor.getElementType(), tensor.getShape());
  if (copy)
    std::copy_n(tensor.getData(), tensor.getNumBytes(), copy->getData());
  return copy;
}

llvm::Expected<Tensor>
copyElements(ElementType type, ArrayRef<int64_t> shape,
             function_ref<const std::byte *(Position)> source) {
  llvm::Expected<Tensor> result = Tensor::allocate(type, shape);
  if (!result)
    return result;
  size_t width = getByteWidth(type);
  std::byte *next = result->getData();
  if (llvm::Error error = forEachPositionInterruptibly(shape, [&](Position at) {
        std::memcpy(next, source(at), width);
        next += width;
      }))
    return error;
  return result;
}

} // namespace mlir::tx::ref
