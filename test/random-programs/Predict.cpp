// Follows the interpreter through a function, and keeps each value's radius.

#include "Predict.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// The elements that all ops of a run may read. Each op counts as some more.
static constexpr int64_t kMaxElementsRead = 1 << 22;
static constexpr int64_t kElementsPerOp = 1 << 10;

namespace {
class Follower {
public:
  void define(ValueRange values, ArrayRef<Estimate> estimates) {
    for (auto [value, estimate] : llvm::zip_equal(values, estimates))
      radii[value] = estimate.radius;
  }

  /// False if the run should end.
  bool visit(Operation *op, ArrayRef<Tensor> tensors);

  SmallVector<Estimate> results;

private:
  bool visitFlow(Operation *op, ArrayRef<Estimate> operands);

  DenseMap<Value, std::optional<Tensor>> radii;
  int64_t elementsRead = 0;
};
} // namespace

/// Gives the carried operands to each place where they may arrive.
bool Follower::visitFlow(Operation *op, ArrayRef<Estimate> operands) {
  Operation *owner = op->getNumRegions() > 0 ? op : op->getParentOp();
  size_t numCarried = owner->getNumResults();
  if (auto loop = dyn_cast<scf::ForOp>(owner)) {
    define(loop.getRegionIterArgs(), operands.take_back(numCarried));
    define(loop.getResults(), operands.take_back(numCarried));
  } else if (auto loop = dyn_cast<scf::WhileOp>(owner)) {
    if (isa<scf::ConditionOp>(op)) {
      define(loop.getAfterArguments(), operands.drop_front());
      define(loop.getResults(), operands.drop_front());
    } else {
      numCarried = operands.size();
      define(loop.getBeforeArguments(), operands);
    }
  } else if (op == owner) {
    numCarried = 0;
  } else {
    define(owner->getResults(), operands);
  }
  return llvm::none_of(operands.drop_back(numCarried),
                       [](const Estimate &control) { return control.radius; });
}

bool Follower::visit(Operation *op, ArrayRef<Tensor> tensors) {
  SmallVector<Estimate> operands;
  elementsRead += kElementsPerOp;
  for (auto [value, tensor] : llvm::zip_equal(op->getOperands(), tensors)) {
    operands.push_back({tensor, radii.lookup(value)});
    elementsRead += tensor.getNumElements();
  }
  if (elementsRead > kMaxElementsRead)
    return false;
  if (isInterpretedFlow(op))
    return visitFlow(op, operands);
  if (isa<func::ReturnOp>(op))
    results = operands;
  if (op->getNumResults() == 0)
    return true;
  auto values = llvm::expectedToOptional(evaluateOp(op, tensors));
  std::optional<Estimate> result =
      values ? estimateResult(op, operands, values->front()) : std::nullopt;
  if (result)
    define(op->getResults(), *result);
  return result.has_value();
}

std::optional<SmallVector<Estimate>> test::predict(func::FuncOp function,
                                                   ArrayRef<Estimate> inputs) {
  Follower follower;
  follower.define(function.getArguments(), inputs);
  auto observe = [&](Operation *op, ArrayRef<Tensor> operands) -> llvm::Error {
    if (follower.visit(op, operands))
      return llvm::Error::success();
    return llvm::createStringError("there is no prediction");
  };
  auto values = llvm::map_to_vector(
      inputs, [](const Estimate &input) { return input.value; });
  if (!llvm::expectedToOptional(interpret(function, values, observe)))
    return std::nullopt;
  return follower.results;
}

std::optional<SmallVector<Estimate>> test::predict(func::FuncOp function,
                                                   ArrayRef<Tensor> inputs) {
  return predict(function, llvm::map_to_vector<4>(inputs, [](const Tensor &x) {
                   return Estimate{x};
                 }));
}
