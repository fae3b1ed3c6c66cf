// Finds out whether a driver has cut a thread's loops short.
//
// lavapipe gives a thread 65,535 iterations in all. After those, each loop ends
// at its first back edge, and nothing is reported.

#include "Codegen/Gpu/Conventions.h"
#include "Lowering.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt-c/Gpu.h"

using namespace mlir;
using namespace mlir::tx;

static bool hasLoops(gpu::GPUFuncOp kernel) {
  return kernel
      .walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

void tx::detectCutLoops(gpu::GPUFuncOp kernel) {
  if (kernel.getNumArguments() < kImpliedParameters || !hasLoops(kernel))
    return;
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel.front().getTerminator());
  Value firstBlock = kernel.getArgument(0);
  Value status = kernel.getArgument(1);
  if (!firstBlock.getType().isIndex() ||
      status.getType() != getStatusType(b.getContext()))
    return;

  // This is 2, but a driver that knew so would unroll the loop.
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value sign = arith::ShRUIOp::create(b, firstBlock,
                                      arith::ConstantIndexOp::create(b, 63));
  Value wanted =
      arith::AddIOp::create(b, sign, arith::ConstantIndexOp::create(b, 2));
  auto probe = scf::ForOp::create(
      b, zero, wanted, one, zero,
      [](OpBuilder &body, Location loc, Value step, ValueRange) {
        scf::YieldOp::create(body, loc, step);
      });
  Value isCut = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                      probe.getResult(0), zero);
  auto report = scf::IfOp::create(b, isCut, /*withElseRegion=*/false);
  b.setInsertionPointToStart(report.thenBlock());
  Value code = arith::ConstantIntOp::create(b, TX_GPU_LOOPS_CUT, /*width=*/64);
  memref::StoreOp::create(b, code, status, zero);
}
