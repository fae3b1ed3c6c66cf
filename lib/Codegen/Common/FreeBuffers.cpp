// Frees buffers as early as possible, so that the next kernel gets memory that
// is still in the cache. Upstream's deallocation also tracks ownership at run
// time, which a context that knows its live allocations makes unnecessary.

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_FREEBUFFERSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;

/// The last op in the allocation's block that uses it, or null if it leaves
/// the block or is freed already.
static Operation *findLastUse(memref::AllocOp allocation,
                              const BufferViewFlowAnalysis &aliases) {
  Operation *last = allocation;
  for (Value alias : aliases.resolve(allocation)) {
    for (Operation *user : alias.getUsers()) {
      Operation *use = allocation->getBlock()->findAncestorOpInBlock(*user);
      if (!use || use->hasTrait<OpTrait::IsTerminator>() ||
          isa<memref::DeallocOp>(user))
        return nullptr;
      if (last->isBeforeInBlock(use))
        last = use;
    }
  }
  return last;
}

static bool fitsOnStack(MemRefType type) {
  constexpr int64_t kMaxElements = 32;
  return type.hasStaticShape() && type.getRank() <= 1 &&
         type.getNumElements() <= kMaxElements;
}

namespace {
struct FreeBuffersPass : tx::impl::FreeBuffersPassBase<FreeBuffersPass> {
  void runOnOperation() override {
    BufferViewFlowAnalysis aliases(getOperation());
    OpBuilder builder(&getContext());
    SmallVector<memref::AllocOp> small;
    getOperation().walk([&](memref::AllocOp allocation) {
      Operation *last = findLastUse(allocation, aliases);
      if (last && fitsOnStack(allocation.getType())) {
        small.push_back(allocation);
      } else if (last) {
        builder.setInsertionPointAfter(last);
        memref::DeallocOp::create(builder, allocation.getLoc(), allocation);
      }
    });

    // In the entry block, so that a loop does not grow the stack.
    for (memref::AllocOp allocation : small) {
      builder.setInsertionPointToStart(&getOperation().front());
      allocation->replaceAllUsesWith(memref::AllocaOp::create(
          builder, allocation.getLoc(), allocation.getType()));
      allocation.erase();
    }
  }
};
} // namespace
