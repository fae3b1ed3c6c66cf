// A rule that looks right and passes the verifier.

#include "WrongRule.h"
#include "Acme.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace acme;
using namespace mlir;

namespace {
// rotate(x) -> x, if the type stays. But a half turn keeps the type too.
struct DropSameTypeRotation : OpRewritePattern<RotateOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(RotateOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getImage().getType() != op.getType())
      return failure();
    rewriter.replaceOp(op, op.getImage());
    return success();
  }
};

struct WrongRulePass : PassWrapper<WrongRulePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(WrongRulePass)

  StringRef getArgument() const override { return "test-wrong-rule"; }
  StringRef getDescription() const override { return "Apply a wrong rule"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<DropSameTypeRotation>(&getContext());
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

void acme::registerWrongRulePass() { PassRegistration<WrongRulePass>(); }
