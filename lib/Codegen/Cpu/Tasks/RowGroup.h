// Finds the producers that can run row by row inside their consumer's loops.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWGROUP_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWGROUP_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

struct RowGroup {
  /// Producers first. Each but the last fills one buffer, of which the later
  /// ones read only the row that they are at.
  SmallVector<linalg::GenericOp> kernels;
  /// How many outer loops make a row.
  size_t sharedLoops = 0;
  /// There is one producer. On the last shared loop the consumer reads not its
  /// own row but a few neighbouring ones, as the vertical pass of a resize
  /// does.
  bool slides = false;
};

/// The rows that a group keeps if it slides. Those that the consumer reads at
/// once lie in any two halves that follow each other.
inline constexpr int64_t kRingRows = 8;

/// Whether `producer` would read the same values if it ran later.
bool canSink(linalg::GenericOp producer);

/// `consumer` is a kernel on memrefs with at least one loop.
RowGroup findRowGroup(linalg::GenericOp consumer);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWGROUP_H
