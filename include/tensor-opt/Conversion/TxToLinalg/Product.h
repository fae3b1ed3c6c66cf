// What the conversion tells the CPU code generator about a matrix product or a
// convolution.

#ifndef TENSOR_OPT_CONVERSION_TXTOLINALG_PRODUCT_H
#define TENSOR_OPT_CONVERSION_TXTOLINALG_PRODUCT_H

#include "mlir/IR/Builders.h"
#include "tensor-opt/Reference/Slide.h"

namespace mlir::tx {

/// Marks a `linalg.generic` without inputs that has two reads, of an input and
/// then of weights, and adds up their products as `tx.conv` does:
///
///     input    sets.. x rows.. x pixels.. x (groups * depth)
///     weights  sets.. x groups x panels x taps.. x depth x panel width
///     result   sets.. x rows.. x pixels.. x (groups * columns)
///
/// A panel has the weights of consecutive columns, and the last one is filled
/// up. The attribute holds `stride, dilation, low, high` for each pixel axis.
inline constexpr llvm::StringLiteral kProductAttr = "tx.product";

/// Also marks it if no weight is infinite or NaN, so that taps in the padding
/// may be left out.
inline constexpr llvm::StringLiteral kFiniteWeightsAttr = "tx.finite_weights";

/// A panel is as wide as a cache line, which vectors of every length divide. If
/// the columns fit in a smaller power of two, it has that width.
inline constexpr int64_t kPanelBits = 512;

inline Attribute encodeSlides(Builder &b, ArrayRef<Slide> slides) {
  SmallVector<int64_t> entries;
  for (const Slide &slide : slides)
    entries.append({slide.stride, slide.dilation, slide.low, slide.high});
  return b.getDenseI64ArrayAttr(entries);
}

inline SmallVector<Slide, 3> decodeSlides(ArrayRef<int64_t> entries) {
  SmallVector<Slide, 3> slides;
  for (; entries.size() >= 4; entries = entries.drop_front(4))
    slides.push_back({entries[0], entries[1], entries[2], entries[3]});
  return slides;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_CONVERSION_TXTOLINALG_PRODUCT_H
