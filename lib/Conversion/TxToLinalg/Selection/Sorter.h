// The one order and the one sort behind arg_reduce, sort, top_k, unique and
// nms.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SELECTION_SORTER_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SELECTION_SORTER_H

#include "Conversion/TxToLinalg/Lanes.h"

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
  /// The greatest value of the key type, which no float has as its key.
  Scalar createLastKey(Lowering &l) const;

private:
  Type type;
  Order order;
  bool nanIsFirst;
};

/// The last axis of a tensor of keys, at one position of its other axes.
struct KeyLine {
  Value keys;
  Indices position;
  Size length;

  Scalar read(Lowering &l, Size first, int64_t lanes = 1) const {
    return readLanes(l, keys, join(position, first), lanes);
  }
};

/// An array of entries, each a key and a position.
class Sorter {
public:
  /// Positions must be less than `capacity`.
  Sorter(Lowering &l, const Ranking &ranking, Size capacity);

  Scalar getKey(Size entry, int64_t lanes = 1) {
    return readLanes(l, keys, {row, entry}, lanes);
  }
  Size getPosition(Size entry) {
    return l.getSize(l.read(positions, {row, entry}));
  }
  void setKey(Size entry, Scalar key) {
    writeLanes(l, keys, {row, entry}, key);
  }
  void setPosition(Size entry, Size position) {
    write(l, positions, {row, entry},
          l.getScalar(position).to(getElementTypeOrSelf(positions)));
  }

  /// Makes an entry of each key.
  void takeAll(const KeyLine &line);
  /// Makes entries of the keys that pass `test`, and returns their number. The
  /// test also gets a lower bound on the number so far.
  Size takeWhere(const KeyLine &line, function_ref<Scalar(Scalar, Size)> test);

  /// A stable sort of the first `count` entries.
  void sort(Size count);

  /// `others`, and what a loop that sorts the entries assigns.
  SmallVector<Variable> with(ArrayRef<Variable> others = {});
  /// The same for a loop that only sets them.
  SmallVector<Variable> withEntries() { return {&keys, &positions}; }

private:
  void distribute(Size count, Value &slots, function_ref<Size(Size)> getBucket);
  void sortByRanks(Size count, int64_t maxCount);
  void sortByDigits(Size count);

  Lowering &l;
  Size capacity;
  /// Of their two rows, `row` has the entries, and the other is scratch space.
  Value keys;
  Value positions;
  Size row = 0;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SELECTION_SORTER_H
