// Runs a function op by op, on the reference.

#include "tensor-opt/Interpreter/Interpreter.h"

#include "mlir/IR/SymbolTable.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "tensor-opt/Reference/Error.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::tx {
namespace {

using Results = llvm::Expected<SmallVector<Tensor>>;

/// The values of one call. Each is dropped at its last use.
class Frame {
public:
  void define(ValueRange values, ArrayRef<Tensor> tensors) {
    for (auto [value, tensor] : llvm::zip_equal(values, tensors))
      if (!value.use_empty())
        live.try_emplace(value, LiveValue{tensor, value.getNumUses()});
  }

  SmallVector<Tensor> use(ValueRange values) {
    SmallVector<Tensor> tensors;
    for (Value value : values) {
      auto entry = live.find(value);
      tensors.push_back(entry->second.tensor);
      if (--entry->second.usesLeft == 0)
        live.erase(entry);
    }
    return tensors;
  }

private:
  struct LiveValue {
    Tensor tensor;
    unsigned usesLeft;
  };

  DenseMap<Value, LiveValue> live;
};

} // namespace

/// Turns endless recursion into an error before the stack runs out.
static constexpr int kMaxCallDepth = 200;

static Results runFunction(func::FuncOp function, ArrayRef<Tensor> inputs,
                           int depth);

static Results runOp(Operation *op, ArrayRef<Tensor> operands, int depth) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call)
    return evaluateOp(op, operands);
  if (depth == kMaxCallDepth)
    return blameOp(op, ref::makeError("calls are nested more than {} deep",
                                      kMaxCallDepth));
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      op, call.getCalleeAttr());
  return runFunction(callee, operands, depth + 1);
}

static Results runFunction(func::FuncOp function, ArrayRef<Tensor> inputs,
                           int depth) {
  if (function.isExternal())
    return blameOp(function,
                   ref::makeError("@{} has no body", function.getName()));
  Frame frame;
  frame.define(function.getArguments(), inputs);
  Block &body = function.front();
  for (Operation &op : body.without_terminator()) {
    Results results = runOp(&op, frame.use(op.getOperands()), depth);
    if (!results)
      return results;
    frame.define(op.getResults(), *results);
  }
  Operation *terminator = body.getTerminator();
  if (!isa<func::ReturnOp>(terminator))
    return blameOp(terminator,
                   ref::makeError("the interpreter cannot run a branch"));
  return frame.use(terminator->getOperands());
}

Results interpret(func::FuncOp function, ArrayRef<Tensor> inputs) {
  if (llvm::Error error =
          checkTypes("input", inputs, function.getArgumentTypes()))
    return blameOp(function, std::move(error));
  return runFunction(function, inputs, /*depth=*/0);
}

} // namespace mlir::tx
