// The part of `--tx-simplify` that reasons about dynamic sizes.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SIZERULES_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SIZERULES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tx {

/// The part of `populateSizePatterns` that turns ops on small integer tensors
/// into scalar arithmetic.
void populateSizeTensorPatterns(RewritePatternSet &patterns);

/// Makes the ops of each block under `root` use one value for all `index`
/// operands that are known to be equal. Returns whether anything changed.
bool mergeEqualSizes(RewriterBase &rewriter, Operation *root);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_SIZERULES_H
