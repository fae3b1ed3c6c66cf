// Finds the outer loop that is worth unrolling into the inner one.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_JAM_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_JAM_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// `factor` iterations of `loop` run together in the innermost body.
struct Jam {
  size_t loop = 0;
  int64_t factor = 1;
  /// The loop runs along rows that the lanes cross. Its size may be any, so the
  /// last group overlaps the one before.
  bool transposes = false;
};

/// Picks a loop along which a load is contiguous though its lanes are not. Or
/// else one on which much of the inner loop's work does not depend, as a
/// sampler's taps do not on the channel. That work is then done once for
/// several iterations. `factor` then divides the loop's size.
Jam chooseJam(linalg::GenericOp kernel);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_JAM_H
