// The copy behind transposes, slices and broadcasts. All of a network's weights
// pass through it, so it minds the cache.

#include "Strided.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

using llvm::ArrayRef;

namespace mlir::tx {
namespace {
/// The steps are in bytes.
struct CopyAxis {
  int64_t size;
  int64_t fromStep;
  int64_t toStep;
};
} // namespace

/// How many lines of the source a transposition reads side by side.
static constexpr int64_t kStripWidth = 32;

template <int64_t Width>
static void copyRows(std::byte *to, const std::byte *from,
                     ArrayRef<CopyAxis> outer, CopyAxis row) {
  if (!outer.empty()) {
    auto [size, fromStep, toStep] = outer.front();
    for (int64_t i = 0; i < size; ++i)
      copyRows<Width>(to + i * toStep, from + i * fromStep, outer.drop_front(),
                      row);
  } else if (row.fromStep == Width) {
    std::memcpy(to, from, row.size * Width);
  } else {
    for (int64_t i = 0; i < row.size; ++i)
      std::memcpy(to + i * Width, from + i * row.fromStep, Width);
  }
}

template <int64_t Width>
static void copyAll(std::byte *to, const std::byte *from,
                    ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  llvm::SmallVector<CopyAxis> axes;
  int64_t toStep = Width;
  for (auto [size, stride] : llvm::reverse(llvm::zip_equal(shape, strides))) {
    if (size == 1)
      continue;
    if (!axes.empty() &&
        stride * Width == axes.back().size * axes.back().fromStep)
      axes.back().size *= size;
    else
      axes.push_back({size, stride * Width, toStep});
    toStep *= size;
  }
  std::ranges::reverse(axes);
  CopyAxis row = axes.empty() ? CopyAxis{1, Width, Width} : axes.pop_back_val();
  if (std::abs(row.fromStep) <= Width)
    return copyRows<Width>(to, from, axes, row);

  // A strip of the result's columns at a time, in the order of the source.
  llvm::sort(axes, [](const CopyAxis &lhs, const CopyAxis &rhs) {
    return std::abs(lhs.fromStep) > std::abs(rhs.fromStep);
  });
  for (int64_t first = 0; first < row.size; first += kStripWidth)
    copyRows<Width>(
        to + first * Width, from + first * row.fromStep, axes,
        {std::min(kStripWidth, row.size - first), row.fromStep, Width});
}

llvm::Expected<Tensor> copyStrided(ElementType type, ArrayRef<int64_t> shape,
                                   const void *origin,
                                   ArrayRef<int64_t> strides) {
  llvm::Expected<Tensor> result = Tensor::allocate(type, shape);
  if (!result || result->getNumElements() == 0)
    return result;
  size_t width = getByteWidth(type);
  auto *copy = width == 1   ? copyAll<1>
               : width == 2 ? copyAll<2>
               : width == 4 ? copyAll<4>
                            : copyAll<8>;
  copy(result->getData(), static_cast<const std::byte *>(origin), shape,
       strides);
  return result;
}

} // namespace mlir::tx
