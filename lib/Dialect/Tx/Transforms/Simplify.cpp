// The driver of `--tx-simplify`.

#include "EqualTraces.h"
#include "SizeRules.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

void tx::populateSimplifyPatterns(RewritePatternSet &patterns) {
  populateSizePatterns(patterns);
  populateViewChainPatterns(patterns);
  populateSlicePropagationPatterns(patterns);
  populateLayoutPropagationPatterns(patterns);
  populateConcatPatterns(patterns);
  populateGatherPatterns(patterns);
  populateElementwisePatterns(patterns);
}

namespace {
struct SimplifyPass : tx::impl::SimplifyPassBase<SimplifyPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    for (Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (RegisteredOperationName op : context->getRegisteredOperations())
      op.getCanonicalizationPatterns(all, context);
    populateSimplifyPatterns(all);
    patterns = std::move(all);
    return success();
  }

  void runOnOperation() override {
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal().setMaxIterations(
        GreedyRewriteConfig::kNoLimit);
    IRRewriter rewriter(&getContext());
    // CSE goes first, since a rule may depend on the number of users.
    for (bool first = true;; first = false) {
      bool changed = false;
      DominanceInfo dominance;
      eliminateCommonSubExpressions(rewriter, dominance, getOperation(),
                                    &changed);
      // Traces cost the most, so they wait for the rest to settle.
      if (!changed && !first && !mergeEqualSizes(rewriter, getOperation()) &&
          !reuseEqualTraces(getOperation()))
        return;
      if (failed(applyPatternsGreedily(getOperation(), patterns, config)))
        return signalPassFailure();
    }
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
