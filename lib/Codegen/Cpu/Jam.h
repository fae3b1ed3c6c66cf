// Finds the outer loop that is worth unrolling into the inner one.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_JAM_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_JAM_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// `factor` iterations of `loop` run together in the innermost body.
struct Jam {
  size_t loop = 0;
  int64_t factor = 1;
};

/// Picks a loop on which much of the inner loop's work does not depend, as a
/// sampler's taps do not on the channel. That work is then done once for
/// several iterations. `factor` divides the loop's size.
Jam chooseJam(linalg::GenericOp kernel);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_JAM_H
