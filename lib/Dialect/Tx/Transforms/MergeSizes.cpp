// Merges the sizes that are known to be equal.

#include "Dialect/Tx/Analysis/SizeNumbering.h"
#include "SizeRules.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/RegionKindInterface.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace mlir;
using namespace mlir::tx;

/// How well a value can stand for another. Computed ones cannot: patterns would
/// expand them into the values that they replaced.
static int getSimplicity(Value size) {
  if (getConstantIntValue(size))
    return 2;
  return isa<BlockArgument>(size) || size.getDefiningOp<tensor::DimOp>() ? 1
                                                                         : 0;
}

// op(b) -> op(a) (a comes earlier and has the same polynomial as b, or an
// earlier `tx.assert` says a == b)
bool tx::mergeEqualSizes(RewriterBase &rewriter, Operation *root) {
  bool changed = false;
  root->walk([&](Block *block) {
    if (!mayHaveSSADominance(*block->getParent()))
      return;
    SizeNumbering numbering(getSimplicity);
    for (Operation &op : *block) {
      changed |= numbering.useLeaders(rewriter, &op);
      for (Value result : op.getResults())
        numbering.define(result);
      if (auto check = dyn_cast<AssertOp>(op))
        numbering.assume(check.getCondition());
    }
  });
  return changed;
}
