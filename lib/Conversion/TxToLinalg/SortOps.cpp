// Lowerings of sort, top_k and unique.

#include "Sorter.h"

using namespace mlir;
using namespace mlir::tx;

/// Gives the key of element `i` of a line.
using KeyFn = function_ref<Scalar(Size i)>;

static void sortAll(Lowering &l, Sorter &sorter, KeyFn getKey, Size n) {
  forRange(l, {0, n}, sorter.with(), [&](Size i) {
    sorter.setKey(i, getKey(i));
    sorter.setPosition(i, i);
  });
  sorter.sort(n);
}

/// Leaves the first `k` of `n` elements in the sorter. It collects those that
/// beat the `k`th so far, and sorts whenever it is full. With a `capacity` of
/// `2k` that takes O(n log k), and on shuffled data little more than one pass.
static void sortFirst(Lowering &l, Sorter &sorter, KeyFn getKey, Type keyType,
                      Size n, Size k, Size capacity) {
  Size next = 0;
  Size count = 0;
  // Unused until the first sort.
  Scalar cut = l.getScalar(Size(0)).to(keyType);
  auto hasMore = [&] { return next < n; };
  auto canCollect = [&] {
    Condition hasRoom = count < capacity;
    return hasRoom && hasMore();
  };
  whileLoop(l, sorter.with({&next, &count, &cut}), hasMore, [&] {
    whileLoop(l, sorter.with({&next, &count}), canCollect, [&] {
      Scalar key = getKey(next);
      Condition beatsCut = toCondition(l, key < cut);
      ifThen(l, beatsCut || next < capacity, sorter.with({&count}), [&] {
        sorter.setKey(count, key);
        sorter.setPosition(count, next);
        count = count + 1;
      });
      next = next + 1;
    });
    sorter.sort(count);
    count = k;
    cut = sorter.getKey(k - 1);
  });
}

/// A sort is a top_k whose `k` is the whole axis.
template <typename OpTy>
static Value lowerSort(Lowering &l, OpTy op, typename OpTy::Adaptor adaptor) {
  Value input = adaptor.getInput();
  Value result = l.createEmpty(l.shape, l.elementType);
  if (isKnownEmpty(l.shape))
    return result;
  int64_t axis = op.getAxis();
  Size k = l.shape[axis];
  Size n = isa<SortOp>(op) ? k : l.sizes.getDim(input, axis);
  Size capacity = isSameSize(n, k) ? n : min(n, k * 2);
  Shape lines = replaceAt(l.shape, axis, min(k, 1));

  Ranking ranking(op.getInput(), op.getOrder());
  Sorter sorter(l, ranking, select(isEmpty(lines), 0, capacity));
  forEachPosition(l, lines, sorter.with({&result}), [&](Indices line) {
    auto getKey = [&](Size i) {
      return ranking.getKey(l.read(input, replaceAt(line, axis, i)));
    };
    if (isSameSize(n, capacity))
      sortAll(l, sorter, getKey, n);
    else
      sortFirst(l, sorter, getKey, ranking.getKeyType(), n, k, capacity);
    forRange(l, {0, k}, {&result}, [&](Size i) {
      write(l, result, replaceAt(line, axis, i), sorter.getPosition(i));
    });
  });
  return result;
}

/// Sorts the slices along `axis` lexicographically: stably by each of their
/// elements in turn, from the last to the first.
static void sortSlices(Lowering &l, Sorter &sorter, const Ranking &ranking,
                       Value input, int64_t axis, ArrayRef<Size> slice) {
  Size n = l.shape[0];
  forRange(l, {0, n}, sorter.with(), [&](Size i) { sorter.setPosition(i, i); });
  forEachPosition(l, slice, sorter.with(), [&](Indices steps) {
    Shape at;
    for (auto [size, step] : llvm::zip_equal(slice, steps))
      at.push_back(size - 1 - step);
    forRange(l, {0, n}, sorter.with(), [&](Size i) {
      at[axis] = sorter.getPosition(i);
      sorter.setKey(i, ranking.getKey(l.read(input, at)));
    });
    sorter.sort(n);
  });
}

static Condition areEqualSlices(Lowering &l, Value input, int64_t axis,
                                ArrayRef<Size> slice, Size first, Size second) {
  Scalar equal = l.getScalar(l.sizes.materialize(Condition(true)));
  forEachPosition(l, slice, {&equal}, [&](Indices at) {
    auto read = [&](Size i) {
      Scalar element = l.read(input, replaceAt(at, axis, i));
      return element.to(getComputeType(element.getType()));
    };
    Scalar element = read(first);
    equal = equal & compare(Predicate::Eq, element, read(second));
  });
  return toCondition(l, equal);
}

/// Turns the position of each slice's first equal into a number.
static void numberByAppearance(Lowering &l, Value &firsts) {
  Size next = 0;
  forRange(l, {0, l.shape[0]}, {&firsts, &next}, [&](Size i) {
    Size first = l.getSize(l.read(firsts, i));
    Size known = l.getSize(l.read(firsts, first));
    Condition isNew = first == i;
    write(l, firsts, i, select(isNew, next, known));
    next = next + select(isNew, 1, 0);
  });
}

static Value lowerUnique(Lowering &l, UniqueOp op, UniqueOp::Adaptor adaptor) {
  Value input = adaptor.getInput();
  if (isKnownEmpty(l.sizes.getShape(input)))
    return l.createFill(l.shape, l.getScalar(Size(0)).to(l.elementType));
  int64_t axis = op.getAxis();
  Size n = l.shape[0];
  Shape slice = replaceAt(l.sizes.getShape(input), axis, min(n, 1));
  Ranking ranking(op.getInput(), Order::Smallest);
  Sorter sorter(l, ranking, n);
  sortSlices(l, sorter, ranking, input, axis, slice);

  // Each run of equal slices gets its rank, or else its first position.
  Value result = l.createEmpty(l.shape, l.elementType);
  Size label = -1;
  Size previous = 0;
  forRange(l, {0, n}, {&result, &label, &previous}, [&](Size rank) {
    Size i = sorter.getPosition(rank);
    Condition equal = areEqualSlices(l, input, axis, slice, i, previous);
    Condition repeats = equal && rank > 0;
    label = select(repeats, label, op.getSorted() ? label + 1 : i);
    write(l, result, i, label);
    previous = i;
  });
  if (!op.getSorted())
    numberByAppearance(l, result);
  return result;
}

void tx::addSortLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerSort<SortOp>);
  patterns.add(lowerSort<TopKOp>);
  patterns.add(lowerUnique);
}
