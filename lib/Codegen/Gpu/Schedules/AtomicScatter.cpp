// A loop in which the last store to an element is also the greatest. Any order
// gives the same, if each store is an atomic maximum.

#include "BlockBuilder.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Schedules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tx;

LogicalResult tx::formAtomicScatter(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || !loop->hasAttr(kAscendingAttr) || loop.getNumResults() != 0 ||
      !isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()))
    return failure();
  BlockBuilder b(loop, "scatter", kBlockThreads);
  Size count = b.onHost(loop.getUpperBound());
  Size index = b.getBlock() * kBlockThreads + b.getThread();
  b.ifThen(index < b.onDevice(count), [&] {
    IRMapping iteration;
    iteration.map(loop.getInductionVar(), b.materialize(index));
    for (Operation &step : loop.getBody()->without_terminator()) {
      auto store = dyn_cast<memref::StoreOp>(b.device.clone(step, iteration));
      if (!store)
        continue;
      memref::AtomicRMWOp::create(b.device, arith::AtomicRMWKind::maxs,
                                  store.getValue(), store.getMemRef(),
                                  store.getIndices());
      store.erase();
    }
  });
  b.launch(countPieces(count, kBlockThreads));
  return success();
}
