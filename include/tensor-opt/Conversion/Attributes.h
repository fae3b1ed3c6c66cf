// What the conversion tells the code generator about a kernel.

#ifndef TENSOR_OPT_CONVERSION_ATTRIBUTES_H
#define TENSOR_OPT_CONVERSION_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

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

} // namespace mlir::tx

#endif // TENSOR_OPT_CONVERSION_ATTRIBUTES_H
