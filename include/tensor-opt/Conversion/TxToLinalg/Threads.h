// What the conversion tells the CPU code generator about threads.

#ifndef TENSOR_OPT_CONVERSION_TXTOLINALG_THREADS_H
#define TENSOR_OPT_CONVERSION_TXTOLINALG_THREADS_H

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

/// Marks an `scf.for` in which no iteration reads or writes an element that
/// another one writes.
inline constexpr llvm::StringLiteral kIndependentAttr = "tx.independent";

/// A declaration that returns `TxContext::workerCount`.
inline constexpr llvm::StringLiteral kWorkerCountFunction = "__tx_worker_count";

/// Calls that function, and declares it if need be.
Value createWorkerCount(ImplicitLocOpBuilder &builder);

} // namespace mlir::tx

#endif // TENSOR_OPT_CONVERSION_TXTOLINALG_THREADS_H
