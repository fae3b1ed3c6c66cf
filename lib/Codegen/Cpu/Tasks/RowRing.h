// Runs a producer's rows on demand, for a consumer whose reads slide over them.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWRING_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWRING_H

#include "LoopNest.h"

namespace mlir::tx {

/// The producer computes a block of jammed rows at a time. Each block has its
/// place in a ring of `kRingRows` rows, and a tag tells which one is there.
class RowRing {
public:
  /// Creates the tags of one task, where `b` is now.
  RowRing(ImplicitLocOpBuilder &b, LoopNest &producer,
          linalg::GenericOp consumer, const RowBuffers &rows);

  /// Computes the rows that the consumer reads at `position` and the ring
  /// lacks.
  void fill(ArrayRef<Value> position);

private:
  Value constant(int64_t value);
  std::pair<Value, Value> findRowsRead(ArrayRef<Value> position);

  ImplicitLocOpBuilder &b;
  LoopNest &producer;
  linalg::GenericOp consumer;
  const RowBuffers &rows;
  Value tags;
};

/// `schedule`, with any jam of the first `sharedLoops` loops moved to the last
/// of them, in blocks that divide the ring.
Schedule fitToRing(Schedule schedule, size_t sharedLoops);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWRING_H
