// Finds the producers that can run row by row inside their consumer's loops.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_ROWGROUP_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_ROWGROUP_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

struct RowGroup {
  /// Producers first. Each but the last fills one buffer, of which the later
  /// ones read only the row that they are at.
  SmallVector<linalg::GenericOp> kernels;
  /// How many outer loops make a row.
  size_t sharedLoops = 0;
};

/// `consumer` is a kernel on memrefs with at least one loop.
RowGroup findRowGroup(linalg::GenericOp consumer);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_ROWGROUP_H
