// How `checks=status` marks a failure for code generation.

#ifndef TENSOR_OPT_CONVERSION_TXTOLINALG_STATUS_H
#define TENSOR_OPT_CONVERSION_TXTOLINALG_STATUS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

/// A call of this name, plus the number of its operands, ends the run.
inline constexpr llvm::StringLiteral kFailFunctionPrefix = "__tx_fail_";

/// The call's attributes: the `source` and `message` of `TxContext::fail`.
inline constexpr llvm::StringLiteral kFailSourceAttr = "tx.source";
inline constexpr llvm::StringLiteral kFailMessageAttr = "tx.message";

} // namespace mlir::tx

#endif // TENSOR_OPT_CONVERSION_TXTOLINALG_STATUS_H
