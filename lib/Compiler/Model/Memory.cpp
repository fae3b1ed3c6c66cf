// Copies a caller's elements only where generated code could not read them.

#include "tensor-opt/Compiler/Memory.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace mlir::tx {

llvm::Expected<Tensor> copyTensor(const Tensor &tensor) {
  llvm::Expected<Tensor> copy =
      Tensor::allocate(tensor.getElementType(), tensor.getShape());
  if (!copy)
    return copy;
  if (tensor.getElementType() == ElementType::I1)
    llvm::transform(tensor.getElements<uint8_t>(),
                    copy->getElements<uint8_t>().begin(),
                    [](uint8_t byte) { return byte != 0; });
  else
    std::copy_n(tensor.getData(), tensor.getNumBytes(), copy->getData());
  return copy;
}

/// If not, allocating a tensor of `shape` reports its bad sizes, or gives an
/// empty one an address.
static bool hasElements(llvm::ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t size : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return count != 0 && count <= static_cast<uint64_t>(kMaxSize);
}

static bool isAligned(ElementType type, const void *data) {
  return llvm::isAddrAligned(llvm::Align(getByteWidth(type)), data);
}

static bool isUsableInPlace(const Tensor &tensor) {
  if (!hasElements(tensor.getShape()))
    return false;
  if (tensor.getElementType() != ElementType::I1)
    return isAligned(tensor.getElementType(), tensor.getData());
  llvm::ArrayRef<uint8_t> bytes = tensor.getElements<uint8_t>();
  return std::accumulate(bytes.begin(), bytes.end(), 0, std::bit_or<>()) <= 1;
}

llvm::Expected<Tensor> borrowTensor(ElementType type,
                                    llvm::ArrayRef<int64_t> shape, void *data) {
  Tensor tensor(type, shape, {std::shared_ptr<void>(), data});
  if (isUsableInPlace(tensor))
    return tensor;
  return copyTensor(tensor);
}

llvm::Expected<Tensor> borrowOutput(ElementType type,
                                    llvm::ArrayRef<int64_t> shape, void *data) {
  if (!hasElements(shape))
    return Tensor::allocate(type, shape);
  if (!isAligned(type, data))
    return llvm::createStringError("its elements are not aligned to %zu bytes",
                                   getByteWidth(type));
  return Tensor(type, shape, {std::shared_ptr<void>(), data});
}

llvm::Expected<Tensor> borrowDeviceTensor(ElementType type,
                                          llvm::ArrayRef<int64_t> shape,
                                          void *data) {
  if (!hasElements(shape))
    return Tensor::allocate(type, shape);
  return Tensor(type, shape, {std::shared_ptr<void>(), data});
}

} // namespace mlir::tx
