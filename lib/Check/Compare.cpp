// Runs two functions on the same inputs.

#include "Compare.h"

#include "Inputs.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <optional>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::check;

/// A comparison ends after this many valid inputs, or this many in all, or
/// once it has had a valid one and computed this many elements.
static constexpr int kValidRuns = 32;
static constexpr int kMaxRuns = 1000;
static constexpr int64_t kElementBudget = 1 << 20;

/// A loop may never end, so a run is given up after this many ops in regions.
/// Each counts as some elements.
static constexpr int64_t kMaxNestedSteps = 1 << 12;
static constexpr int64_t kStepElements = 64;

/// A reproducer leaves out the elements of larger inputs.
static constexpr int64_t kMaxPrintedElements = 256;

namespace {
struct Run {
  enum Status : uint8_t { Succeeded, Failed, TooLarge };

  Status status = Succeeded;
  SmallVector<Tensor> results = {};
  std::string error = {};
  int64_t opsDone = 0;
  int64_t elements = 0;
};
} // namespace

/// Asks the shape rule, so that a huge result is never computed.
static bool hasTooLargeResult(Operation *op, ArrayRef<Tensor> operands) {
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (!rule || cast<ShapedType>(op->getResult(0).getType()).hasStaticShape())
    return llvm::any_of(op->getResultTypes(), [](Type type) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      return tensor && isTooLarge(tensor.getShape());
    });

  Block block;
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&block);
  SmallVector<Value> known;
  for (auto [operand, type] :
       llvm::zip_equal(operands, op->getOperandTypes())) {
    if (auto tensor = dyn_cast<TensorType>(type))
      known.push_back(
          block.addArgument(tensor.clone(operand.getShape()), op->getLoc()));
    else
      known.push_back(arith::ConstantOp::create(builder, op->getLoc(),
                                                toAttribute(operand, type)));
  }
  SizeBuilder b = SizeBuilder::forAnalysis();
  FailureOr<Shape> shape = rule.computeShape(b, known);
  return succeeded(shape) && isTooLarge(getStaticShape(*shape));
}

static Run run(func::FuncOp function, ArrayRef<Tensor> inputs) {
  Run run;
  int64_t steps = 0;
  DenseSet<Value> counted;
  auto observe = [&](Operation *op, ArrayRef<Tensor> operands) -> llvm::Error {
    for (auto [value, operand] : llvm::zip_equal(op->getOperands(), operands))
      if (counted.insert(value).second)
        run.elements += operand.getNumElements();
    bool isNested = op->getParentOp() != function;
    if (isNested) {
      ++steps;
      run.elements += kStepElements;
    }
    run.opsDone += !isNested;
    if (steps <= kMaxNestedSteps && !hasTooLargeResult(op, operands))
      return llvm::Error::success();
    run.status = Run::TooLarge;
    return llvm::createStringError("too large");
  };
  llvm::Expected<SmallVector<Tensor>> results =
      interpret(function, inputs, observe);
  // The last op to start was the terminator, or did not finish.
  --run.opsDone;
  if (results) {
    run.results = std::move(*results);
    return run;
  }
  run.error = llvm::toString(results.takeError());
  if (run.status != Run::TooLarge)
    run.status = Run::Failed;
  return run;
}

static Attribute getElement(MLIRContext *context, const Tensor &tensor,
                            int64_t index) {
  return toElementsAttr(context, tensor).getValues<Attribute>()[index];
}

static std::optional<std::string>
findDifference(MLIRContext *context, const Run &before, const Run &after) {
  if (after.status == Run::Failed)
    return "a valid run now fails: " + after.error;
  for (auto [number, old, now] :
       llvm::enumerate(before.results, after.results)) {
    if (old.describeType() != now.describeType())
      return llvm::formatv("result {} was {}, and is now {}", number,
                           old.describeType(), now.describeType());
    std::byte *end = old.getData() + old.getNumBytes();
    std::byte *first = std::mismatch(old.getData(), end, now.getData()).first;
    if (first == end)
      continue;
    int64_t index =
        (first - old.getData()) / getByteWidth(old.getElementType());
    return llvm::formatv("element {} of result {} was {}, and is now {}", index,
                         number, getElement(context, old, index),
                         getElement(context, now, index));
  }
  return std::nullopt;
}

/// The verifier's complaint, if it has one.
static std::optional<std::string> findInvalidity(func::FuncOp function) {
  std::optional<std::string> message;
  ScopedDiagnosticHandler handler(
      function.getContext(), [&](Diagnostic &error) { message = error.str(); });
  return failed(verify(function)) ? message : std::nullopt;
}

/// A function on its own prints without the elements of its resources.
static OwningOpRef<func::FuncOp> inlineResources(func::FuncOp function) {
  OwningOpRef<func::FuncOp> copy = function.clone();
  AttrTypeReplacer replacer;
  replacer.addReplacement([](DenseResourceElementsAttr resource) -> Attribute {
    std::optional<Tensor> value = llvm::expectedToOptional(toTensor(resource));
    if (!value)
      return resource;
    return toAttribute(*value, resource.getType());
  });
  replacer.recursivelyReplaceElementsIn(*copy);
  return copy;
}

static Verdict fail(std::string reason, ArrayRef<func::FuncOp> functions,
                    ArrayRef<Tensor> inputs) {
  std::string text;
  llvm::raw_string_ostream os(text);
  func::FuncOp first = functions.front();
  for (auto [number, input] : llvm::enumerate(inputs)) {
    os << "// %arg" << number << " = ";
    if (input.getNumElements() > kMaxPrintedElements)
      os << "some " << getTensorType(first.getContext(), input);
    else
      os << toAttribute(input, first.getArgumentTypes()[number]);
    os << "\n";
  }
  for (func::FuncOp function : functions)
    os << *inlineResources(function) << "\n";
  return {Verdict::Failed, std::move(reason), std::move(text)};
}

Verdict tx::check::compare(func::FuncOp before, func::FuncOp after,
                           uint64_t seed) {
  if (findInvalidity(before))
    return Verdict::unchecked("the original does not verify");
  if (std::optional<std::string> error = findInvalidity(after))
    return fail("the result does not verify: " + *error, before, {});
  if (!llvm::all_of(before.getArgumentTypes(), canMakeInput))
    return Verdict::unchecked("an input has a type that cannot be made up");

  InputSearch search(before, seed);
  int validRuns = 0, failedRuns = 0, largeRuns = 0;
  int64_t elements = 0;
  int maxRuns = before.getNumArguments() == 0 ? 1 : kMaxRuns;
  for (int i = 0; i < maxRuns && validRuns < kValidRuns &&
                  elements < kElementBudget * (validRuns ? 1 : 16);
       ++i) {
    std::optional<SmallVector<Tensor>> inputs = search.makeInputs();
    Run old = inputs ? run(before, *inputs) : Run{.status = Run::TooLarge};
    elements += old.elements;
    if (old.status != Run::Succeeded) {
      ++(old.status == Run::TooLarge ? largeRuns : failedRuns);
      search.retry(old.opsDone);
      continue;
    }
    search.restart();
    Run now = run(after, *inputs);
    if (now.status == Run::TooLarge) {
      ++largeRuns;
      continue;
    }
    if (auto difference = findDifference(before.getContext(), old, now))
      return fail(*difference, {before, after}, *inputs);
    ++validRuns;
  }
  if (validRuns > 0)
    return {};
  return Verdict::unchecked(largeRuns > failedRuns
                                ? "a tensor is too large or a loop too long"
                                : "no valid input was found");
}
