// Turns the device's kernels into launches.

#include "Codegen/Common/CollapseLoops.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/Conventions.h"
#include "Schedules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_GPUFORMKERNELSPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static void formKernel(linalg::GenericOp kernel) {
  if (llvm::is_contained(getLoopSizes(kernel), 0))
    return;
  collapseLoops(kernel);
  if (failed(formTiledProduct(kernel)) && failed(formBlockReduction(kernel)) &&
      failed(formTiledTranspose(kernel)))
    formPlainKernel(kernel);
}

namespace {
struct GpuFormKernelsPass
    : tx::impl::GpuFormKernelsPassBase<GpuFormKernelsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> marked;
    getOperation().walk([&](Operation *op) {
      if (op->hasAttr(kDeviceAttr))
        marked.push_back(op);
    });
    for (Operation *op : marked) {
      if (succeeded(formAtomicScatter(op))) {
        op->erase();
        continue;
      }
      auto kernel = dyn_cast<linalg::GenericOp>(op);
      if (!isKernel(op) || !kernel.hasPureBufferSemantics()) {
        op->emitOpError(
            "is marked for the device, but is no kernel on memrefs");
        return signalPassFailure();
      }
      formKernel(kernel);
      op->erase();
    }
  }
};
} // namespace
