// Finds what differs between two snapshots, and judges it.
//
// The values that an edit replaced are cut out with their producers, as two
// functions of the same inputs. The first cut is close, and so costs the same
// in a program of any length. A rule may have looked further up, so a failure
// counts only if it holds with all the producers too, and then with the other
// ops whose success may tell something about sizes.

#include "Change.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::check;

/// The close cut takes this many levels of the producers that both sides share.
static constexpr int kContextDepth = 2;

static bool hasSameForm(Operation *lhs, Operation *rhs) {
  return lhs->getNumOperands() == rhs->getNumOperands() &&
         llvm::equal(lhs->getResultTypes(), rhs->getResultTypes()) &&
         lhs->getRawDictionaryAttrs() == rhs->getRawDictionaryAttrs() &&
         lhs->getName().compareOpProperties(lhs->getPropertiesStorage(),
                                            rhs->getPropertiesStorage());
}

/// Drivers merge and move constants all the time, so those count by value.
static bool isSameValue(const Snapshot &from, Value value, const Snapshot &to,
                        Value other) {
  Attribute lhs, rhs;
  if (matchPattern(value, m_Constant(&lhs)) &&
      matchPattern(other, m_Constant(&rhs)))
    return lhs == rhs;
  return to.find(from, value) == other;
}

bool tx::check::isUntouched(const Snapshot &from, Operation *op,
                            const Snapshot &to) {
  Operation *other = to.find(from, op);
  return other && hasSameForm(op, other) &&
         llvm::equal(op->getOperands(), other->getOperands(),
                     [&](Value lhs, Value rhs) {
                       return isSameValue(from, lhs, to, rhs);
                     });
}

static Verdict unknownOp(Operation *op) {
  return Verdict::unchecked("the interpreter does not know " +
                            op->getName().getStringRef());
}

namespace {

/// The program before the edit, or after it.
struct Side {
  const Snapshot &snapshot;
  /// Each must equal its like on the other side.
  SmallVector<Value> outputs = {};
  /// The ops with effects that only this side has, and the producers of those
  /// and of the outputs.
  SetVector<Operation *> ops = {};
};

class Change {
public:
  Change(const Snapshot &before, const Snapshot &after, Operation *root)
      : before{before}, after{after}, root(root) {}

  std::optional<Verdict> judge(uint64_t seed);

private:
  void findOutputs();
  bool isStillUsed(Operation *old, Operation *now);
  void addOutputs(Operation *old, Operation *now);
  void addProducers(Side &side);
  bool addPremises();
  Operation *findUnknownOp();
  SetVector<Operation *> getCloseCut();
  Verdict compareCut(const SetVector<Operation *> &oldOps, uint64_t seed);
  Verdict judgeAround(Operation *unknown, uint64_t seed);
  bool mayHaveSeenThrough(Value input);

  /// The untouched op of `before` that `now` is, or null.
  Operation *findShared(Operation *now) {
    return isUntouched(after.snapshot, now, before.snapshot)
               ? before.snapshot.find(after.snapshot, now)
               : nullptr;
  }

  Side before, after;
  Operation *root;
};

} // namespace

/// Whether some user of `old` is a user of `now`. If not, the users
/// answer for the change, and `now` may be a new op at a freed address.
bool Change::isStillUsed(Operation *old, Operation *now) {
  return llvm::any_of(old->getUses(), [&](OpOperand &use) {
    Operation *user = after.snapshot.find(before.snapshot, use.getOwner());
    return user && llvm::is_contained(now->getUsers(), user);
  });
}

void Change::addOutputs(Operation *old, Operation *now) {
  auto add = [&](Value lhs, Value rhs) {
    if (!llvm::is_contained(llvm::zip(before.outputs, after.outputs),
                            std::tuple(lhs, rhs))) {
      before.outputs.push_back(lhs);
      after.outputs.push_back(rhs);
    }
  };
  // An op that only uses what was replaced might hide the difference, so its
  // operands are compared. One that was itself edited may have other operands.
  bool wasEdited = old == root || !hasSameForm(old, now);
  SmallVector<std::pair<Value, Value>> replaced;
  for (auto [lhs, rhs] : llvm::zip(old->getOperands(), now->getOperands())) {
    if (isSameValue(before.snapshot, lhs, after.snapshot, rhs))
      continue;
    replaced.emplace_back(lhs, rhs);
    wasEdited |= old->getNumResults() != 0 && canEvaluate(old) &&
                 (!root || after.snapshot.find(before.snapshot, lhs));
  }
  if (!wasEdited) {
    for (auto [lhs, rhs] : replaced)
      add(lhs, rhs);
    return;
  }
  before.ops.insert(old);
  after.ops.insert(now);
  for (auto [lhs, rhs] : llvm::zip_equal(old->getResults(), now->getResults()))
    add(lhs, rhs);
}

void Change::findOutputs() {
  Operation *function = before.snapshot.getFunction();
  function->walk([&](Operation *old) {
    if (old == function || isUntouched(before.snapshot, old, after.snapshot))
      return;
    Operation *now = after.snapshot.find(before.snapshot, old);
    bool matters = !wouldOpBeTriviallyDead(old);
    if (now && (matters || old == root || isStillUsed(old, now)))
      addOutputs(old, now);
    else if (matters)
      before.ops.insert(old);
  });
  after.snapshot.getFunction()->walk([&](Operation *now) {
    if (!before.snapshot.find(after.snapshot, now) &&
        !wouldOpBeTriviallyDead(now))
      after.ops.insert(now);
  });
}

/// Stops at the ops that the interpreter does not know, if they are on both
/// sides: their results become inputs.
void Change::addProducers(Side &side) {
  const Snapshot &other = (&side == &before ? after : before).snapshot;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (Operation *op = value.getDefiningOp();
          op && (canEvaluate(op) || !other.find(side.snapshot, op)))
        side.ops.insert(op);
  };
  add(side.outputs);
  // The set grows meanwhile.
  for (size_t next = 0; next < side.ops.size();)
    add(side.ops[next++]->getOperands());
}

/// Whether the type of `value` leaves a size open, or it may be a size itself.
static bool hasOpenSize(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return !type || !type.hasStaticShape();
}

/// Adds the ops that always run with the edited one, and may refuse sizes.
/// Returns whether there were any more.
bool Change::addPremises() {
  size_t known = before.ops.size();
  Operation *function = before.snapshot.getFunction();
  function->walk([&](Operation *op) {
    bool alwaysRuns = op->getBlock() == &function->getRegion(0).front() ||
                      (root && op != function &&
                       op->getBlock()->findAncestorOpInBlock(*root));
    if (alwaysRuns && canEvaluate(op) && !isPure(op) &&
        llvm::any_of(op->getOperands(), hasOpenSize))
      before.ops.insert(op);
  });
  addProducers(before);
  return before.ops.size() > known;
}

Operation *Change::findUnknownOp() {
  if (root && !canEvaluate(root))
    return root;
  for (Operation *op : llvm::concat<Operation *const>(before.ops, after.ops))
    if (!canEvaluate(op))
      return op;
  return nullptr;
}

/// The ops of `before` that `after` does not need, and a little context.
SetVector<Operation *> Change::getCloseCut() {
  SetVector<Operation *> cut;
  SmallVector<Value> used(before.outputs);
  for (Operation *old : before.ops) {
    Operation *now = after.snapshot.find(before.snapshot, old);
    if (!after.ops.contains(now) || !findShared(now)) {
      cut.insert(old);
      llvm::append_range(used, old->getOperands());
    }
  }
  for (int depth = 0; !used.empty(); ++depth) {
    for (Value value : std::exchange(used, {})) {
      Operation *op = value.getDefiningOp();
      if (before.ops.contains(op) &&
          (depth < kContextDepth || op->getNumOperands() == 0) &&
          cut.insert(op))
        llvm::append_range(used, op->getOperands());
    }
  }
  return cut;
}

/// The values that `ops` and `outputs` take from elsewhere.
static SetVector<Value> getInputs(const SetVector<Operation *> &ops,
                                  ValueRange outputs) {
  SetVector<Value> inputs;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (!ops.contains(value.getDefiningOp()))
        inputs.insert(value);
  };
  for (Operation *op : ops)
    add(op->getOperands());
  add(outputs);
  return inputs;
}

static OwningOpRef<func::FuncOp> outline(Location loc, StringRef name,
                                         ValueRange inputs,
                                         const SetVector<Operation *> &ops,
                                         ValueRange outputs) {
  OpBuilder builder(loc.getContext());
  auto function = func::FuncOp::create(
      loc, name,
      builder.getFunctionType(inputs.getTypes(), outputs.getTypes()));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(inputs, function.getArguments());
  for (Operation *op : topologicalSort(ops))
    builder.clone(*op, mapping);
  func::ReturnOp::create(builder, loc,
                         llvm::map_to_vector(outputs, [&](Value output) {
                           return mapping.lookup(output);
                         }));
  return function;
}

/// Whether the rule may have known more of `input` than its type, from an op
/// that the interpreter does not know. Rules on evaluable ops are taken to ask
/// such an op for sizes at most.
bool Change::mayHaveSeenThrough(Value input) {
  if (auto argument = dyn_cast<BlockArgument>(input);
      argument && argument.getOwner()->isEntryBlock() &&
      argument.getOwner()->getParentOp() == before.snapshot.getFunction())
    return false;
  if (before.ops.contains(input.getDefiningOp()))
    return false;
  return !isa_and_present<EvaluateOpInterface>(root) || hasOpenSize(input);
}

Verdict Change::compareCut(const SetVector<Operation *> &oldOps,
                           uint64_t seed) {
  SetVector<Operation *> newOps;
  for (Operation *now : after.ops)
    if (Operation *old = findShared(now);
        !old || oldOps.contains(old) || now->getNumOperands() == 0)
      newOps.insert(now);

  auto otherInputs = [] {
    return Verdict::unchecked("the function's or a block's arguments changed");
  };
  SetVector<Value> oldInputs = getInputs(oldOps, before.outputs);
  for (Value input : getInputs(newOps, after.outputs)) {
    Value old = before.snapshot.find(after.snapshot, input);
    if (!old)
      return otherInputs();
    oldInputs.insert(old);
  }
  SmallVector<Value> newInputs;
  for (Value old : oldInputs) {
    newInputs.push_back(after.snapshot.find(before.snapshot, old));
    if (!newInputs.back() || newInputs.back().getType() != old.getType())
      return otherInputs();
  }

  Location loc = (root ? root : before.snapshot.getFunction())->getLoc();
  Verdict verdict = compare(
      *outline(loc, "before", oldInputs.getArrayRef(), oldOps, before.outputs),
      *outline(loc, "after", newInputs, newOps, after.outputs), seed);
  if (verdict.kind == Verdict::Failed)
    for (Value input : oldInputs)
      if (mayHaveSeenThrough(input))
        return judgeAround(input.getDefiningOp()
                               ? input.getDefiningOp()
                               : input.getParentBlock()->getParentOp(),
                           seed);
  return verdict;
}

/// A branch or loop cannot be cut out, so the whole functions are compared, if
/// the interpreter knows all that they hold.
Verdict Change::judgeAround(Operation *unknown, uint64_t seed) {
  auto old = dyn_cast<func::FuncOp>(before.snapshot.getFunction());
  auto now = dyn_cast<func::FuncOp>(after.snapshot.getFunction());
  if (!isInterpretedFlow(unknown) || !old ||
      old.getFunctionType() != now.getFunctionType())
    return unknownOp(unknown);
  Operation *other = nullptr;
  for (func::FuncOp function : {old, now})
    function.getBody().walk([&](Operation *op) {
      if (!canEvaluate(op) && !isInterpretedFlow(op) &&
          !isa<func::ReturnOp>(op))
        other = op;
    });
  if (other)
    return unknownOp(other);
  OwningOpRef<func::FuncOp> first = old.clone();
  OwningOpRef<func::FuncOp> second = now.clone();
  first->setName("before");
  second->setName("after");
  return compare(*first, *second, seed);
}

std::optional<Verdict> Change::judge(uint64_t seed) {
  findOutputs();
  if (before.outputs.empty() && before.ops.empty() && after.ops.empty())
    return std::nullopt;
  addProducers(after);
  // An op that was there already must succeed for the original to be valid.
  for (Operation *now : after.ops)
    if (Operation *old = findShared(now))
      before.ops.insert(old);
  addProducers(before);
  if (Operation *unknown = findUnknownOp())
    return judgeAround(unknown, seed);

  SetVector<Operation *> cut = getCloseCut();
  Verdict close = compareCut(cut, seed);
  if (close.kind == Verdict::Passed)
    return close;
  Verdict wide =
      cut.size() == before.ops.size() ? close : compareCut(before.ops, seed);
  if (wide.kind == Verdict::Failed && addPremises()) {
    if (Operation *unknown = findUnknownOp())
      return judgeAround(unknown, seed);
    wide = compareCut(before.ops, seed);
  }
  // The close cut makes the smaller reproducer.
  return wide.kind == close.kind ? close : wide;
}

std::optional<Verdict> tx::check::judgeChange(const Snapshot &before,
                                              const Snapshot &after,
                                              Operation *root, uint64_t seed) {
  if (!before.isWhole() || !after.isWhole())
    return Verdict::unchecked("the function is being converted");
  return Change(before, after, root).judge(seed);
}
