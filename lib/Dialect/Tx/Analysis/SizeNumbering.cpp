#include "SizeNumbering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::tx;

void SizeNumbering::define(Value size) {
  if (!size.getType().isIndex() || getConstantIntValue(size))
    return;
  auto [first, isNew] = firsts.try_emplace(SizeExpr::get(size), size);
  if (!isNew)
    successors[size] = first->second;
}

void SizeNumbering::assume(Value condition) {
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::eq ||
      !compare.getLhs().getType().isIndex())
    return;
  Value replaced = getLeader(compare.getLhs());
  Value leader = getLeader(compare.getRhs());
  if (rank(replaced) > rank(leader))
    std::swap(replaced, leader);
  if (replaced != leader && rank(leader) > 0 && !getConstantIntValue(replaced))
    successors[replaced] = leader;
}

Value SizeNumbering::getLeader(Value size) {
  Value leader = size;
  while (Value next = successors.lookup(leader))
    leader = next;
  // Shortcuts keep a long chain of equalities linear.
  while (size != leader)
    size = std::exchange(successors[size], leader);
  return leader;
}

bool SizeNumbering::useLeaders(RewriterBase &rewriter, Operation *op) {
  bool changed = false;
  for (OpOperand &operand : op->getOpOperands()) {
    Value leader = getLeader(operand.get());
    if (leader == operand.get())
      continue;
    rewriter.modifyOpInPlace(op, [&] { operand.set(leader); });
    changed = true;
  }
  return changed;
}
