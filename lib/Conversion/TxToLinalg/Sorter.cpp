// Integer keys, and a bottom-up merge sort of them.

#include "Sorter.h"

using namespace mlir;
using namespace mlir::tx;

IntegerType Ranking::getKeyType() const {
  return IntegerType::get(type.getContext(),
                          std::max(8U, type.getIntOrFloatBitWidth()));
}

Scalar Ranking::getKey(Scalar element) const {
  IntegerType keyType = getKeyType();
  unsigned width = keyType.getWidth();
  bool descends = order == Order::Largest;

  if (auto floatType = dyn_cast<FloatType>(type)) {
    // Without its sign, a float's bits ascend with its magnitude.
    Scalar bits = element.create<arith::BitcastOp>(keyType, element);
    Scalar magnitude = bits & bits.constant(APInt::getSignedMaxValue(width));
    Scalar negated = 0.0 - magnitude;
    Scalar key =
        choose(descends ? bits >= 0.0 : bits < 0.0, negated, magnitude);
    APInt infinity =
        APFloat::getInf(floatType.getFloatSemantics()).bitcastToAPInt();
    Scalar isNaN = magnitude > bits.constant(infinity);
    return choose(
        isNaN, bits.constant(nanIsFirst ? -(infinity + 1) : infinity + 1), key);
  }

  if (type.isInteger(1))
    element = element.create<arith::ExtUIOp>(keyType, element);
  // Inverting all bits reverses the order, and unlike negation cannot overflow.
  APInt inverted = descends ? APInt::getAllOnes(width) : APInt::getZero(width);
  if (type.isUnsignedInteger())
    inverted.flipBit(width - 1);
  return element.create<arith::XOrIOp>(element, element.constant(inverted));
}

Sorter::Sorter(Lowering &l, const Ranking &ranking, Size capacity)
    : l(l), keys(l.createEmpty({2, capacity}, ranking.getKeyType())),
      positions(l.createEmpty({2, capacity}, l.builder.getI64Type())) {}

SmallVector<Variable> Sorter::with(ArrayRef<Variable> others) {
  SmallVector<Variable> variables{&keys, &positions};
  llvm::append_range(variables, others);
  return variables;
}

/// Merges two adjacent runs of `row` into the other row. It has no branch,
/// since no CPU could predict one.
void Sorter::merge(Size row, Size begin, Size middle, Size end) {
  Size otherRow = 1 - row;
  Size last = end - 1;
  Size left = begin;
  Size right = middle;
  forRange(l, {begin, end}, with({&left, &right}), [&](Size entry) {
    Scalar leftKey = l.read(keys, {row, left});
    Scalar rightKey = l.read(keys, {row, min(right, last)});
    Condition prefersRight =
        toCondition(l, rightKey < leftKey) || left == middle;
    Condition takesRight = prefersRight && right < end;
    Scalar key = choose(l.getScalar(takesRight.getValue()), rightKey, leftKey);
    Scalar position = l.read(positions, {row, select(takesRight, right, left)});
    write(l, keys, {otherRow, entry}, key);
    write(l, positions, {otherRow, entry}, position);
    Size advance = select(takesRight, 1, 0);
    left = left + 1 - advance;
    right = right + advance;
  });
}

void Sorter::sort(Size count) {
  Size run = 1;
  Size row = 0;
  // A last pass over a single run copies it back to row 0.
  auto isUnfinished = [&] {
    Condition hasSeveralRuns = run < count;
    return hasSeveralRuns || row != 0;
  };
  whileLoop(l, with({&run, &row}), isUnfinished, [&] {
    Size pair = run * 2;
    forRange(l, {0, count, pair}, with(), [&](Size begin) {
      Size middle = min(begin + run, count);
      merge(row, begin, middle, min(begin + pair, count));
    });
    run = pair;
    row = 1 - row;
  });
}
