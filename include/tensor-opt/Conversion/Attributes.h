// What the conversion tells the code generator about a kernel.

#ifndef TENSOR_OPT_CONVERSION_ATTRIBUTES_H
#define TENSOR_OPT_CONVERSION_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

/// Marks a kernel that exists to put its result in memory, and so is not fused.
inline constexpr llvm::StringLiteral kStoredAttr = "tx.stored";

} // namespace mlir::tx

#endif // TENSOR_OPT_CONVERSION_ATTRIBUTES_H
