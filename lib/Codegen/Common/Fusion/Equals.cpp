// Upstream's CSE leaves regions out of its hash. All kernels of one shape then
// collide, and its time grows with the square of their number.

#include "Fusion.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;

constexpr StringLiteral kDepthAttr = "tx.depth";

/// Gives each op with regions the length of the longest chain of ops that leads
/// to it or through it. Equal ops get the same.
static void noteDepths(Operation *function) {
  Builder builder(function);
  DenseMap<Operation *, int64_t> depths;
  function->getRegion(0).walk([&](Operation *op) {
    int64_t depth = depths.lookup(op);
    for (Value operand : op->getOperands())
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()) + 1);
    depths[op] = depth;
    if (op->getNumRegions() > 0)
      op->setAttr(kDepthAttr, builder.getI64IntegerAttr(depth));
    int64_t &outer = depths[op->getParentOp()];
    outer = std::max(outer, depth);
  });
}

void tx::mergeEqualOps(RewriterBase &rewriter, Operation *function) {
  noteDepths(function);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
  function->walk([](Operation *op) {
    if (op->getNumRegions() > 0)
      op->removeDiscardableAttr(kDepthAttr);
  });
}
