// Leaves the vectorizer loops without branches, whose invariants it can hoist.

#include "Codegen/Common/Branches.h"
#include "Codegen/Cpu/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUUNSWITCHPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMaxLoopCopies = 32;

/// The condition of an outermost branch that can be computed before `loop`, by
/// the ops of `slice`; or null.
static Value findInvariantCondition(scf::ParallelOp loop,
                                    SetVector<Operation *> &slice) {
  Value found;
  loop.walk<WalkOrder::PreOrder>([&](scf::IfOp branch) {
    slice.clear();
    if (!collectInvariantSlice(branch.getCondition(), loop, slice))
      return WalkResult::skip();
    found = branch.getCondition();
    return WalkResult::interrupt();
  });
  return found;
}

static void unswitch(RewriterBase &rewriter, scf::ParallelOp loop,
                     int64_t &copies) {
  foldBranches(rewriter, loop);
  tidyBody(rewriter, loop);
  SetVector<Operation *> slice;
  Value condition = findInvariantCondition(loop, slice);
  if (!condition || copies == kMaxLoopCopies)
    return;
  ++copies;

  // The condition may load what exists only if the loop runs.
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value runs = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt,
                                             loop.getLowerBound()[0],
                                             loop.getUpperBound()[0]);
  b.setInsertionPoint(
      scf::IfOp::create(b, runs, /*withElseRegion=*/false).thenYield());
  IRMapping hoisted;
  for (Operation *op : slice)
    b.clone(*op, hoisted);
  auto choice = scf::IfOp::create(b, hoisted.lookupOrDefault(condition),
                                  /*withElseRegion=*/true);
  for (bool holds : {true, false}) {
    b.setInsertionPoint(holds ? choice.thenYield() : choice.elseYield());
    Value known = arith::ConstantOp::create(b, b.getBoolAttr(holds));
    IRMapping mapping;
    auto copy = cast<scf::ParallelOp>(b.clone(*loop, mapping));
    Value tested = mapping.lookupOrDefault(condition);
    tested.replaceUsesWithIf(known, [&](OpOperand &use) {
      return copy->isAncestor(use.getOwner());
    });
    unswitch(rewriter, copy, copies);
  }
  rewriter.eraseOp(loop);
}

namespace {
struct CpuUnswitchPass : tx::impl::CpuUnswitchPassBase<CpuUnswitchPass> {
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk([&](scf::ParallelOp loop) {
      if (loop->hasAttr(kIdempotentAttr) && loop.getNumLoops() == 1 &&
          loop.getNumResults() == 0 && hasBranches(loop))
        loops.push_back(loop);
    });
    IRRewriter rewriter(&getContext());
    for (scf::ParallelOp loop : loops) {
      int64_t copies = 1;
      unswitch(rewriter, loop, copies);
    }
  }
};
} // namespace
