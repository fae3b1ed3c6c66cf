// The pass that raises upstream ops to tx.

#include "Draft.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "tensor-opt/Conversion/Passes.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tx {
#define GEN_PASS_DEF_RAISEPASS
#include "tensor-opt/Conversion/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

void tx::populateUpstreamToTxPatterns(RewritePatternSet &patterns) {
  raising::populateLinalgPatterns(patterns);
  raising::populateTensorPatterns(patterns);
  raising::populateTosaMathPatterns(patterns);
  raising::populateTosaShapePatterns(patterns);
}

namespace {
/// Collects the ops that have lost a user.
struct OrphanListener : RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override {
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        orphans.insert(producer);
    orphans.erase(op);
  }

  DenseSet<Operation *> orphans;
};

struct RaisePass : tx::impl::RaisePassBase<RaisePass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    populateUpstreamToTxPatterns(set);
    patterns = std::move(set);
    return success();
  }

  // The greedy driver would also fold and erase the ops that must stay.
  void runOnOperation() override {
    OrphanListener listener;
    walkAndApplyPatterns(getOperation(), patterns, &listener);
    IRRewriter rewriter(&getContext(), &listener);
    getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(
        [&](Operation *op) {
          if (listener.orphans.contains(op) && isOpTriviallyDead(op))
            rewriter.eraseOp(op);
        });
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
