// Builds the regions of branches and loops apart, and their op once the types
// that cross its borders are known.

#include "ControlFlow.h"

#include "Border.h"
#include "ListParts.h"
#include "SmallTensors.h"
#include "TensorLists.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <memory>

using namespace mlir;
using namespace mlir::tx;

/// The leaders of `values`. A null one comes from a node that was refused.
static Values getLeaders(GraphBuilder &b, ArrayRef<Value> values) {
  if (llvm::is_contained(values, Value()))
    b.fail("a value of a branch or loop is missing");
  if (b.hasFailed())
    return {};
  return llvm::map_to_vector(
      values, [&](Value value) { return b.getSizeTable().getLeader(value); });
}

static Condition readCondition(GraphBuilder &b, Value tensor) {
  if (!tensor || isList(tensor))
    b.fail("the condition is not a tensor");
  return getCondition(b, tensor);
}

static Values buildBlock(GraphBuilder &b, Block &block,
                         function_ref<Values()> build) {
  Values values;
  b.buildIn(block, [&] { values = getLeaders(b, build()); });
  return values;
}

static void yield(GraphBuilder &b, Block &block, function_ref<Values()> build) {
  b.buildIn(block, [&] {
    Values operands = build();
    if (!b.hasFailed())
      scf::YieldOp::create(b.getOpBuilder(), b.getLoc(), operands);
  });
}

/// Branches that differ in rank can be built only one at a time.
static void requireEqualRanks(GraphBuilder &b, Value condition,
                              ArrayRef<Value> lhs, ArrayRef<Value> rhs) {
  for (auto [number, pair] : llvm::enumerate(llvm::zip(lhs, rhs)))
    if (auto [ours, theirs] = pair;
        !isList(ours) && !isList(theirs) && getRank(ours) != getRank(theirs))
      b.demandConstant(condition, "result " + Twine(number) + " has rank " +
                                      Twine(getRank(ours)) +
                                      " in one branch and " +
                                      Twine(getRank(theirs)) +
                                      " in the other, so the condition");
}

Values tx::branch(GraphBuilder &b, Value condition,
                  function_ref<Values()> onTrue,
                  function_ref<Values()> onFalse) {
  Condition holds = readCondition(b, condition);
  if (b.hasFailed()) {
    onTrue();
    onFalse();
    return {};
  }
  if (holds.getConstant())
    return getLeaders(b, holds.is(true) ? onTrue() : onFalse());

  auto thenBlock = std::make_unique<Block>();
  auto elseBlock = std::make_unique<Block>();
  Values thenValues = buildBlock(b, *thenBlock, onTrue);
  bool thenFails = b.deferError(*thenBlock);
  Values elseValues = buildBlock(b, *elseBlock, onFalse);
  bool elseFails = !thenFails && b.deferError(*elseBlock);
  if (!b.hasFailed() && !thenFails && !elseFails)
    requireEqualRanks(b, condition, thenValues, elseValues);
  if (b.hasFailed())
    return {};

  Border border(b, thenFails ? elseValues : thenValues);
  if (thenFails || elseFails)
    border.admitFrom(thenFails ? *elseBlock : *thenBlock);
  else
    border.admit(elseValues, "result", "in one branch", "in the other");
  if (b.hasFailed())
    return {};
  yield(b, *thenBlock, [&] {
    return thenFails ? border.sendAnything() : border.send(thenValues);
  });
  yield(b, *elseBlock, [&] {
    return elseFails ? border.sendAnything() : border.send(elseValues);
  });
  if (b.hasFailed())
    return {};
  auto op =
      scf::IfOp::create(b.getOpBuilder(), b.getLoc(), border.getCrossingTypes(),
                        holds.getValue(), /*addThenBlock=*/false,
                        /*addElseBlock=*/false);
  op.getThenRegion().push_back(thenBlock.release());
  op.getElseRegion().push_back(elseBlock.release());
  return border.receive(op.getResults());
}

static std::unique_ptr<Block> createBlock(GraphBuilder &b, TypeRange types) {
  auto block = std::make_unique<Block>();
  for (Type type : types)
    block->addArgument(type, b.getLoc());
  return block;
}

/// Builds the body until `border` admits what it gives. The first attempt sees
/// the initial values, so that what the loop only passes on stays known.
static std::unique_ptr<Block>
settleBody(GraphBuilder &b, Border &border, bool isSureToRun,
           function_ref<Values(ArrayRef<Value>)> body) {
  while (true) {
    std::unique_ptr<Block> block = createBlock(b, border.getCrossingTypes());
    Values next = buildBlock(
        b, *block, [&] { return body(border.receive(block->getArguments())); });
    if (!isSureToRun && b.deferError(*block)) {
      yield(b, *block, [&] { return Values(block->getArguments()); });
      return block;
    }
    if (b.hasFailed())
      return block;
    if (border.admit(next, "carried value", "before the loop's body",
                     "after it"))
      continue;
    if (!b.hasFailed())
      yield(b, *block, [&] { return border.send(next); });
    return block;
  }
}

static bool isUnrankedList(Value value) {
  return isList(value) && !getListParts(value)[Storage];
}

Values tx::loop(GraphBuilder &b, ArrayRef<Value> initial,
                function_ref<Value(ArrayRef<Value>)> condition,
                function_ref<Values(ArrayRef<Value>)> body,
                const void *identity) {
  Values values = getLeaders(b, initial);
  values.resize(initial.size());
  Condition starts = readCondition(b, condition(values));
  if (b.hasFailed()) {
    body(Values(initial.size()));
    return {};
  }
  if (starts.is(false) && llvm::none_of(values, isUnrankedList))
    return values;

  // An inner loop is built again with each attempt at the outer one. It goes on
  // from its last types, or the work would be exponential in the depth.
  if (b.getOpBuilder().getInsertionBlock()->getParent())
    b.getCarriedTypes().clear();
  SmallVector<Type> elements = llvm::map_to_vector(
      values, [](Value value) { return getElementTypeOrSelf(value); });
  std::pair<Location, Type> key(OpaqueLoc::get(identity, b.getLoc()),
                                TupleType::get(b.getContext(), elements));
  Border border(b, values);
  border.recall(b.getCarriedTypes().lookup(key));
  // Only the body can tell the lists' ranks, even if it has no item to read.
  if (starts.is(false))
    border.admitAnyLength();
  std::unique_ptr<Block> after = settleBody(b, border, starts.is(true), body);
  if (b.hasFailed())
    return {};
  b.getCarriedTypes()[key].assign(border.getPartTypes());
  if (starts.is(false))
    return border.rankLists();

  SmallVector<Type> types = border.getCrossingTypes();
  std::unique_ptr<Block> before = createBlock(b, types);
  b.buildIn(*before, [&] {
    Condition holds =
        readCondition(b, condition(border.receive(before->getArguments())));
    scf::ConditionOp::create(b.getOpBuilder(), b.getLoc(),
                             b.getSizeBuilder().materialize(holds),
                             before->getArguments());
  });
  Values operands = border.send(values);
  if (b.hasFailed())
    return {};
  auto op = scf::WhileOp::create(b.getOpBuilder(), b.getLoc(), types, operands);
  op.getBefore().push_back(before.release());
  op.getAfter().push_back(after.release());
  return border.receive(op.getResults());
}
