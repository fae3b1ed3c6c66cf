// Clones several iterations of a kernel as one body.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_JAMITERATIONS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_JAMITERATIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tx {

/// One iteration of a kernel, and what stands for its values so far.
struct IterationCopy {
  SmallVector<Value> indices;
  IRMapping mapping;
};

/// Returns what `kernel` yields at each list of indices in `iterations`. They
/// compute equal values once, share a branch if their conditions are equal, and
/// share a loop if their bounds are. `b` inserts into a `gpu.func`.
SmallVector<SmallVector<Value>>
jamIterations(ImplicitLocOpBuilder &b, linalg::GenericOp kernel,
              ArrayRef<SmallVector<Value>> iterations);

/// The same for `ops` alone, which are in a kernel, and in order. Their results
/// are added to each copy's mapping.
void jamOps(ImplicitLocOpBuilder &b, ArrayRef<Operation *> ops,
            MutableArrayRef<IterationCopy> copies);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_JAMITERATIONS_H
