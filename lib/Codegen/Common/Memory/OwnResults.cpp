// Results never alias an input, a constant or each other.

#include "Codegen/Common/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_OWNRESULTSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// The allocation that starts where `buffer`, which is dense, does.
static memref::AllocOp getAllocation(Value buffer) {
  while (isa_and_nonnull<memref::CastOp, memref::ReinterpretCastOp>(
      buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer.getDefiningOp<memref::AllocOp>();
}

/// Where both sides of `branch` yield a new buffer of one shape, they fill the
/// same one, which can then be a result as it is.
static void hoistAllocations(scf::IfOp branch) {
  for (OpResult result : branch.getResults()) {
    auto getOwn = [&](scf::YieldOp end) {
      Value buffer = end.getOperand(result.getResultNumber());
      auto op = buffer.getDefiningOp<memref::AllocOp>();
      return op && op->getBlock() == end->getBlock() &&
                     llvm::count(end.getOperands(), buffer) == 1
                 ? op
                 : memref::AllocOp();
    };
    memref::AllocOp first = getOwn(branch.thenYield());
    memref::AllocOp second = getOwn(branch.elseYield());
    // What both sides use is defined before them.
    if (!first || !second ||
        !llvm::equal(first.getOperands(), second.getOperands()))
      continue;
    first->moveBefore(branch);
    second.replaceAllUsesWith(first.getResult());
    second.erase();
    result.replaceAllUsesWith(first);
  }
}

static void copyBorrowedResults(func::ReturnOp op) {
  OpBuilder builder(op);
  llvm::SmallPtrSet<Operation *, 4> returned;
  for (OpOperand &result : op->getOpOperands()) {
    Value buffer = result.get();
    auto type = dyn_cast<MemRefType>(buffer.getType());
    memref::AllocOp allocation = getAllocation(buffer);
    if (!type || (allocation && returned.insert(allocation).second))
      continue;
    SmallVector<Value> sizes;
    for (int64_t axis : llvm::seq(type.getRank()))
      if (type.isDynamicDim(axis))
        sizes.push_back(
            builder.createOrFold<memref::DimOp>(op.getLoc(), buffer, axis));
    result.set(memref::AllocOp::create(builder, op.getLoc(), type, sizes));
    createCopyKernel(builder, op.getLoc(), buffer, result.get());
  }
}

namespace {
struct OwnResultsPass : tx::impl::OwnResultsPassBase<OwnResultsPass> {
  void runOnOperation() override {
    getOperation().walk([](memref::CopyOp copy) {
      if (!isa<MemRefType>(copy.getSource().getType()) ||
          !isa<MemRefType>(copy.getTarget().getType()))
        return;
      OpBuilder builder(copy);
      createCopyKernel(builder, copy.getLoc(), copy.getSource(),
                       copy.getTarget());
      copy.erase();
    });
    getOperation().walk(hoistAllocations);
    getOperation().walk(copyBorrowedResults);
  }
};
} // namespace
