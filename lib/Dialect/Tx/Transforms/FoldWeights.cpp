// The driver of `--tx-fold-weights`.

#include "FoldWeights.h"

#include "Dialect/Tx/IR/Blobs.h"

#include "mlir/IR/Iterators.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_FOLDWEIGHTSPASS
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static void eraseUnusedOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if ((isa_and_present<TxDialect>(op->getDialect()) ||
         op->hasTrait<OpTrait::ConstantLike>()) &&
        isOpTriviallyDead(op))
      op->erase();
  });
}

namespace {
struct FoldWeightsPass : tx::impl::FoldWeightsPassBase<FoldWeightsPass> {
  using Base::Base;

  void runOnOperation() override {
    DenseSet<Attribute> own(llvm::from_range,
                            tx::detail::precomputeConstants(getOperation()));
    eraseUnusedOps(getOperation());
    if (!scales)
      return;
    // Other modules may share the resources that this one came with.
    tx::detail::foldScales(getOperation(), [&](Attribute weights) {
      if (own.contains(weights))
        releaseBlob(weights);
    });
    eraseUnusedOps(getOperation());
  }
};
} // namespace
