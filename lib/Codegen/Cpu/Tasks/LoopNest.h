// The scheduled loops of one kernel.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_LOOPNEST_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_LOOPNEST_H

#include "RowBuffers.h"
#include "Schedule.h"
#include "StreamPrefetcher.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tx {

/// The outer loops count groups of jammed iterations, and blocks of the lane
/// loop. A *position* holds the counters of the first few.
class LoopNest {
public:
  /// Computes sizes where `b` is now, which must dominate where it emits.
  LoopNest(ImplicitLocOpBuilder &b, linalg::GenericOp kernel, Schedule schedule,
           const RowBuffers &rows);

  ArrayRef<Value> getSizes() const { return sizes; }
  ArrayRef<Value> getTripCounts() const { return tripCounts; }
  const Jam &getJam() const { return schedule.jam; }

  /// The index in the jammed loop of iteration `copy` of `group`, or the last
  /// one if there are fewer.
  Value getJammedIndex(Value group, Value copy);

  /// Emits the loops that `position` leaves open. They use `slot` of the row
  /// buffers; without one, each jammed iteration has its own.
  void emit(SmallVector<Value> position, Value slot);

private:
  Value constant(int64_t value);
  /// Stands in `order` for the rows of one band.
  size_t getBandLoop() const { return lane + 1; }
  Value enterRow(Value band, Value rowInBand);
  std::pair<Value, Value> getLaneRange(Value block);
  void emitConsecutive(SmallVector<Value> indices, Value block, Value slot);
  scf::ParallelOp emitLanes(SmallVector<Value> indices, ValueRange jammed,
                            Value block, Value slot);
  void emitInSlot(ValueRange indices, Value slot);

  ImplicitLocOpBuilder &b;
  linalg::GenericOp kernel;
  Schedule schedule;
  const RowBuffers &rows;
  size_t lane;
  SmallVector<Value> sizes;
  /// The kernel's loop that each outer loop walks; `lane` for the blocks.
  SmallVector<size_t> order;
  SmallVector<Value> tripCounts;
  Value blockCount;
  StreamPrefetcher prefetcher;
};

/// An `scf.for` with step 1.
void emitCountedLoop(ImplicitLocOpBuilder &b, Value begin, Value end,
                     function_ref<void(Value)> body);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_LOOPNEST_H
