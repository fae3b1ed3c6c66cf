// Clones several iterations of a kernel as one body.

#include "JamIterations.h"

#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/Builder/IndexSimplifier.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
using Copies = ArrayRef<IterationCopy *>;

class IterationJammer {
public:
  explicit IterationJammer(ImplicitLocOpBuilder &b)
      : b(b), simplifier(b.getInsertionBlock()
                             ->getParent()
                             ->getParentOfType<gpu::GPUFuncOp>()
                             .front(),
                         /*hasNoStores=*/true) {}

  void cloneOp(Operation &op, Copies copies);
  /// Returns what the copies yield, one after the other.
  SmallVector<Value> cloneBlock(Block &block, Copies copies);

private:
  SmallVector<Value> cloneBranch(scf::IfOp branch, Copies copies);
  SmallVector<Value> cloneLoop(scf::ForOp loop, Copies copies);
  void cloneWithRegions(Operation *op, Copies copies);

  ImplicitLocOpBuilder &b;
  IndexSimplifier simplifier;
};
} // namespace

static SmallVector<Value> lookUpInCopies(Copies copies, ValueRange values) {
  SmallVector<Value> found;
  for (IterationCopy *copy : copies)
    for (Value value : values)
      found.push_back(copy->mapping.lookupOrDefault(value));
  return found;
}

static void mapInCopies(Copies copies, ValueRange from, ValueRange to) {
  for (auto [k, copy] : llvm::enumerate(copies))
    copy->mapping.map(from, to.slice(k * from.size(), from.size()));
}

SmallVector<Value> IterationJammer::cloneBranch(scf::IfOp branch,
                                                Copies copies) {
  Value condition =
      copies.front()->mapping.lookupOrDefault(branch.getCondition());
  if (branch.getNumResults() == 0)
    return {};
  if (getConstantIntValue(condition))
    return cloneBlock(isZeroInteger(condition) ? *branch.elseBlock()
                                               : *branch.thenBlock(),
                      copies);

  // Copies that agree on both sides share a result, so the types come last.
  auto draft = scf::IfOp::create(b, TypeRange(), condition,
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  b.setInsertionPointToEnd(draft.thenBlock());
  SmallVector<Value> first = cloneBlock(*branch.thenBlock(), copies);
  b.setInsertionPointToEnd(draft.elseBlock());
  SmallVector<Value> second = cloneBlock(*branch.elseBlock(), copies);
  SetVector<std::pair<Value, Value>> distinct;
  for (auto [one, other] : llvm::zip_equal(first, second))
    distinct.insert({one, other});
  scf::YieldOp::create(b, llvm::to_vector(llvm::make_second_range(distinct)));
  b.setInsertionPointToEnd(draft.thenBlock());
  auto yield = scf::YieldOp::create(
      b, llvm::to_vector(llvm::make_first_range(distinct)));

  b.setInsertionPointAfter(draft);
  auto jammed =
      scf::IfOp::create(b, yield.getOperandTypes(), condition,
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  jammed.getThenRegion().takeBody(draft.getThenRegion());
  jammed.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  SmallVector<Value> results;
  for (auto [one, other] : llvm::zip_equal(first, second))
    results.push_back(jammed.getResult(
        llvm::find(distinct, std::pair(one, other)) - distinct.begin()));
  return results;
}

SmallVector<Value> IterationJammer::cloneLoop(scf::ForOp loop, Copies copies) {
  SmallVector<Value> bounds =
      lookUpInCopies(copies.front(), loop->getOperands());
  // A callback would build the body before it is in its place.
  auto jammed = scf::ForOp::create(
      b, bounds[0], bounds[1], bounds[2],
      lookUpInCopies(copies, loop.getInitArgs()),
      [](OpBuilder &, Location, Value, ValueRange) {}, loop.getUnsignedCmp());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(jammed.getBody());
  for (IterationCopy *copy : copies)
    copy->mapping.map(loop.getInductionVar(), jammed.getInductionVar());
  mapInCopies(copies, loop.getRegionIterArgs(), jammed.getRegionIterArgs());
  scf::YieldOp::create(b, cloneBlock(*loop.getBody(), copies));
  return jammed.getResults();
}

/// Makes one op for each group of copies that go through it alike.
void IterationJammer::cloneWithRegions(Operation *op, Copies copies) {
  auto loop = dyn_cast<scf::ForOp>(op);
  ValueRange controls =
      op->getOperands().take_front(loop ? loop.getNumControlOperands() : 1);
  auto getControls = [&](IterationCopy *copy) {
    return getAsOpFoldResult(lookUpInCopies(copy, controls));
  };
  SmallVector<IterationCopy *> pending(copies);
  while (!pending.empty()) {
    SmallVector<OpFoldResult> leading = getControls(pending.front());
    auto follows = [&](IterationCopy *copy) {
      return getControls(copy) == leading;
    };
    SmallVector<IterationCopy *> group =
        llvm::filter_to_vector(pending, follows);
    llvm::erase_if(pending, follows);
    mapInCopies(group, op->getResults(),
                loop ? cloneLoop(loop, group)
                     : cloneBranch(cast<scf::IfOp>(op), group));
  }
}

void IterationJammer::cloneOp(Operation &op, Copies copies) {
  if (op.getNumRegions() != 0)
    return cloneWithRegions(&op, copies);
  for (IterationCopy *copy : copies)
    if (Operation *clone = cloneAt(b, op, copy->indices, copy->mapping))
      copy->mapping.map(op.getResults(), simplifier.simplify(clone));
}

SmallVector<Value> IterationJammer::cloneBlock(Block &block, Copies copies) {
  for (Operation &op : block.without_terminator())
    cloneOp(op, copies);
  return lookUpInCopies(copies, block.getTerminator()->getOperands());
}

void tx::jamOps(ImplicitLocOpBuilder &b, ArrayRef<Operation *> ops,
                MutableArrayRef<IterationCopy> copies) {
  IterationJammer jammer(b);
  auto all = llvm::to_vector(llvm::make_pointer_range(copies));
  for (Operation *op : ops)
    jammer.cloneOp(*op, all);
}

SmallVector<SmallVector<Value>>
tx::jamIterations(ImplicitLocOpBuilder &b, linalg::GenericOp kernel,
                  ArrayRef<SmallVector<Value>> iterations) {
  SmallVector<IterationCopy, 0> copies;
  for (const SmallVector<Value> &indices : iterations)
    copies.push_back({indices, {}});
  SmallVector<Value> yielded = IterationJammer(b).cloneBlock(
      *kernel.getBody(), llvm::to_vector(llvm::make_pointer_range(copies)));
  size_t count = kernel.getOutputs().size();
  SmallVector<SmallVector<Value>> elements;
  for (size_t k : llvm::seq(copies.size()))
    elements.emplace_back(ArrayRef(yielded).slice(k * count, count));
  return elements;
}
