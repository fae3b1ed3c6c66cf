// `--tx-keep-layout`.

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_KEEPLAYOUTPASS
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
struct KeepLayoutPass : tx::impl::KeepLayoutPassBase<KeepLayoutPass> {
  void runOnOperation() override {}
};
} // namespace
