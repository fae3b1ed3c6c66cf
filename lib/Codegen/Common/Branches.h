// The `scf.if` ops of kernels and loops. A concat or a pad is a kernel that
// chooses its piece with them, and so they go wherever that kernel is fused.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_BRANCHES_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_BRANCHES_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tx {

/// On a branch: the fraction of its runs that take the first side, if not half.
inline constexpr llvm::StringLiteral kShareAttr = "tx.share";

bool hasBranches(Operation *op);

/// Folds the arithmetic and reads of `op`, or in it, and replaces each branch
/// on a constant by the side that it takes. Returns whether `op` itself is
/// gone.
bool foldBranches(RewriterBase &rewriter, Operation *op);

/// Removes dead ops from the body of `op` and merges equal ones, so that equal
/// reads have equal indices.
void tidyBody(RewriterBase &rewriter, Operation *op);

/// Adds the ops in `scope` that compute `value` to `slice`, operands first.
/// Fails if the value changes in a loop of `scope`, or is safe only in there.
bool collectInvariantSlice(Value value, Operation *scope,
                           SetVector<Operation *> &slice);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_BRANCHES_H
