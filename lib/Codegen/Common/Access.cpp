#include "Access.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::tx;

/// `sum + factor * step`, if all are known and it fits.
static Step addMultiple(Step sum, Step factor, Step step) {
  if (step == 0)
    return sum;
  if (!sum || !factor || !step)
    return std::nullopt;
  return llvm::checkedMulAdd(*factor, *step, *sum);
}

/// The operands of an `index` op that is linear in them, with their factors.
static SmallVector<std::pair<Value, int64_t>, 2> getAddends(Operation *op) {
  if (!isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) ||
      !op->getResult(0).getType().isIndex())
    return {};
  Value lhs = op->getOperand(0);
  Value rhs = op->getOperand(1);
  if (!isa<arith::MulIOp>(op))
    return {{lhs, 1}, {rhs, isa<arith::AddIOp>(op) ? 1 : -1}};
  if (std::optional<int64_t> factor = getConstantIntValue(rhs))
    return {{lhs, *factor}};
  if (std::optional<int64_t> factor = getConstantIntValue(lhs))
    return {{rhs, *factor}};
  return {};
}

SmallVector<Step> tx::getDirection(size_t loopCount, size_t loop) {
  SmallVector<Step> direction(loopCount, 0);
  direction[loop] = 1;
  return direction;
}

AccessAnalysis::AccessAnalysis(Block &body, ArrayRef<Step> direction) {
  if (!isa<linalg::GenericOp>(body.getParentOp()))
    for (auto [index, step] : llvm::zip(body.getArguments(), direction))
      steps[index] = step;
  visit(body, direction);
}

void AccessAnalysis::visit(Block &block, ArrayRef<Step> direction) {
  for (Operation &op : block) {
    Step step;
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      step = direction[index.getDim()];
    } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
      for (Value argument : loop.getBody()->getArguments())
        steps[argument] = std::nullopt;
      if (isUniform(loop.getLowerBound()) && isUniform(loop.getUpperBound()) &&
          isUniform(loop.getStep()))
        steps[loop.getInductionVar()] = 0;
      visit(*loop.getBody(), direction);
    } else if (isa<scf::IfOp>(op)) {
      for (Region &side : op.getRegions())
        for (Block &inner : side)
          visit(inner, direction);
    } else {
      step = computeStep(op);
    }
    for (Value result : op.getResults())
      steps[result] = step;
  }
}

Step AccessAnalysis::computeStep(Operation &op) const {
  if (llvm::all_of(op.getOperands(), [&](Value v) { return isUniform(v); }))
    return 0;
  Step step = 0;
  for (auto [operand, factor] : getAddends(&op))
    step = addMultiple(step, factor, getStep(operand));
  // 0 is kept for values that are computed from uniform ones alone.
  return step == 0 ? std::nullopt : step;
}

bool AccessAnalysis::isStrided(ValueRange indices) const {
  return llvm::all_of(indices,
                      [&](Value index) { return getStep(index).has_value(); });
}

Step AccessAnalysis::getStride(ShapedType type, ValueRange indices) const {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    buffer = MemRefType::get(type.getShape(), type.getElementType());
  Step total = 0;
  for (auto [index, stride] :
       llvm::zip_equal(indices, buffer.getStridesAndOffset().first))
    total =
        addMultiple(total, ShapedType::isStatic(stride) ? Step(stride) : Step(),
                    getStep(index));
  return total;
}

LinearForm LinearForm::get(Value index) {
  // Bounds the work on a graph that shares its subexpressions.
  constexpr size_t kMaxExpansions = 64;
  LinearForm form;
  SmallVector<std::pair<Value, int64_t>> pending{{index, 1}};
  for (size_t expansions = 0; !pending.empty(); ++expansions) {
    auto [value, coefficient] = pending.pop_back_val();
    if (Step sum = addMultiple(form.constant, getConstantIntValue(value),
                               coefficient)) {
      form.constant = *sum;
      continue;
    }
    auto addends = getAddends(value.getDefiningOp());
    bool expands = !addends.empty() && expansions < kMaxExpansions;
    for (auto &[operand, factor] : addends)
      expands &= !llvm::MulOverflow(factor, coefficient, factor);
    if (expands)
      llvm::append_range(pending, addends);
    else
      form.terms.push_back({value, coefficient});
  }
  return form;
}

std::optional<int64_t> tx::getDistance(memref::LoadOp from, memref::LoadOp to) {
  if (from.getMemref() != to.getMemref())
    return std::nullopt;
  Step distance = 0;
  for (auto [start, end, stride] :
       llvm::zip_equal(from.getIndices(), to.getIndices(),
                       from.getMemRefType().getStridesAndOffset().first)) {
    if (start == end)
      continue;
    LinearForm first = LinearForm::get(start);
    LinearForm second = LinearForm::get(end);
    if (first.terms != second.terms)
      return std::nullopt;
    distance = addMultiple(distance,
                           ShapedType::isStatic(stride) ? Step(stride) : Step(),
                           llvm::checkedSub(second.constant, first.constant));
  }
  return distance;
}

/// The bounds of a constant, or of a choice between 0 and 1.
static std::optional<Interval> boundSmall(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return llvm::isInt<32>(*constant)
               ? std::optional(Interval{*constant, *constant})
               : std::nullopt;
  auto extend = value.getDefiningOp<arith::ExtUIOp>();
  if (extend && extend.getIn().getType().isInteger(1))
    return Interval{0, 1};
  auto choice = value.getDefiningOp<arith::SelectOp>();
  if (choice && isOneInteger(choice.getTrueValue()) &&
      isZeroInteger(choice.getFalseValue()))
    return Interval{0, 1};
  return std::nullopt;
}

/// `value` as a base, null for 0, plus a bounded amount.
static std::pair<Value, Interval> splitOffset(Value value) {
  if (std::optional<Interval> whole = boundSmall(value))
    return {Value(), *whole};
  auto add = value.getDefiningOp<arith::AddIOp>();
  if (add && (add.getType().isIndex() || add.hasNoSignedWrap()))
    if (std::optional<Interval> amount = boundSmall(add.getRhs()))
      return {add.getLhs(), *amount};
  return {value, {}};
}

std::optional<Interval> tx::boundDifference(Value from, Value to) {
  if (from == to)
    return Interval();
  auto [fromBase, fromAmount] = splitOffset(from);
  auto [toBase, toAmount] = splitOffset(to);
  if (toBase == from)
    return toAmount;
  if (fromBase == toBase)
    return Interval{toAmount.min - fromAmount.max,
                    toAmount.max - fromAmount.min};

  Operation *first = from.getDefiningOp();
  Operation *second = to.getDefiningOp();
  if (!first || !second || first->getName() != second->getName())
    return std::nullopt;
  bool widens = isa<arith::IndexCastOp>(first) && from.getType().isIndex();
  bool clamps = isa<arith::MinSIOp, arith::MaxSIOp>(first) &&
                first->getOperand(1) == second->getOperand(1);
  if (!widens && !clamps)
    return std::nullopt;
  std::optional<Interval> bounds =
      boundDifference(first->getOperand(0), second->getOperand(0));
  // A clamp can close the gap, but neither widen nor reverse it.
  if (bounds && clamps)
    return Interval{std::min<int64_t>(bounds->min, 0),
                    std::max<int64_t>(bounds->max, 0)};
  return bounds;
}
