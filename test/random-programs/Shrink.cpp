// Tries smaller sizes, and then edits that each take something away.

#include "Shrink.h"

#include "Generate.h"
#include "Predict.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Interpreter/Interpreter.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// Changes `program` at `op`, in the `way`th of the ways that there are. False
/// if there is no such way.
using Edit = bool (*)(Program &program, Operation *op, unsigned way);

static bool isOutermost(Operation *op) {
  return isa<func::FuncOp>(op->getParentOp());
}

static SmallVector<Value> getReturned(const Program &program) {
  return program.getFunction().front().getTerminator()->getOperands();
}

static bool returnOnly(Program &program, Operation *op, unsigned way) {
  if (!isOutermost(op) || way >= op->getNumResults() ||
      !isa<TensorType>(op->getResult(way).getType()) || isa<ConstantOp>(op))
    return false;
  program.setResults(Value(op->getResult(way)));
  return true;
}

static bool dropResult(Program &program, Operation *op, unsigned way) {
  if (!isa<func::ReturnOp>(op) || op->getNumOperands() < 2 ||
      way >= op->getNumOperands())
    return false;
  op->eraseOperand(way);
  return true;
}

static bool dropAssert(Program &program, Operation *op, unsigned way) {
  if (!isa<AssertOp>(op) || way > 0)
    return false;
  op->erase();
  return true;
}

/// Passes in the first value that a result has.
static bool replaceByInput(Program &program, Operation *op, unsigned way) {
  if (way >= op->getNumResults() || op->getNumOperands() == 0)
    return false;
  Value result = op->getResult(way);
  std::optional<Tensor> value;
  auto observe = [&](Operation *user, ArrayRef<Tensor> tensors) {
    for (auto [operand, tensor] : llvm::zip_equal(user->getOperands(), tensors))
      if (operand == result && !value)
        value = tensor;
    return llvm::Error::success();
  };
  func::FuncOp function = program.getFunction();
  llvm::cantFail(interpret(function, program.calls.front(), observe));
  if (value) {
    result.replaceAllUsesWith(
        function.front().addArgument(result.getType(), op->getLoc()));
    program.calls.front().push_back(*value);
  }
  return true;
}

static bool replaceByOperand(Program &program, Operation *op, unsigned way) {
  if (op->getNumResults() != 1 || way >= op->getNumOperands())
    return false;
  if (op->getOperand(way).getType() == op->getResult(0).getType())
    op->getResult(0).replaceAllUsesWith(op->getOperand(way));
  return true;
}

/// Runs one branch, or a loop's body once.
static bool replaceByRegion(Program &program, Operation *op, unsigned way) {
  if (way >= op->getNumRegions())
    return false;
  Block &block = op->getRegion(way).front();
  SmallVector<Value> arguments = op->getOperands();
  if (isa<scf::ForOp>(op))
    arguments.erase(arguments.begin() + 1, arguments.begin() + 3);
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  OpBuilder builder(op);
  for (Operation &inner : block.without_terminator())
    builder.clone(inner, mapping);
  for (auto [result, yielded] : llvm::zip_equal(
           op->getResults(),
           block.getTerminator()->getOperands().take_back(op->getNumResults())))
    result.replaceAllUsesWith(mapping.lookupOrDefault(yielded));
  op->erase();
  return true;
}

/// The dynamic sizes of an argument become static.
static bool pinArgument(Program &program, Operation *op, unsigned way) {
  Block &body = program.getFunction().front();
  if (!isa<func::ReturnOp>(op) || way >= body.getNumArguments())
    return false;
  if (isa<TensorType>(body.getArgument(way).getType()))
    body.getArgument(way).setType(
        getTensorType(op->getContext(), program.calls.front()[way]));
  return true;
}

/// The ops in the order in which they end.
static SmallVector<Operation *> listOps(const Program &program) {
  SmallVector<Operation *> ops;
  program.getFunction().front().walk([&](Operation *op) { ops.push_back(op); });
  return ops;
}

/// What shrinking lowers, in this order.
static auto measure(const Program &program) {
  size_t numDynamic = 0;
  for (Type type : program.getFunction().getArgumentTypes())
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      numDynamic += tensor.getNumDynamicDims();
  return std::tuple(listOps(program).size(), getReturned(program).size(),
                    numDynamic);
}

static bool isValid(const Program &program) {
  ScopedDiagnosticHandler silence(program.getFunction().getContext(),
                                  [](Diagnostic &) {});
  return succeeded(verify(*program.module)) &&
         predict(program.getFunction(), program.calls.front());
}

/// Makes `edit` wherever the fault stays. False if that is nowhere.
static bool applyEdit(Program &program, Edit edit,
                      function_ref<bool(const Program &)> showsFault) {
  bool hasShrunk = false;
  for (size_t k = 0; k < listOps(program).size(); ++k) {
    for (unsigned way = 0;; ++way) {
      Program candidate = program.clone();
      if (!edit(candidate, listOps(candidate)[k], way))
        break;
      candidate.setResults(getReturned(candidate));
      if (measure(candidate) < measure(program) && isValid(candidate) &&
          showsFault(candidate)) {
        program = std::move(candidate);
        hasShrunk = true;
        break;
      }
    }
  }
  return hasShrunk;
}

/// `program` with the first call that shows the fault alone.
static std::optional<Program>
keepOneCall(const Program &program,
            function_ref<bool(const Program &)> showsFault) {
  for (const Tensors &inputs : program.calls) {
    Program candidate = {program.module.get().clone(), {inputs}};
    if (showsFault(candidate))
      return candidate;
  }
  return std::nullopt;
}

Program test::shrink(MLIRContext &context, uint64_t seed,
                     function_ref<bool(const Program &)> showsFault) {
  std::optional<Program> program;
  constexpr int64_t kMaxSizes[] = {2, 3, 5, 9, 17, 33, 129, INT64_MAX};
  for (int64_t maxSize : kMaxSizes)
    if (!program)
      program = keepOneCall(generate(context, seed, maxSize), showsFault);
  if (!program)
    return generate(context, seed);
  for (bool hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (Edit edit : {dropAssert, returnOnly, dropResult, replaceByRegion,
                      replaceByInput, replaceByOperand, pinArgument})
      hasShrunk |= applyEdit(*program, edit, showsFault);
  }
  return std::move(*program);
}
