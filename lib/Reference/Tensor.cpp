// Element types, and the storage of tensors.

#include "tensor-opt/Reference/Tensor.h"

#include "Elements.h"
#include "Error.h"

#include "Support/Elements.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Alignment.h"

#include <cstdlib>

namespace mlir::tx {

/// Padding would hide an overrun from AddressSanitizer.
static constexpr size_t kAlignment = LLVM_ADDRESS_SANITIZER_BUILD ? 1 : 64;

size_t getByteWidth(ElementType type) {
  return kElementInfos[static_cast<size_t>(type)].bytes;
}

StringRef getName(ElementType type) {
  return kElementInfos[static_cast<size_t>(type)].name;
}

llvm::Expected<Tensor> Tensor::allocate(ElementType type,
                                        ArrayRef<int64_t> shape) {
  llvm::Expected<int64_t> count = ref::countElements(shape);
  if (!count)
    return count.takeError();
  size_t bytes = *count * getByteWidth(type);
  // Unlike an aligned `new`, `calloc` zeroes large blocks without touching
  // them, and fails without calling LLVM's handler, which aborts.
  std::shared_ptr<void> block(std::calloc(bytes + kAlignment, 1), std::free);
  if (!block)
    return ref::makeError("out of memory: cannot allocate {} bytes", bytes);
  std::byte *start =
      static_cast<std::byte *>(block.get()) +
      llvm::offsetToAlignedAddr(block.get(), llvm::Align(kAlignment));
  return Tensor(type, shape, std::shared_ptr<void>(block, start));
}

int64_t Tensor::getNumElements() const {
  // The other sizes of an empty tensor may have a product that overflows.
  return llvm::is_contained(shape, 0) ? 0 : llvm::product_of(shape);
}

std::string Tensor::describeType() const {
  std::string text;
  for (int64_t size : shape)
    text += std::to_string(size) + "x";
  return text + getName(type).str();
}

} // namespace mlir::tx
