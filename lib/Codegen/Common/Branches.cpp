#include "Branches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::tx;

bool tx::hasBranches(Operation *op) {
  return op->walk([](scf::IfOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static void foldBlock(RewriterBase &rewriter, Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block))
    foldBranches(rewriter, &op);
}

static void takeSide(RewriterBase &rewriter, scf::IfOp branch, Block *side) {
  if (!side)
    return rewriter.eraseOp(branch);
  foldBlock(rewriter, *side);
  Operation *yield = side->getTerminator();
  rewriter.inlineBlockBefore(side, branch);
  rewriter.replaceOp(branch, yield->getOperands());
  rewriter.eraseOp(yield);
}

bool tx::foldBranches(RewriterBase &rewriter, Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (branch && getConstantIntValue(branch.getCondition())) {
    takeSide(rewriter, branch,
             isZeroInteger(branch.getCondition()) ? branch.elseBlock()
                                                  : branch.thenBlock());
    return true;
  }
  for (Region &region : op->getRegions())
    for (Block &block : region)
      foldBlock(rewriter, block);
  SmallVector<Value> folded;
  if (!(isa_and_present<arith::ArithDialect>(op->getDialect()) ||
        isa<tensor::ExtractOp>(op)) ||
      failed(OpBuilder(op).tryFold(op, folded)) || folded.empty())
    return false;
  rewriter.replaceOp(op, folded);
  return true;
}

void tx::tidyBody(RewriterBase &rewriter, Operation *op) {
  op->getRegion(0).walk<WalkOrder::PostOrder, ReverseIterator>(
      [&](Operation *inner) {
        if (isOpTriviallyDead(inner))
          rewriter.eraseOp(inner);
      });
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, op);
}

bool tx::collectInvariantSlice(Value value, Operation *scope,
                               SetVector<Operation *> &slice) {
  if (!scope->getRegion(0).isAncestor(value.getParentRegion()))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0)
    return false;
  if (slice.contains(op))
    return true;
  // An inner loop may have no iterations.
  auto loop = op->getParentOfType<scf::ForOp>();
  if (loop && scope->isProperAncestor(loop) &&
      (!isPure(op) || isa<tensor::ExtractOp>(op)))
    return false;
  for (Value operand : op->getOperands())
    if (!collectInvariantSlice(operand, scope, slice))
      return false;
  slice.insert(op);
  return true;
}
