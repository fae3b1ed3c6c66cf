// The part of `--tx-bufferize` that concerns `scf` ops.
//
// A loop's body may overwrite its arguments, so each must be a buffer that no
// other value can see. Upstream ensures that by copying whatever an `scf.while`
// does not yield in its old buffer, which makes a growing list quadratic, and
// it lets an `scf.for` yield one buffer twice.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_CARRIED_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_CARRIED_H

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tx {

/// Makes every tensor that crosses a region's border dense, and puts the copies
/// that a loop needs on the paths that need them. Goes before the analysis.
void prepareCarriedTensors(ModuleOp module);

/// Upstream's `insertTensorCopies`, with our rule for what loops yield.
LogicalResult insertCopies(ModuleOp module,
                           const bufferization::OneShotAnalysisState &analysis,
                           const bufferization::BufferizationState &state);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_CARRIED_H
