// The ways to give an op's iterations to threads. Each inserts a launch before
// its op, which is on memrefs and stays.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_SCHEDULES_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_SCHEDULES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tx {

inline constexpr int64_t kBlockThreads = 256;

/// Suits every kernel. Its threads work on their own.
void formPlainKernel(linalg::GenericOp kernel);

/// Gives each iteration of the loops with `kLanesAttr` a thread. Fails if the
/// kernel has none.
LogicalResult formBlockReduction(linalg::GenericOp kernel);

/// Shares the factors of a loop with `kFactorsAttr` within a tile of results.
/// Fails unless each factor serves several of the kernel's iterations.
LogicalResult formTiledProduct(linalg::GenericOp kernel);

/// Reads in one order and writes in another, a tile at a time. Fails unless the
/// kernel's rows cross those of an input.
LogicalResult formTiledTranspose(linalg::GenericOp kernel);

/// Gives each iteration a thread. Fails unless `op` is a loop with
/// `kAscendingAttr`.
LogicalResult formAtomicScatter(Operation *op);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_SCHEDULES_H
