// Value numbering of a growing block, and facts about its sizes.

#include "tensor-opt/Import/Common/SizeTable.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::tx;

/// Repeated squaring makes exponentially many factors.
static constexpr size_t kMaxFactors = 64;

Value SizeTable::findLeader(Operation *op) {
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto known = shapes.find(dim.getSource());
    if (known != shapes.end())
      if (Value size = known->second[*dim.getConstantIndex()].getValue())
        return size;
  }
  constexpr auto kFlags = OperationEquivalence::IgnoreLocations;
  size_t hash = OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue, kFlags);
  for (auto [key, other] : llvm::make_range(opsByHash.equal_range(hash)))
    if (OperationEquivalence::isEquivalentTo(op, other, kFlags))
      return other->getResult(0);
  opsByHash.emplace(hash, op);
  return op->getResult(0);
}

void SizeTable::numberNewOps() {
  auto staysNonNegative = [&](Value value) {
    return nonNegative.contains(value) ||
           getConstantIntValue(value).value_or(-1) >= 0;
  };
  auto first =
      lastNumbered ? std::next(lastNumbered->getIterator()) : block.begin();
  for (Operation &op : llvm::make_range(first, block.end())) {
    lastNumbered = &op;
    for (OpOperand &operand : op.getOpOperands())
      if (Value leader = leaders.lookup(operand.get()))
        operand.set(leader);
    if (op.getNumResults() != 1 || !isMemoryEffectFree(&op))
      continue;
    Value leader = findLeader(&op);
    leaders[op.getResult(0)] = leader;
    if (isa<arith::AddIOp, arith::MulIOp, arith::DivUIOp, arith::MinSIOp,
            arith::MaxSIOp>(op) &&
        llvm::all_of(op.getOperands(), staysNonNegative))
      nonNegative.insert(leader);
  }
}

Value SizeTable::getLeader(Value value) {
  numberNewOps();
  Value leader = leaders.lookup(value);
  return leader ? leader : value;
}

Size SizeTable::getLeader(Size size) {
  return size.getValue() ? sizes.get(getLeader(size.getValue())) : size;
}

bool SizeTable::isSame(Size lhs, Size rhs) {
  return isSameSize(getLeader(lhs), getLeader(rhs));
}

Shape SizeTable::getShape(Value tensor) {
  tensor = getLeader(tensor);
  if (!shapes.contains(tensor))
    setShape(tensor, sizes.getShape(tensor));
  return shapes.lookup(tensor);
}

void SizeTable::setShape(Value tensor, ArrayRef<Size> shape) {
  Shape known;
  for (Size size : shape) {
    known.push_back(getLeader(size));
    if (Value value = known.back().getValue())
      nonNegative.insert(value);
  }
  shapes[getLeader(tensor)] = known;
}

bool SizeTable::isNonNegative(Size size) {
  size = getLeader(size);
  return size.getConstant().value_or(-1) >= 0 ||
         nonNegative.contains(size.getValue());
}

void SizeTable::assumeNonZero(Size size) {
  if (Value value = getLeader(size).getValue())
    nonZero.insert(value);
}

bool SizeTable::isNonZero(Size size) {
  size = getLeader(size);
  return size.getConstant().value_or(0) != 0 ||
         nonZero.contains(size.getValue());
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
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}
