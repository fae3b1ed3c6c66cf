// `--tx-fold-weights`.

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_FOLDWEIGHTSPASS
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
struct FoldWeightsPass : tx::impl::FoldWeightsPassBase<FoldWeightsPass> {
  void runOnOperation() override {}
};
} // namespace
