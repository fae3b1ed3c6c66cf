// Finds the last use of each value, through branches and loops.

#include "Frame.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

Lifetimes::Lifetimes(Region &body) {
  body.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      endIn(*block, argument);
    for (Operation &op : *block)
      for (Value result : op.getResults())
        endIn(*block, result);
  });
}

/// Nothing after `block` uses `value`.
void Lifetimes::endIn(Block &block, Value value) {
  if (value.use_empty())
    return;
  Operation *last = &block.front();
  bool isNested = false;
  for (Operation *user : value.getUsers()) {
    Operation *use = block.findAncestorOpInBlock(*user);
    if (!use || use->isBeforeInBlock(last))
      continue;
    isNested = use != user || (isNested && use == last);
    last = use;
  }
  if (!isNested)
    return atStart[last].push_back(value);
  atEnd[last].push_back(value);
  // A branch runs once, so it may use a value up.
  if (isa<scf::IfOp, scf::IndexSwitchOp>(last))
    for (Region &region : last->getRegions())
      for (Block &branch : region)
        endIn(branch, value);
}

void Frame::define(ValueRange values, SmallVector<Tensor> tensors) {
  for (auto [value, tensor] : llvm::zip_equal(values, tensors))
    if (!value.use_empty())
      live.insert_or_assign(value, std::move(tensor));
}

SmallVector<Tensor> Frame::start(Operation *op) {
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands())
    operands.push_back(live.at(operand));
  for (Value value : lifetimes.atStart.lookup(op))
    live.erase(value);
  return operands;
}

void Frame::end(Operation *op, SmallVector<Tensor> results) {
  for (Value value : lifetimes.atEnd.lookup(op))
    live.erase(value);
  define(op->getResults(), std::move(results));
}
