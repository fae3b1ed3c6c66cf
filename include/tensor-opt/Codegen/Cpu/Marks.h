// What the CPU passes leave for whoever compiles and links their output.

#ifndef TENSOR_OPT_CODEGEN_CPU_MARKS_H
#define TENSOR_OPT_CODEGEN_CPU_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

/// A `void(const char *label)` that profiled code calls on the caller's thread:
/// with a label before each kernel, and with null after it.
inline constexpr llvm::StringLiteral kProfileFunction = "__tx_profile";

/// Marks a long function that leaves its work to others, and so is not worth
/// optimizing.
inline constexpr llvm::StringLiteral kGlueAttr = "tx.glue";

} // namespace mlir::tx

#endif // TENSOR_OPT_CODEGEN_CPU_MARKS_H
