// Finds each rewrite, and the rule behind it.
//
// A pattern's edit is what changes during its action. Folds fire no action, so
// they are among the edits between two actions: the ops that were touched there
// are folded again on a copy, one by one. What that leaves is the pass's own.

#include "tensor-opt/Check/RewriteChecker.h"

#include "Change.h"
#include "Snapshot.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "tensor-opt/Dialect/Tx/IR/InexactRewrite.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <memory>
#include <optional>
#include <vector>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::check;

class RewriteChecker::Handler {
public:
  explicit Handler(RewriteChecker &checker) : checker(checker) {}

  void handle(function_ref<void()> transform, const tracing::Action &action);

private:
  struct Watched {
    std::vector<uintptr_t> fingerprint;
    std::optional<Snapshot> snapshot;
  };

  void runPass(function_ref<void()> transform,
               const PassExecutionAction &action);
  void runPattern(function_ref<void()> transform,
                  const tracing::Action &action);
  void runInexact(function_ref<void()> transform,
                  const tracing::Action &action);
  std::optional<Snapshot> update(Operation *function);
  void catchUp(Operation *function);
  void replayFolds(Snapshot &replay, const Snapshot &actual);
  void record(const std::string &rule, Operation *op, const Verdict &verdict);

  RewriteChecker &checker;
  DenseMap<Operation *, Watched> functions;
  std::vector<uintptr_t> fingerprint;
  SmallVector<const Pass *> passes;
  bool isInPattern = false;
};

void RewriteChecker::Handler::handle(function_ref<void()> transform,
                                     const tracing::Action &action) {
  // Whatever a pattern sets off is part of its own edit.
  if (isInPattern)
    return transform();
  if (const auto *pass = dyn_cast<PassExecutionAction>(&action))
    runPass(transform, *pass);
  else if (action.getTag() == ApplyPatternAction::tag)
    runPattern(transform, action);
  else if (action.getTag() == InexactRewriteAction::tag)
    runInexact(transform, action);
  else
    transform();
  if (passes.empty())
    functions.clear();
}

void RewriteChecker::Handler::runPass(function_ref<void()> transform,
                                      const PassExecutionAction &action) {
  auto catchUpAll = [&] {
    action.getOp()->walk([&](FunctionOpInterface op) { catchUp(op); });
  };
  catchUpAll();
  passes.push_back(&action.getPass());
  transform();
  catchUpAll();
  passes.pop_back();
}

void RewriteChecker::Handler::runPattern(function_ref<void()> transform,
                                         const tracing::Action &action) {
  auto *op = cast<Operation *>(action.getContextIRUnits().front());
  Operation *function = op->getParentOfType<FunctionOpInterface>();
  if (!function)
    return transform();
  catchUp(function);
  isInPattern = true;
  transform();
  isInPattern = false;
  std::optional<Snapshot> before = update(function);
  if (!before)
    return;

  // The action shows its pattern only in print.
  std::string text;
  llvm::raw_string_ostream os(text);
  action.print(os);
  Operation *root = before->findCopy(op);
  std::string rule = getRuleName(StringRef(text).split("pattern: ").second);
  if (rule.empty())
    rule = llvm::formatv("unnamed pattern on {}", root->getName());
  record(rule, root,
         judgeChange(*before, *functions[function].snapshot, root, checker.seed)
             .value_or(Verdict::unchecked("it replaced no value in use")));
}

void RewriteChecker::Handler::runInexact(function_ref<void()> transform,
                                         const tracing::Action &action) {
  auto *op = cast<Operation *>(action.getContextIRUnits().front());
  Operation *function = op->getParentOfType<FunctionOpInterface>();
  if (!function)
    return transform();
  catchUp(function);
  transform();
  if (update(function))
    record(action.getTag().str(), function,
           Verdict::unchecked("it may change rounding"));
}

/// Renews the snapshot of `function` if it has changed, and returns the old
/// one.
std::optional<Snapshot> RewriteChecker::Handler::update(Operation *function) {
  Watched &watched = functions[function];
  takeFingerprint(function, fingerprint);
  if (fingerprint == watched.fingerprint)
    return std::nullopt;
  std::swap(fingerprint, watched.fingerprint);
  return std::exchange(watched.snapshot, Snapshot(function));
}

/// Checks what happened to `function` outside any pattern.
void RewriteChecker::Handler::catchUp(Operation *function) {
  std::optional<Snapshot> before = update(function);
  const Snapshot &after = *functions[function].snapshot;
  // A new function may have the address of an erased one.
  if (!before || passes.empty() || !after.find(*before, before->getFunction()))
    return;
  if (before->isWhole() && after.isWhole())
    replayFolds(*before, after);
  const Pass *pass = passes.back();
  StringRef name =
      pass->getArgument().empty() ? pass->getName() : pass->getArgument();
  if (auto verdict = judgeChange(*before, after, nullptr, checker.seed))
    record(("pass " + name).str(), before->getFunction(), *verdict);
}

/// Folds `op` as a driver would. Fails if that changes nothing.
static LogicalResult fold(Snapshot &snapshot, Operation *op,
                          bool &changesType) {
  SmallVector<OpFoldResult> folded;
  if (failed(op->fold(folded)))
    return failure();
  if (folded.empty())
    return success();
  OpBuilder builder(op);
  SmallVector<Value> values;
  for (auto [result, type] : llvm::zip_equal(folded, op->getResultTypes())) {
    auto value = dyn_cast<Value>(result);
    if (!value) {
      Operation *constant = op->getDialect()->materializeConstant(
          builder, cast<Attribute>(result), type, op->getLoc());
      if (!constant)
        return failure();
      value = constant->getResult(0);
    }
    changesType |= value.getType() != type;
    values.push_back(value);
  }
  op->replaceAllUsesWith(values);
  snapshot.erase(op);
  return success();
}

/// The whole function around `op`, for a fault that needs no inputs.
static std::string printFunction(Operation *op) {
  return llvm::formatv(
      "{}\n", *op->getParentOfType<FunctionOpInterface>().getOperation());
}

/// Brings `replay` closer to `actual` by folds, and checks each.
void RewriteChecker::Handler::replayFolds(Snapshot &replay,
                                          const Snapshot &actual) {
  SmallVector<Operation *> ops;
  replay.getFunction()->walk([&](Operation *op) {
    if (op->getNumResults() != 0 && !matchPattern(op, m_Constant()))
      ops.push_back(op);
  });
  std::optional<Snapshot> before;
  for (Operation *op : ops) {
    // An op that was folded in place may fold again.
    while (!op->use_empty() && !isUntouched(replay, op, actual)) {
      if (!before)
        before = replay.clone();
      Operation *root = before->find(replay, op);
      bool changesType = false;
      if (failed(fold(replay, op, changesType)))
        break;
      std::optional<Verdict> verdict =
          judgeChange(*before, replay, root, checker.seed);
      if (changesType && (!verdict || verdict->kind != Verdict::Failed))
        verdict = {Verdict::Failed, "a result has another type",
                   printFunction(root)};
      if (verdict)
        record(llvm::formatv("fold of {}", root->getName()), root, *verdict);
      bool isGone = !replay.find(*before, root);
      before.reset();
      if (isGone || !verdict)
        break;
    }
  }
}

void RewriteChecker::Handler::record(const std::string &rule, Operation *op,
                                     const Verdict &verdict) {
  RuleTally &tally = checker.tallies[rule];
  if (verdict.kind == Verdict::Passed) {
    ++tally.passed;
  } else if (verdict.kind == Verdict::Unchecked) {
    ++tally.unchecked[verdict.reason];
  } else if (tally.failed++ == 0) {
    std::string heading = llvm::formatv("error: {} is wrong on {}\n{}", rule,
                                        describeOp(op), verdict.reason);
    for (StringRef line : llvm::split(heading, '\n'))
      checker.faults << "// " << line << "\n";
    checker.faults << "module {\n" << verdict.reproducer << "}\n";
  }
}

void RewriteChecker::attach(MLIRContext &context) {
  context.disableMultithreading();
  context.loadDialect<arith::ArithDialect, func::FuncDialect>();
  context.registerActionHandler(
      [handler = std::make_shared<Handler>(*this)](
          function_ref<void()> transform, const tracing::Action &action) {
        handler->handle(transform, action);
      });
}

bool RewriteChecker::hasFaults() const {
  return llvm::any_of(llvm::make_second_range(tallies),
                      [](const RuleTally &tally) { return tally.failed > 0; });
}

void RewriteChecker::printSummary(raw_ostream &os) const {
  constexpr const char *kRow = "// {,7} {,7} {,9}  {}\n";
  os << llvm::formatv(kRow, "passed", "failed", "unchecked", "rule");
  int64_t allPassed = 0, allFailed = 0, allUnchecked = 0;
  for (const auto &[rule, tally] : tallies) {
    int64_t unchecked = llvm::sum_of(llvm::make_second_range(tally.unchecked));
    os << llvm::formatv(kRow, tally.passed, tally.failed, unchecked, rule);
    allPassed += tally.passed;
    allFailed += tally.failed;
    allUnchecked += unchecked;
  }
  os << llvm::formatv(kRow, allPassed, allFailed, allUnchecked, "in all");
  for (const auto &[rule, tally] : tallies)
    for (const auto &[reason, count] : tally.unchecked)
      os << llvm::formatv("// unchecked: {} ({}): {}\n", rule, count, reason);
}

std::string tx::getRuleName(StringRef debugName) {
  std::string name = debugName.str();
  // Clang's and GCC's spellings of an anonymous namespace, and our own.
  for (StringRef noise : {"(anonymous namespace)::", "{anonymous}::", "mlir::"})
    for (size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
      name.erase(at, noise.size());
  return name;
}
