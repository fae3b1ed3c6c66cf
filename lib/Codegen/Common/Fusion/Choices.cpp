// Turns a branch between two reads of one tensor into a choice of indices.

#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

bool tx::isLaneInvariant(linalg::GenericOp kernel, Value value) {
  SetVector<Operation *> slice;
  return collectInvariantSlice(value, kernel, slice) &&
         llvm::none_of(slice, [&](Operation *op) {
           auto index = dyn_cast<linalg::IndexOp>(op);
           return index && index.getDim() == getLaneLoop(getLoopSizes(kernel));
         });
}

/// The read that `side` yields, if all else in it may run in any case.
static tensor::ExtractOp getOnlyRead(Block *side) {
  Operation *yield = side->getTerminator();
  auto read = yield->getOperand(0).getDefiningOp<tensor::ExtractOp>();
  auto isHarmless = [&](Operation &op) {
    return &op == read ||
           (isa<arith::ArithDialect>(op.getDialect()) && isPure(&op));
  };
  if (!read || read->getBlock() != side ||
      !llvm::all_of(side->without_terminator(), isHarmless))
    return {};
  return read;
}

// if c then x[i] else x[j] -> x[c ? i : j] (both move alike along the lanes)
static void chooseIndicesOf(RewriterBase &rewriter, linalg::GenericOp kernel,
                            scf::IfOp branch) {
  if (branch.getNumResults() != 1 ||
      !isLaneInvariant(kernel, branch.getCondition()))
    return;
  tensor::ExtractOp first = getOnlyRead(branch.thenBlock());
  tensor::ExtractOp second = getOnlyRead(branch.elseBlock());
  if (!first || !second || first.getTensor() != second.getTensor())
    return;
  auto pairs = llvm::zip_equal(first.getIndices(), second.getIndices());
  auto isSame = [](Value a, Value b) {
    return SizeExpr::get(a) == SizeExpr::get(b);
  };
  for (auto [a, b] : pairs)
    if (!isSame(a, b) &&
        !(isLaneInvariant(kernel, a) && isLaneInvariant(kernel, b)))
      return;

  for (tensor::ExtractOp read : {first, second})
    for (Operation &op :
         llvm::make_early_inc_range(read->getBlock()->without_terminator()))
      if (&op != read)
        op.moveBefore(branch);
  rewriter.setInsertionPoint(branch);
  SmallVector<Value> indices;
  for (auto [a, b] : pairs)
    indices.push_back(
        isSame(a, b) ? a
                     : arith::SelectOp::create(rewriter, branch.getLoc(),
                                               branch.getCondition(), a, b));
  rewriter.replaceOpWithNewOp<tensor::ExtractOp>(branch, first.getTensor(),
                                                 indices);
}

void tx::chooseIndices(RewriterBase &rewriter, linalg::GenericOp kernel) {
  kernel.walk(
      [&](scf::IfOp branch) { chooseIndicesOf(rewriter, kernel, branch); });
}
