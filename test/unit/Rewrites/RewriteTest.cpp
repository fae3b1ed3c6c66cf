// The fixture that runs a function before and after the rewriting passes.

#include "RewriteTest.h"

#include "mlir/IR/OperationSupport.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/DebugStringHelper.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest-spi.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// A pass that tries more patterns than this on one small function is in a
/// loop.
static constexpr int64_t kMaxSteps = 1'000'000;

namespace {
struct Execution {
  SmallVector<Tensor> results;
  size_t bytesWritten = 0;
};
} // namespace

static bool isComputed(Operation &op) {
  return isa<TxDialect>(op.getDialect()) && !isa<ConstantOp>(op);
}

static llvm::Expected<Execution> execute(func::FuncOp function,
                                         ArrayRef<Tensor> inputs) {
  DenseMap<Value, Tensor> values;
  auto define = [&](ValueRange names, ArrayRef<Tensor> tensors) {
    for (auto [name, tensor] : llvm::zip_equal(names, tensors))
      values.try_emplace(name, tensor);
  };
  auto getOperands = [&](Operation &op) {
    return llvm::map_to_vector(op.getOperands(),
                               [&](Value name) { return values.at(name); });
  };
  Execution execution;
  define(function.getArguments(), inputs);
  for (Operation &op : function.front().without_terminator()) {
    auto results = evaluateOp(&op, getOperands(op));
    if (!results)
      return results.takeError();
    define(op.getResults(), *results);
    if (isComputed(op) && !isa<ReshapeOp>(op))
      for (const Tensor &result : *results)
        execution.bytesWritten += result.getNumBytes();
  }
  execution.results = getOperands(function.front().back());
  return execution;
}

/// Copies of `inputs` in which one dynamic size at a time is 0, 1 or larger.
static SmallVector<SmallVector<Tensor>> varySizes(func::FuncOp function,
                                                  ArrayRef<Tensor> inputs) {
  SmallVector<SmallVector<Tensor>> variants;
  for (auto [k, type] : llvm::enumerate(function.getArgumentTypes())) {
    for (int64_t axis : llvm::seq(inputs[k].getRank())) {
      if (!cast<ShapedType>(type).isDynamicDim(axis))
        continue;
      Dims dims(inputs[k].getShape());
      for (int64_t size : Dims{0, 1, dims[axis] + 2}) {
        dims[axis] = size;
        variants.emplace_back(inputs)[k] = makeDistinct(dims, k);
      }
    }
  }
  return variants;
}

RewriteTest::RewriteTest() {
  context.loadDialect<TxDialect, func::FuncDialect>();
  canonicalize.addPass(createCanonicalizerPass());
  simplify.addPass(createSimplifyPass());
  context.registerActionHandler(
      [this](function_ref<void()> step, const tracing::Action &) {
        if (++numSteps > kMaxSteps)
          llvm::report_fatal_error("the pass does not terminate on\n" +
                                   Twine(debugString(current)));
        step();
      });
}

void RewriteTest::TearDown() {
  RecordProperty("programs", numChecked);
  if (faults.empty())
    return;
  constexpr size_t kMaxShown = 4;
  std::string text;
  for (const auto &fault : llvm::make_range(
           faults.begin(),
           std::next(faults.begin(), std::min(faults.size(), kMaxShown))))
    text += "\n" + fault.second;
  ADD_FAILURE() << faults.size() << " faults in " << numChecked
                << " programs. The shortest:" << text;
  faults.clear();
}

void RewriteTest::report(const Twine &fault, func::FuncOp before,
                         func::FuncOp after) {
  std::string program = debugString(before);
  faults.emplace(program.size(),
                 ("// " + fault + "\n" + program +
                  (after ? "\n// became\n" + debugString(after) : ""))
                     .str());
}

OwningOpRef<func::FuncOp> RewriteTest::rewrite(PassManager &passes,
                                               func::FuncOp function) {
  current = function;
  numSteps = 0;
  OwningOpRef<func::FuncOp> copy = function.clone();
  if (succeeded(passes.run(*copy)))
    return copy;
  report("the pass fails", function, *copy);
  return {};
}

void RewriteTest::check(func::FuncOp function, ArrayRef<Tensor> inputs,
                        int64_t maxOps) {
  ++numChecked;
  if (failed(verify(function)))
    return report("the generated program is malformed", function);
  OwningOpRef<func::FuncOp> canonical = rewrite(canonicalize, function);
  OwningOpRef<func::FuncOp> simple = rewrite(simplify, function);
  if (!canonical || !simple)
    return;

  auto compare = [&](ArrayRef<Tensor> arguments, const Execution &expected) {
    for (func::FuncOp rewritten : {*canonical, *simple}) {
      auto fail = [&](const Twine &fault) {
        report((rewritten == *simple ? "--tx-simplify " : "--canonicalize ") +
                   fault + " on " +
                   llvm::join(llvm::map_range(arguments,
                                              [](const Tensor &argument) {
                                                return argument.describeType();
                                              }),
                              ", "),
               function, rewritten);
      };
      llvm::Expected<Execution> actual = execute(rewritten, arguments);
      if (!actual)
        fail("gives the error \"" + toString(actual.takeError()) + "\"");
      else if (!llvm::equal(actual->results, expected.results, haveSameBits))
        fail("changes the results");
      else if (rewritten == *simple &&
               actual->bytesWritten > expected.bytesWritten)
        fail("raises the bytes written");
    }
  };
  llvm::Expected<Execution> expected = execute(function, inputs);
  if (!expected)
    return report(toString(expected.takeError()), function);
  compare(inputs, *expected);
  if (variesSizes)
    for (ArrayRef<Tensor> variant : varySizes(function, inputs))
      if (auto valid = llvm::expectedToOptional(execute(function, variant)))
        compare(variant, *valid);

  if (llvm::count_if(simple->front(), isComputed) > maxOps)
    report("more than " + Twine(maxOps) + " ops remain", function, *simple);
  OwningOpRef<func::FuncOp> again = rewrite(simplify, *simple);
  if (again && !OperationEquivalence::isEquivalentTo(
                   *simple, *again, OperationEquivalence::IgnoreLocations))
    report("a second --tx-simplify changes the program", *simple, *again);
}

namespace {
/// Takes every op that keeps its input's type for an identity.
struct DropSameTypedOps : PassWrapper<DropSameTypedOps, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DropSameTypedOps)

  void runOnOperation() override {
    getOperation()->walk([](ShapeRuleOpInterface op) {
      if (op->getOperand(0).getType() == op->getResult(0).getType())
        op->getResult(0).replaceAllUsesWith(op->getOperand(0));
    });
  }
};
} // namespace

TEST_F(RewriteTest, CatchesAWrongRule) {
  canonicalize.addPass(std::make_unique<DropSameTypedOps>());
  Graph graph(context);
  check(graph.finish(graph.flip(graph.addInput(3), 0)), graph.getInputs());
  EXPECT_NONFATAL_FAILURE(TearDown(), "--canonicalize changes the results");
}
