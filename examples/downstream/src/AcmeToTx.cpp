// Lowers `acme` to `tx`.

#include "Acme.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace acme;
using namespace mlir;

namespace {
// Each quarter turn is transpose(x[:, ::-1]). --tx-simplify merges the views.
struct LowerRotate : OpRewritePattern<RotateOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(RotateOp op,
                                PatternRewriter &rewriter) const override {
    SmallVector<OpFoldResult> ignored(2, rewriter.getIndexAttr(0));
    auto strides = getAsIndexOpFoldResult(getContext(), {1, -1});
    tx::SliceMasks whole{.begin = 0b11, .end = 0b11};
    Value image = op.getImage();
    for (uint32_t turn = 0; turn < op.getTurns(); ++turn) {
      image = tx::StridedSliceOp::create(rewriter, op.getLoc(), image, ignored,
                                         ignored, strides, whole);
      image = tx::TransposeOp::create(rewriter, op.getLoc(), image,
                                      ArrayRef<int64_t>{1, 0, 2});
    }
    rewriter.replaceOp(op, image);
    return success();
  }
};

struct AcmeToTxPass : PassWrapper<AcmeToTxPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AcmeToTxPass)

  StringRef getArgument() const override { return "convert-acme-to-tx"; }
  StringRef getDescription() const override { return "Lower acme to tx"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<tx::TxDialect>();
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<LowerRotate>(&getContext());
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

void acme::registerAcmeToTxPass() { PassRegistration<AcmeToTxPass>(); }
