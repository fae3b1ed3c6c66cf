// Joins the inner loops that unrolling leaves side by side.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_MERGELOOPS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_MERGELOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tx {

/// Merges the independent `scf.for` ops with equal bounds in the body of
/// `outer`, so that they share their common work and hide each other's latency.
/// The body must not read what it writes.
void mergeInnerLoops(scf::ParallelOp outer);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_MERGELOOPS_H
