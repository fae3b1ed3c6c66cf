// The attributes and calls by which the conversion instructs code generation.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_ANNOTATIONS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_ANNOTATIONS_H

#include "mlir/IR/Builders.h"
#include "tensor-opt/Reference/Slide.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Marks a kernel that exists to put its result in memory, and so is not fused.
inline constexpr llvm::StringLiteral kStoredAttr = "tx.stored";

/// Marks an `scf.for` in a kernel that merges a few partial totals. It counts
/// from 0 to a power of two, and each iteration is worth a thread of its own.
inline constexpr llvm::StringLiteral kLanesAttr = "tx.lanes";

/// Marks an `scf.for` in a kernel whose iterations each add a product to its
/// one total, in any order. Other iterations of the kernel may share its
/// factors.
inline constexpr llvm::StringLiteral kFactorsAttr = "tx.factors";

/// Marks an `scf.for` that counts from 0, reads nothing that it writes, and
/// stores `i32` values that only ascend. So its iterations can run at once, if
/// each store keeps the greater value.
inline constexpr llvm::StringLiteral kAscendingAttr = "tx.ascending";

//===----------------------------------------------------------------------===//
// Matrix products and convolutions on a CPU
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Threads on a CPU
//===----------------------------------------------------------------------===//

/// Marks an `scf.for` in which no iteration reads or writes an element that
/// another one writes.
inline constexpr llvm::StringLiteral kIndependentAttr = "tx.independent";

/// A declaration that returns `TxContext::workerCount`.
inline constexpr llvm::StringLiteral kWorkerCountFunction = "__tx_worker_count";

/// Calls that function, and declares it if need be.
Value createWorkerCount(ImplicitLocOpBuilder &builder);

//===----------------------------------------------------------------------===//
// Failures, under `checks=status`
//===----------------------------------------------------------------------===//

/// A call of this name, plus the number of its operands, ends the run.
inline constexpr llvm::StringLiteral kFailFunctionPrefix = "__tx_fail_";

/// The call's attributes: the `source` and `message` of `TxContext::fail`.
inline constexpr llvm::StringLiteral kFailSourceAttr = "tx.source";
inline constexpr llvm::StringLiteral kFailMessageAttr = "tx.message";

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_ANNOTATIONS_H
