// Passes and patterns that rewrite tx into tx.

#ifndef TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_H
#define TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::tx {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"

/// The patterns that `--tx-simplify` adds to canonicalization.
void populateSimplifyPatterns(RewritePatternSet &patterns);

/// Its part that simplifies arithmetic on sizes, and removes views that keep
/// every size.
void populateSizePatterns(RewritePatternSet &patterns);

/// Its part that rebuilds chains of reshape, transpose, slice, broadcast and
/// tile.
void populateViewChainPatterns(RewritePatternSet &patterns);

/// Its parts that carry views through other ops.
void populateSlicePropagationPatterns(RewritePatternSet &patterns);
void populateLayoutPropagationPatterns(RewritePatternSet &patterns);
void populateConcatPatterns(RewritePatternSet &patterns);
void populateGatherPatterns(RewritePatternSet &patterns);
void populateElementwisePatterns(RewritePatternSet &patterns);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_H
