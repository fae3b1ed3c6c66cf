// The one order and the one sort behind arg_reduce, sort, top_k, unique and
// nms.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SORTER_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SORTER_H

#include "Loops.h"

namespace mlir::tx {

/// Maps elements to keys: signed integers that ascend in the wanted order, and
/// that are equal for the two zeros and for all NaNs.
class Ranking {
public:
  /// `input` has its original type, which tells the sign. NaN is the largest.
  Ranking(Value input, Order order)
      : Ranking(input, order, order == Order::Largest) {}
  Ranking(Value input, Order order, bool nanIsFirst)
      : type(getElementTypeOrSelf(input)), order(order),
        nanIsFirst(nanIsFirst) {}

  IntegerType getKeyType() const;
  Scalar getKey(Scalar element) const;

private:
  Type type;
  Order order;
  bool nanIsFirst;
};

/// An array of entries, each a key and a position.
class Sorter {
public:
  Sorter(Lowering &l, const Ranking &ranking, Size capacity);

  Scalar getKey(Size entry) { return l.read(keys, {0, entry}); }
  Size getPosition(Size entry) {
    return l.getSize(l.read(positions, {0, entry}));
  }
  void setKey(Size entry, Scalar key) { write(l, keys, {0, entry}, key); }
  void setPosition(Size entry, Size position) {
    write(l, positions, {0, entry}, position);
  }

  /// A stable merge sort of the first `count` entries.
  void sort(Size count);

  /// `others`, and what a loop that changes the entries assigns.
  SmallVector<Variable> with(ArrayRef<Variable> others = {});

private:
  void merge(Size row, Size begin, Size middle, Size end);

  Lowering &l;
  /// Row 0 has the entries, and row 1 is scratch space.
  Value keys;
  Value positions;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SORTER_H
