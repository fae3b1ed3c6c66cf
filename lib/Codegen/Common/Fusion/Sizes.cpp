// Gives sizes that a check has found equal one value, so that a dynamic program
// shows its kernels' loops to be alike as plainly as a static one does.

#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Dialect/Tx/Analysis/SizeNumbering.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;

/// What must hold for the run to go on past `op`, if that is a check; or null.
static Value getCheckedCondition(Operation *op) {
  if (auto check = dyn_cast<cf::AssertOp>(op))
    return check.getArg();
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || llvm::none_of(*branch.thenBlock(), [](Operation &inner) {
        return inner.hasAttr(kFailSourceAttr);
      }))
    return {};
  auto fails = branch.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!fails || fails.getPredicate() != arith::CmpIPredicate::eq ||
      !fails.getLhs().getType().isInteger(1) ||
      !matchPattern(fails.getRhs(), m_Zero()))
    return {};
  return fails.getLhs();
}

/// How much a size tells fusion. A product shows the factors of a reshape, and
/// a dimension has bounds.
static int getInsight(Value size) {
  if (getConstantIntValue(size))
    return 4;
  if (size.getDefiningOp<arith::MulIOp>())
    return 3;
  return size.getDefiningOp<tensor::DimOp>() ? 2 : 1;
}

/// Replaces a kernel that has no loops and reads no memory by its body. Returns
/// the op to go on from.
static Operation *inlineIfScalar(RewriterBase &rewriter, Operation *op) {
  auto kernel = dyn_cast<linalg::GenericOp>(op);
  if (!isKernel(op) || kernel.getNumLoops() != 0 ||
      !kernel.hasPureTensorSemantics() ||
      llvm::any_of(*kernel.getBody(), [](Operation &inner) {
        return isa<tensor::ExtractOp>(inner) || inner.getNumRegions() != 0;
      }))
    return op->getNextNode();
  rewriter.setInsertionPointAfter(op);
  SmallVector<Value> results = cloneIteration(rewriter, kernel, {});
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result =
        tensor::FromElementsOp::create(rewriter, op->getLoc(), type, result);
  Operation *next = op->getNextNode();
  rewriter.replaceOp(op, results);
  return next;
}

void tx::unifySizes(RewriterBase &rewriter, Block &block) {
  SizeNumbering numbering(getInsight);
  for (Operation *op = block.empty() ? nullptr : &block.front(); op;) {
    op->walk([&](Operation *inner) { numbering.useLeaders(rewriter, inner); });
    if (Operation *next = op->getNextNode(); foldBranches(rewriter, op)) {
      op = next;
      continue;
    }
    for (Value result : op->getResults())
      numbering.define(result);
    if (Value condition = getCheckedCondition(op)) {
      numbering.assume(condition);
      rewriter.setInsertionPoint(op);
      numbering.equate(condition,
                       arith::ConstantOp::create(rewriter, op->getLoc(),
                                                 rewriter.getBoolAttr(true)));
      // Later checks of the same condition share its negation.
      if (auto branch = dyn_cast<scf::IfOp>(op))
        numbering.equate(
            branch.getCondition(),
            arith::ConstantOp::create(rewriter, op->getLoc(),
                                      rewriter.getBoolAttr(false)));
    }
    op = inlineIfScalar(rewriter, op);
  }
}
