#include "MergeLoops.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

static bool haveEqualBounds(scf::ForOp lhs, scf::ForOp rhs) {
  return lhs.getLowerBound() == rhs.getLowerBound() &&
         lhs.getUpperBound() == rhs.getUpperBound() &&
         lhs.getStep() == rhs.getStep() && !lhs.getUnsignedCmp() &&
         !rhs.getUnsignedCmp();
}

static bool usesAny(Operation *op, const llvm::SetVector<Operation *> &ops) {
  auto visit = [&](Operation *user) {
    return llvm::any_of(user->getOperands(),
                        [&](Value operand) {
                          return ops.contains(operand.getDefiningOp());
                        })
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

/// Merges `first` into the next loop that can take it, if there is one.
static bool mergeIntoNext(RewriterBase &rewriter, scf::ForOp first) {
  llvm::SetVector<Operation *> dependents;
  dependents.insert(first);
  for (Operation *op = first->getNextNode(); op; op = op->getNextNode()) {
    if (usesAny(op, dependents)) {
      dependents.insert(op);
      continue;
    }
    auto second = dyn_cast<scf::ForOp>(op);
    if (!second || !haveEqualBounds(first, second))
      continue;
    for (Operation *user : llvm::reverse(dependents.getArrayRef().drop_front()))
      user->moveAfter(second);
    fuseIndependentSiblingForLoops(first, second, rewriter);
    return true;
  }
  return false;
}

static bool mergeLoopsIn(RewriterBase &rewriter, Block &block) {
  bool changed = false;
  while (llvm::any_of(
      llvm::to_vector(block.getOps<scf::ForOp>()),
      [&](scf::ForOp loop) { return mergeIntoNext(rewriter, loop); }))
    changed = true;
  // The loops inside them are neighbours now.
  if (changed)
    for (scf::ForOp loop : block.getOps<scf::ForOp>())
      mergeLoopsIn(rewriter, *loop.getBody());
  return changed;
}

void tx::mergeInnerLoops(scf::ParallelOp outer) {
  IRRewriter rewriter(outer.getContext());
  if (!mergeLoopsIn(rewriter, *outer.getBody()))
    return;
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, outer);
}
