// Lets the windows of neighbouring iterations share their loads.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_SHAREDTAPS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_SHAREDTAPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tx {

/// Whether an inner loop of `kernel` loads a row of taps, as whole vectors,
/// that reaches into the row of the next iteration of `loop`.
bool hasOverlappingTaps(linalg::GenericOp kernel, size_t loop);

/// `lanes` holds consecutive iterations from `first` on, which is from 0 to
/// `latest`. Gives equal indices one value, and removes the clamps and tests
/// that those bounds decide.
void shareTaps(scf::ParallelOp lanes, Value first, Value latest);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_SHAREDTAPS_H
