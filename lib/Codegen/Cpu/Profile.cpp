// `--tx-cpu-profile`.

#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUPROFILEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
struct CpuProfilePass : tx::impl::CpuProfilePassBase<CpuProfilePass> {
  void runOnOperation() override {}
};
} // namespace
