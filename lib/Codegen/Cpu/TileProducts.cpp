// `--tx-cpu-tile-products`.

#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUTILEPRODUCTSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
struct CpuTileProductsPass
    : tx::impl::CpuTileProductsPassBase<CpuTileProductsPass> {
  using Base::Base;

  void runOnOperation() override {}
};
} // namespace
