// Chooses which iterations of a kernel one thread runs.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_THREADSCHEDULE_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_THREADSCHEDULE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// An item is a box of iterations: `width` along the lane loop, `jam` along
/// `jamLoop`, and all of the tiny loops after the lane loop. Neighbouring
/// threads take neighbouring items, in row-major order.
struct ThreadSchedule {
  /// Divides the lane loop's size, if that is static.
  int64_t width = 1;
  /// Much of the work does not depend on this loop, as a sampler's taps do not
  /// on the channel. If it is the lane loop, `jam * width` divides its size.
  size_t jamLoop = 0;
  int64_t jam = 1;
  /// The items of one thread, which are a block apart.
  int64_t repeats = 1;
};

/// `width` is 1 unless `useVectors`.
ThreadSchedule chooseThreadSchedule(linalg::GenericOp kernel, bool useVectors);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_THREADSCHEDULE_H
