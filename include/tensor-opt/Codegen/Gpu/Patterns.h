// The patterns of the code generator's passes, for use in other passes.

#ifndef TENSOR_OPT_CODEGEN_GPU_PATTERNS_H
#define TENSOR_OPT_CODEGEN_GPU_PATTERNS_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::tx {

/// Those of `--tx-gpu-round-to-nearest`. The arith and math dialects must be
/// loaded.
void populateRoundToNearestPatterns(RewritePatternSet &patterns);

} // namespace mlir::tx

#endif // TENSOR_OPT_CODEGEN_GPU_PATTERNS_H
