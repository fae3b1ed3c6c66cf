// Value numbering of a growing block, and facts about its sizes.

#include "SizeTable.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::tx;

/// Repeated squaring makes exponentially many factors.
static constexpr size_t kMaxFactors = 64;

template <typename Table>
SizeTable::Scope *SizeTable::findScope(Table Scope::*table, Value value) {
  for (Scope &scope : llvm::reverse(scopes))
    if ((scope.*table).contains(value))
      return &scope;
  return nullptr;
}

Value SizeTable::lookUpLeader(Value value) {
  Scope *scope = findScope(&Scope::leaders, value);
  return scope ? scope->leaders.at(value) : value;
}

void SizeTable::enter(Block &block) {
  if (!scopes.empty())
    numberNewOps();
  scopes.emplace_back().block = &block;
}

void SizeTable::leave() {
  numberNewOps();
  scopes.pop_back();
}

Value SizeTable::findLeader(Operation *op) {
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    if (Scope *scope = findScope(&Scope::shapes, dim.getSource()))
      if (Value size =
              scope->shapes.at(dim.getSource())[*dim.getConstantIndex()]
                  .getValue())
        return size;
  constexpr auto kFlags = OperationEquivalence::IgnoreLocations;
  size_t hash = OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue, kFlags);
  for (Scope &scope : scopes)
    for (auto [key, other] :
         llvm::make_range(scope.opsByHash.equal_range(hash)))
      if (OperationEquivalence::isEquivalentTo(op, other, kFlags))
        return other->getResult(0);
  scopes.back().opsByHash.emplace(hash, op);
  return op->getResult(0);
}

void SizeTable::numberNewOps() {
  auto staysNonNegative = [&](Value value) {
    return findScope(&Scope::nonNegative, value) ||
           getConstantIntValue(value).value_or(-1) >= 0;
  };
  // A size plus a sentinel such as INT64_MAX, or times one, wraps.
  auto isHuge = [](Value value) {
    return !llvm::isInt<32>(getConstantIntValue(value).value_or(0));
  };
  Scope &scope = scopes.back();
  auto first = scope.lastNumbered ? std::next(scope.lastNumbered->getIterator())
                                  : scope.block->begin();
  for (Operation &op : llvm::make_range(first, scope.block->end())) {
    scope.lastNumbered = &op;
    for (OpOperand &operand : op.getOpOperands())
      operand.set(lookUpLeader(operand.get()));
    if (op.getNumResults() != 1 || op.getNumRegions() > 0 ||
        !isMemoryEffectFree(&op))
      continue;
    Value leader = findLeader(&op);
    scope.leaders[op.getResult(0)] = leader;
    bool grows = isa<arith::AddIOp, arith::MulIOp, arith::MaxSIOp>(op);
    bool chooses = isa<arith::SelectOp>(op);
    if ((grows || chooses ? llvm::none_of(op.getOperands(), isHuge)
                          : isa<arith::DivUIOp, arith::MinSIOp>(op)) &&
        llvm::all_of(op.getOperands().drop_front(chooses ? 1 : 0),
                     staysNonNegative))
      scope.nonNegative.insert(leader);
  }
}

Value SizeTable::getLeader(Value value) {
  numberNewOps();
  return lookUpLeader(value);
}

Size SizeTable::getLeader(Size size) {
  return size.getValue() ? sizes.get(getLeader(size.getValue())) : size;
}

bool SizeTable::isSame(Size lhs, Size rhs) {
  lhs = getLeader(lhs);
  rhs = getLeader(rhs);
  if (isSameSize(lhs, rhs))
    return true;
  if (!lhs.getValue() || !rhs.getValue())
    return false;
  // Products are equal whatever the order of their factors.
  Shape left = factorize(lhs);
  Shape right = factorize(rhs);
  return std::is_permutation(left.begin(), left.end(), right.begin(),
                             right.end(), isSameSize);
}

Shape SizeTable::getShape(Value tensor) {
  tensor = getLeader(tensor);
  if (!findScope(&Scope::shapes, tensor))
    setShape(tensor, sizes.getShape(tensor));
  return findScope(&Scope::shapes, tensor)->shapes.at(tensor);
}

void SizeTable::setShape(Value tensor, ArrayRef<Size> shape) {
  Shape known;
  for (Size size : shape) {
    known.push_back(getLeader(size));
    if (Value value = known.back().getValue())
      scopes.back().nonNegative.insert(value);
  }
  scopes.back().shapes[getLeader(tensor)] = known;
}

bool SizeTable::isNonNegative(Size size) {
  size = getLeader(size);
  return size.getConstant().value_or(-1) >= 0 ||
         findScope(&Scope::nonNegative, size.getValue());
}

void SizeTable::assumeNonZero(Size size) {
  if (Value value = getLeader(size).getValue())
    scopes.back().nonZero.insert(value);
}

bool SizeTable::isNonZero(Size size) {
  size = getLeader(size);
  return size.getConstant().value_or(0) != 0 ||
         findScope(&Scope::nonZero, size.getValue());
}

Shape SizeTable::factorize(ArrayRef<Size> product) {
  Shape factors{1};
  Shape pending(product.rbegin(), product.rend());
  while (!pending.empty()) {
    Size size = getLeader(pending.pop_back_val());
    if (size.getConstant()) {
      factors.front() = factors.front() * size;
      continue;
    }
    auto mul = size.getValue().getDefiningOp<arith::MulIOp>();
    if (mul && factors.size() + pending.size() < kMaxFactors)
      pending.append({sizes.get(mul.getRhs()), sizes.get(mul.getLhs())});
    else
      factors.push_back(size);
  }
  return factors;
}

void SizeTable::eraseDeadOps() {
  numberNewOps();
  // The walk of a block or a region goes forwards, whatever its iterator.
  scopes.front()
      .block->getParentOp()
      ->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
        if (isOpTriviallyDead(op))
          op->erase();
      });
}
