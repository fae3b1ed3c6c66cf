// What `--tx-cpu-form-tasks` leaves for the passes after it.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_H

#include "tensor-opt/Conversion/TxToLinalg/Threads.h"
#include "llvm/ADT/StringRef.h"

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

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_H
