// A downstream project's opt tool, with rules that `--faulty` makes wrong.

#include "Planted.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tensor-opt/Check/OptMain.h"
#include "tensor-opt/Check/RewriteChecker.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;

static llvm::cl::opt<bool>
    faulty("faulty", llvm::cl::desc("Make the planted rules wrong"));

bool tx::test::isFaulty() { return faulty; }

namespace {

struct PlantedPass : PassWrapper<PlantedPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlantedPass)

  StringRef getArgument() const override { return "planted"; }
  StringRef getDescription() const override {
    return "Apply the planted rules";
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    tx::test::populatePlantedPatterns(patterns);
    // Folds go second, since tx's own would take some patterns' work.
    if (failed(applyPatternsGreedily(
            getOperation(), std::move(patterns),
            GreedyRewriteConfig().enableFolding(false))) ||
        failed(
            applyPatternsGreedily(getOperation(), FrozenRewritePatternSet())))
      signalPassFailure();
  }
};

// add(a, b) -> add(b, a), by neither a pattern nor a fold. Fault: sub too.
struct SwapOperandsPass : PassWrapper<SwapOperandsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SwapOperandsPass)

  StringRef getArgument() const override { return "swap-operands"; }
  StringRef getDescription() const override { return "Commute sums in place"; }

  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (isa<tx::AddOp>(op) || (faulty && isa<tx::SubOp>(op)))
        op->setOperands({op->getOperand(1), op->getOperand(0)});
    });
  }
};

struct ListPatternsPass : PassWrapper<ListPatternsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ListPatternsPass)

  StringRef getArgument() const override { return "list-tx-patterns"; }
  StringRef getDescription() const override {
    return "Print the name of each pattern that tx registers";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<tx::TxDialect>();
  }

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    auto *dialect = context->getLoadedDialect<tx::TxDialect>();
    dialect->getCanonicalizationPatterns(patterns);
    for (RegisteredOperationName op : context->getRegisteredOperations())
      if (&op.getDialect() == dialect)
        op.getCanonicalizationPatterns(patterns, context);
    tx::populateSimplifyPatterns(patterns);
    for (const auto &pattern : patterns.getNativePatterns()) {
      if (pattern->getDebugName().empty())
        llvm::outs() << "unnamed pattern on " << *pattern->getRootKind();
      llvm::outs() << tx::getRuleName(pattern->getDebugName()) << "\n";
    }
  }
};

} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<arith::ArithDialect, func::FuncDialect, tensor::TensorDialect,
                  tx::TxDialect>();
  tx::test::registerToyDialect(registry);
  PassRegistration<PlantedPass>();
  PassRegistration<SwapOperandsPass>();
  PassRegistration<ListPatternsPass>();
  return asMainReturnCode(
      tx::checkedOptMain(argc, argv, "planted rules\n", registry));
}
