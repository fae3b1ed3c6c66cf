// Value numbering of sizes, by their polynomials and by asserted equalities.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/RegionKindInterface.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Sizes.h"
#include "llvm/ADT/DenseMap.h"

#include <unordered_map>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// The sizes that the ops of a block have seen so far.
class SizeNumbering {
public:
  /// Notes a value that is available from here on.
  void define(Value size);
  /// Notes that `condition` holds from here on.
  void assume(Value condition);
  /// The value that stands for `size`.
  Value getLeader(Value size);

private:
  struct Hash {
    size_t operator()(const SizeExpr &size) const { return size.hash(); }
  };

  std::unordered_map<SizeExpr, Value, Hash> firsts;
  DenseMap<Value, Value> successors;
};
} // namespace

void SizeNumbering::define(Value size) {
  if (!size.getType().isIndex() || getConstantIntValue(size))
    return;
  auto [first, isNew] = firsts.try_emplace(SizeExpr::get(size), size);
  if (!isNew)
    successors[size] = first->second;
}

/// How well a value can stand for another. Computed ones cannot: patterns would
/// expand them into the values that they replaced.
static int getSimplicity(Value size) {
  if (getConstantIntValue(size))
    return 2;
  return isa<BlockArgument>(size) || size.getDefiningOp<tensor::DimOp>() ? 1
                                                                         : 0;
}

void SizeNumbering::assume(Value condition) {
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::eq ||
      !compare.getLhs().getType().isIndex())
    return;
  Value replaced = getLeader(compare.getLhs());
  Value leader = getLeader(compare.getRhs());
  if (getSimplicity(replaced) > getSimplicity(leader))
    std::swap(replaced, leader);
  if (replaced != leader && getSimplicity(leader) > 0 &&
      !getConstantIntValue(replaced))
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

// op(b) -> op(a) (a comes earlier and has the same polynomial as b, or an
// earlier `tx.assert` says a == b)
bool tx::mergeEqualSizes(RewriterBase &rewriter, Operation *root) {
  bool changed = false;
  root->walk([&](Block *block) {
    if (!mayHaveSSADominance(*block->getParent()))
      return;
    SizeNumbering numbering;
    for (Operation &op : *block) {
      for (OpOperand &operand : op.getOpOperands()) {
        Value leader = numbering.getLeader(operand.get());
        if (leader == operand.get())
          continue;
        rewriter.modifyOpInPlace(&op, [&] { operand.set(leader); });
        changed = true;
      }
      for (Value result : op.getResults())
        numbering.define(result);
      if (auto check = dyn_cast<AssertOp>(op))
        numbering.assume(check.getCondition());
    }
  });
  return changed;
}
