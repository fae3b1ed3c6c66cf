// Runs a function op by op, on the reference.

#include "tensor-opt/Interpreter/Interpreter.h"

#include "Arith.h"
#include "Frame.h"
#include "Reference/Error.h"
#include "Support/Interrupt.h"
#include "Updater.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/SymbolTable.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

namespace mlir::tx {

namespace {

using Tensors = SmallVector<Tensor>;
using Results = llvm::Expected<Tensors>;

/// Tensors are moved along, so that a last reference stays the only one.
class Interpreter {
public:
  explicit Interpreter(Observer observe) : observe(observe) {}

  Results runFunction(func::FuncOp function, Tensors inputs);

private:
  Results readOperands(Operation *op);
  /// Returns the operands of the terminator.
  Results runRegion(Region &region, Tensors arguments);
  Results runOp(Operation *op, Tensors operands);
  Results run(func::CallOp op, Tensors operands);
  Results run(scf::IfOp op, Tensors operands);
  Results run(scf::IndexSwitchOp op, Tensors operands);
  Results run(scf::ForOp op, Tensors operands);
  Results run(scf::WhileOp op, Tensors operands);

  Observer observe;
  std::map<Operation *, Lifetimes> lifetimes;
  Updater updater;
  Frame *frame = nullptr;
  int depth = 0;
};

} // namespace

static bool isTrue(const Tensor &condition) {
  return condition.getElements<uint8_t>().front() != 0;
}

Results Interpreter::run(func::CallOp op, Tensors operands) {
  if (depth > kMaxInterpretedNesting)
    return blameOp(
        op, ref::makeError("branches, loops and calls nest more than {} deep",
                           kMaxInterpretedNesting));
  return runFunction(SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
                         op, op.getCalleeAttr()),
                     std::move(operands));
}

Results Interpreter::run(scf::IfOp op, Tensors operands) {
  Region &region =
      isTrue(operands[0]) ? op.getThenRegion() : op.getElseRegion();
  return region.empty() ? Tensors() : runRegion(region, {});
}

Results Interpreter::run(scf::IndexSwitchOp op, Tensors operands) {
  for (auto [value, region] :
       llvm::zip_equal(op.getCases(), op.getCaseRegions()))
    if (value == operands[0].getElements<int64_t>().front())
      return runRegion(region, {});
  return runRegion(op.getDefaultRegion(), {});
}

Results Interpreter::run(scf::ForOp op, Tensors operands) {
  ElementType type = operands[0].getElementType();
  // With two more bits, either kind is signed and the last step cannot wrap.
  auto read = [&](const Tensor &scalar) {
    APInt value = readBits(scalar);
    return op.getUnsignedCmp() ? value.zext(value.getBitWidth() + 2)
                               : value.sext(value.getBitWidth() + 2);
  };
  APInt index = read(operands[0]), end = read(operands[1]),
        step = read(operands[2]);
  if (!step.isStrictlyPositive())
    return blameOp(
        op, ref::makeError("step {} is not positive", step.getSExtValue()));
  operands.erase(operands.begin(),
                 operands.begin() + op.getNumControlOperands());
  for (; index.slt(end); index += step) {
    operands.insert(operands.begin(),
                    makeScalar(type, index.trunc(index.getBitWidth() - 2)));
    Results next = runRegion(op.getRegion(), std::move(operands));
    if (!next)
      return next;
    operands = std::move(*next);
  }
  return operands;
}

Results Interpreter::run(scf::WhileOp op, Tensors operands) {
  while (true) {
    Results passed = runRegion(op.getBefore(), std::move(operands));
    if (!passed)
      return passed;
    bool goesOn = isTrue(passed->front());
    passed->erase(passed->begin());
    if (!goesOn)
      return passed;
    Results next = runRegion(op.getAfter(), std::move(*passed));
    if (!next)
      return next;
    operands = std::move(*next);
  }
}

Results Interpreter::runOp(Operation *op, Tensors operands) {
  return TypeSwitch<Operation *, Results>(op)
      .Case<func::CallOp, scf::IfOp, scf::IndexSwitchOp, scf::ForOp,
            scf::WhileOp>(
          [&](auto flow) { return run(flow, std::move(operands)); })
      .Case([&](InsertSliceOp insert) { return updater.run(insert, operands); })
      .Default([&](Operation *) { return evaluateOp(op, operands); });
}

Results Interpreter::readOperands(Operation *op) {
  if (llvm::Error error = checkInterrupt())
    return error;
  Tensors operands = frame->start(op);
  if (observe)
    if (llvm::Error error = observe(op, operands))
      return error;
  return operands;
}

Results Interpreter::runRegion(Region &region, Tensors arguments) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  Block &block = region.front();
  frame->define(block.getArguments(), std::move(arguments));
  for (Operation &op : block.without_terminator()) {
    Results operands = readOperands(&op);
    if (!operands)
      return operands;
    Results results = runOp(&op, std::move(*operands));
    if (!results)
      return results;
    frame->end(&op, std::move(*results));
  }
  Operation *terminator = block.getTerminator();
  if (terminator->hasSuccessors())
    return blameOp(terminator,
                   ref::makeError("the interpreter cannot run a branch"));
  return readOperands(terminator);
}

Results Interpreter::runFunction(func::FuncOp function, Tensors inputs) {
  if (function.isExternal())
    return blameOp(function,
                   ref::makeError("@{} has no body", function.getName()));
  Frame own(lifetimes.try_emplace(function, function.getBody()).first->second);
  llvm::SaveAndRestore current(frame, &own);
  return runRegion(function.getBody(), std::move(inputs));
}

bool isInterpretedFlow(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp,
             scf::YieldOp, scf::ConditionOp>(op);
}

Results interpret(func::FuncOp function, ArrayRef<Tensor> inputs,
                  Observer observe) {
  if (llvm::Error error =
          checkTypes("input", inputs, function.getArgumentTypes()))
    return blameOp(function, std::move(error));
  return Interpreter(observe).runFunction(function, Tensors(inputs));
}

} // namespace mlir::tx
