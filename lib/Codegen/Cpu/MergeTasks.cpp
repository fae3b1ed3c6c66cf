// `--tx-merge-tasks`.

#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_MERGETASKSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
struct MergeTasksPass : tx::impl::MergeTasksPassBase<MergeTasksPass> {
  void runOnOperation() override {}
};
} // namespace
