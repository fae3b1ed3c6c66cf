// The copy behind Fortran order and image orientation.

#include "Strided.h"

#include <cstring>

using namespace llvm;

namespace mlir::tx {

/// Copies `run` adjacent bytes at each point of `shape`.
static void copyRuns(std::byte *&to, const std::byte *from,
                     ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                     int64_t width, int64_t run) {
  if (shape.empty()) {
    std::memcpy(to, from, run);
    to += run;
    return;
  }
  for (int64_t i = 0; i < shape.front(); ++i)
    copyRuns(to, from + i * strides.front() * width, shape.drop_front(),
             strides.drop_front(), width, run);
}

Expected<Tensor> copyStrided(ElementType type, ArrayRef<int64_t> shape,
                             const void *origin, ArrayRef<int64_t> strides) {
  Expected<Tensor> result = Tensor::allocate(type, shape);
  if (!result || result->getNumElements() == 0)
    return result;
  int64_t adjacent = 1;
  while (!shape.empty() && strides.back() == adjacent) {
    adjacent *= shape.consume_back();
    strides = strides.drop_back();
  }
  auto width = static_cast<int64_t>(getByteWidth(type));
  std::byte *to = result->getData();
  copyRuns(to, static_cast<const std::byte *>(origin), shape, strides, width,
           adjacent * width);
  return result;
}

} // namespace mlir::tx
