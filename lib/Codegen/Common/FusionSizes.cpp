// Gives sizes that a check has found equal one value, so that a dynamic program
// shows its kernels' loops to be alike as plainly as a static one does.

#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Codegen/Common/Branches.h"
#include "tensor-opt/Conversion/TxToLinalg/Status.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeNumbering.h"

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

void tx::unifySizes(RewriterBase &rewriter, Block &block) {
  SizeNumbering numbering(getInsight);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    op.walk([&](Operation *inner) { numbering.useLeaders(rewriter, inner); });
    if (foldBranches(rewriter, &op))
      continue;
    for (Value result : op.getResults())
      numbering.define(result);
    if (Value condition = getCheckedCondition(&op))
      numbering.assume(condition);
  }
}
