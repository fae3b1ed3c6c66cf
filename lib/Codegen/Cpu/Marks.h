// What the CPU passes leave for each other, and for whoever compiles and links
// their output.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_MARKS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_MARKS_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace mlir::tx {

/// Marks a call whose range may be split among threads.
inline constexpr llvm::StringLiteral kParallelAttr = "tx.parallel";

/// Marks a call of a loop that was moved out of an entry function.
inline constexpr llvm::StringLiteral kSequentialAttr = "tx.sequential";

/// A task's leading parameters, all of type `index`. What it captures follows.
enum TaskParameter : uint8_t { Begin, End, Worker, Cost, FirstCapture };

/// Marks a loop that does not read what it writes, so that an iteration may
/// run twice.
inline constexpr llvm::StringLiteral kIdempotentAttr = "tx.idempotent";

/// Marks a loop that gathers from computed rows, and does not read what it
/// writes.
inline constexpr llvm::StringLiteral kLookAheadAttr = "tx.look_ahead";

/// A `void(const char *label)` that profiled code calls on the caller's thread:
/// with a label before each kernel, and with null after it.
inline constexpr llvm::StringLiteral kProfileFunction = "__tx_profile";

/// Marks a long function that leaves its work to others, and so is not worth
/// optimizing.
inline constexpr llvm::StringLiteral kGlueAttr = "tx.glue";

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_MARKS_H
