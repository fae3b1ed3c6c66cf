// Chooses how a kernel's loops are unrolled and blocked.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_SCHEDULE_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_SCHEDULE_H

#include "Codegen/Cpu/Caches.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// `factor` iterations of `loop` run together in the innermost body. The factor
/// need not divide the loop's size: the last group repeats some iterations.
struct Jam {
  size_t loop = 0;
  int64_t factor = 1;
  /// A load is contiguous along the loop, though its lanes are not. Otherwise
  /// much of the lanes' work does not depend on the loop, as a sampler's taps
  /// do not on the channel, and is done once for the group.
  bool transposes = false;
  /// The iterations have windows that overlap, and share the loads of those.
  bool overlaps = false;
};

struct Schedule {
  Jam jam;
  /// The lane loop is cut into blocks of this size, unless it is 0.
  int64_t blockSize = 0;
  /// Unless it is 0, each block is finished for so many rows of windows before
  /// the next one starts. The rows are the loop before the jammed one.
  int64_t bandRows = 0;
};

/// `sharedLoops` is that of the kernel's row group, or 0 if it is alone. Only
/// one kernel of the group may jam one of those loops.
Schedule chooseSchedule(linalg::GenericOp kernel, size_t sharedLoops,
                        bool mayJamShared);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_SCHEDULE_H
