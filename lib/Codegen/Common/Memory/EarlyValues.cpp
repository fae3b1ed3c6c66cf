// Finds the early ops in one pass.

#include "EarlyValues.h"

#include "Conversion/TxToLinalg/Annotations.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::tx;

static bool endsTheRun(Operation *op) {
  return isa<cf::AssertOp>(op) || op->hasAttr(kFailMessageAttr);
}

static bool mayEndTheRun(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return endsTheRun(inner) ? WalkResult::interrupt()
                                 : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` does nothing but end the run, or let it go on.
static bool isCheck(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || branch.elseBlock())
    return endsTheRun(op);
  return llvm::all_of(*branch.thenBlock(), [](Operation &inner) {
    return endsTheRun(&inner) || isPure(&inner);
  });
}

/// All other calls are inlined or take buffers. These ask the runtime for a
/// fact, such as its number of threads.
static bool isQuery(Operation *op) {
  return isa<func::CallOp>(op) && op->getNumOperands() == 0 &&
         op->getNumResults() == 1 && op->getResult(0).getType().isIndex();
}

EarlyValues::EarlyValues(Block &body) : body(body) {
  bool followsLateCheck = false;
  for (Operation &op : body.without_terminator()) {
    // A division may rely on any check before it.
    bool mayMove =
        isCheck(&op) || isQuery(&op) ||
        (isMemoryEffectFree(&op) && (!followsLateCheck || isSpeculatable(&op)));
    if (mayMove && needsOnlyEarlyValues(&op)) {
      ops.insert(&op);
    } else if (mayEndTheRun(&op)) {
      // It tests early values and yet must stay. Any later size may rely on it.
      if (isa<scf::IfOp>(op) && isEarly(op.getOperand(0)))
        break;
      followsLateCheck = true;
    }
  }
}

bool EarlyValues::isEarly(Value value) const {
  return value.getParentBlock() == &body &&
         (isa<BlockArgument>(value) || ops.contains(value.getDefiningOp()));
}

bool EarlyValues::needsOnlyEarlyValues(Operation *op) const {
  auto isLate = [&](Value value) {
    return value.getParentBlock() == &body && !isEarly(value);
  };
  return !op->walk([&](Operation *inner) {
              return llvm::any_of(inner->getOperands(), isLate)
                         ? WalkResult::interrupt()
                         : WalkResult::advance();
            }).wasInterrupted();
}

void EarlyValues::hoist(Operation *first, Operation *last) const {
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(first->getIterator(), last->getIterator())))
    if (ops.contains(&op))
      op.moveBefore(first);
}
