// Element types, and the storage of tensors.

#include "tensor-opt/Reference/Tensor.h"

#include "Elements.h"
#include "Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Alignment.h"

#include <array>
#include <cstdlib>

namespace mlir::tx {
namespace {

struct ElementInfo {
  llvm::StringLiteral name;
  size_t byteWidth;
};

} // namespace

/// In the order of `ElementType`.
static constexpr std::array<ElementInfo, 13> kElements = {{{"i1", 1},
                                                           {"i8", 1},
                                                           {"i16", 2},
                                                           {"i32", 4},
                                                           {"i64", 8},
                                                           {"ui8", 1},
                                                           {"ui16", 2},
                                                           {"ui32", 4},
                                                           {"ui64", 8},
                                                           {"f16", 2},
                                                           {"bf16", 2},
                                                           {"f32", 4},
                                                           {"f64", 8}}};

static constexpr size_t kAlignment = 64;

size_t getByteWidth(ElementType type) {
  return kElements[static_cast<size_t>(type)].byteWidth;
}

StringRef getName(ElementType type) {
  return kElements[static_cast<size_t>(type)].name;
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
