// The parts of `--tx-fuse`.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_FUSION_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_FUSION_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::tx {

/// The kernel whose body holds `op`, directly or in a loop; or null.
linalg::GenericOp getKernelOf(Operation *op);

/// The reads of `op`'s results by kernels in its own block. In a loop, those
/// after an update of what `op` reads are left out: were they to read that
/// tensor themselves, each iteration would have to copy it.
SmallVector<tensor::ExtractOp> getKernelReads(Operation *op);

/// If `op` is a reshape, slice, cast or insertion, points the kernels that read
/// it at its source wherever that keeps divisions out of their inner loops.
void readThroughView(RewriterBase &rewriter, Operation *op);

/// Reads of a producer's results at the same indices, which one copy of its
/// body serves. They are in one kernel, and in order.
using Evaluation = SmallVector<tensor::ExtractOp, 2>;

/// Whether fusing repeats no work and keeps every access as regular as it was.
bool isFreeToFuse(linalg::GenericOp producer, ArrayRef<Evaluation> evaluations);

/// Estimated times, in a unit that only serves to compare them.
struct FusionCost {
  double fused = 0;
  double stored = 0;
};

/// `staysAnyway` says that some other use needs the producer's result.
FusionCost estimateFusionCost(linalg::GenericOp producer,
                              ArrayRef<Evaluation> evaluations,
                              bool staysAnyway);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_FUSION_H
