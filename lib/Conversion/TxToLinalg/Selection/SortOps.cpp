// Lowerings of sort, top_k and unique.

#include "Conversion/TxToLinalg/Parallel/Parallel.h"
#include "Sorter.h"

using namespace mlir;
using namespace mlir::tx;

/// A key that at least `k` of the line's do not exceed. It deals them into
/// `groups`, and takes the `k`th least of the groups' minima. With `2k` groups,
/// about `1.4k` keys of a shuffled line pass it.
static Scalar findCut(Lowering &l, const Ranking &ranking, const KeyLine &line,
                      Size k, Size groups) {
  Sorter minima(l, ranking, groups);
  forRange(l, {0, groups, kLoopLanes}, minima.withEntries(), [&](Size group) {
    minima.setKey(group, line.read(l, group, kLoopLanes));
  });
  Steps rounds{groups, line.length / groups * groups, groups};
  forRange(l, rounds, minima.withEntries(), [&](Size first) {
    forRange(l, {0, groups, kLoopLanes}, minima.withEntries(), [&](Size group) {
      Scalar key = line.read(l, first + group, kLoopLanes);
      minima.setKey(group, key.create<arith::MinSIOp>(
                               key, minima.getKey(group, kLoopLanes)));
    });
  });
  minima.sort(groups);
  return minima.getKey(k - 1);
}

/// Gives `sorter` entries among which are the first `k`, and returns how many.
static Size takeCandidates(Lowering &l, Sorter &sorter, const Ranking &ranking,
                           const KeyLine &line, Size k) {
  Size groups = divideCeil(k * 2, kLoopLanes) * kLoopLanes;
  Condition isSelective = groups * 2 <= line.length;
  if (isSameSize(k, line.length) || isSelective.is(false)) {
    sorter.takeAll(line);
    return line.length;
  }
  Scalar cut = ranking.createLastKey(l);
  ifThen(l, isSelective, {&cut},
         [&] { cut = findCut(l, ranking, line, k, groups); });
  // A key that ties with the cut is of no use once `k` have been taken. The
  // minimum undoes a wrap.
  Scalar lowerCut = cut.create<arith::MinSIOp>(cut - 1.0, cut);
  return sorter.takeWhere(line, [&](Scalar keys, Size taken) {
    return keys <=
           choose(l.getScalar(l.sizes.materialize(taken < k)), cut, lowerCut);
  });
}

/// A sort is a top_k whose `k` is the whole axis.
template <typename OpTy>
static Value lowerSort(Lowering &l, OpTy op, typename OpTy::Adaptor adaptor) {
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  int64_t axis = op.getAxis();
  Size k = l.shape[axis];
  Size n = isa<SortOp>(op) ? k : l.sizes.getDim(adaptor.getInput(), axis);
  Shape lines = l.shape;
  lines.erase(lines.begin() + axis);
  auto getPosition = [&](Indices line, Size i) {
    Shape position(line);
    position.insert(position.begin() + axis, i);
    return position;
  };

  Ranking ranking(op.getInput(), op.getOrder());
  Value keys =
      l.generate(join(lines, n), ranking.getKeyType(), [&](Indices at) {
        return ranking.getKey(
            l.read(adaptor.getInput(), getPosition(at.drop_back(), at.back())));
      });
  if (l.options.strategy != Strategy::Cpu) {
    Value positions = sortByMerging(l, keys, join(lines, n), k).positions;
    return l.generate(l.shape, l.elementType, [&](Indices at) {
      Shape line(at);
      line.erase(line.begin() + axis);
      return l.read(positions, join(line, at[axis])).to(l.elementType);
    });
  }

  Value result = l.createEmpty(l.shape, l.elementType);
  forEachIndependent(l, join(lines, min(k, 1)), {&result}, [&](Indices at) {
    Indices line = at.drop_back();
    Sorter sorter(l, ranking, n);
    sorter.sort(takeCandidates(l, sorter, ranking, {keys, line, n}, k));
    forRange(l, {0, k}, {&result}, [&](Size i) {
      write(l, result, getPosition(line, i), sorter.getPosition(i));
    });
  });
  return result;
}

/// The position in a slice that is `steps` from its end.
static Shape countBack(ArrayRef<Size> slice, Indices steps) {
  Shape at;
  for (auto [size, step] : llvm::zip_equal(slice, steps))
    at.push_back(size - 1 - step);
  return at;
}

/// Sorts the slices along `axis` lexicographically: stably by each of their
/// elements in turn, from the last to the first.
static void sortSlices(Lowering &l, Sorter &sorter, const Ranking &ranking,
                       Value input, int64_t axis, ArrayRef<Size> slice) {
  Size n = l.shape[0];
  forRange(l, {0, n}, sorter.withEntries(),
           [&](Size i) { sorter.setPosition(i, i); });
  forEachPosition(l, slice, sorter.with(), [&](Indices steps) {
    Shape at = countBack(slice, steps);
    forRange(l, {0, n}, sorter.withEntries(), [&](Size i) {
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

/// The positions of the slices, in the order that `sortSlices` gives them.
static Value mergeSlices(Lowering &l, const Ranking &ranking, Value input,
                         int64_t axis, ArrayRef<Size> slice) {
  Size n = l.shape[0];
  Value order = l.generate(n, l.elementType, [&](Indices rank) {
    return l.getScalar(rank[0]).to(l.elementType);
  });
  // A vector needs no loop, in which IREE would lose track of a dynamic size.
  Shape extents = slice.size() == 1 ? Shape{1} : Shape(slice);
  forEachPosition(l, extents, {&order}, [&](Indices steps) {
    Shape at = countBack(slice, steps);
    Value keys = l.generate(n, ranking.getKeyType(), [&](Indices rank) {
      at[axis] = l.getSize(l.read(order, rank));
      return ranking.getKey(l.read(input, at));
    });
    Value sources = sortByMerging(l, keys, n, n).positions;
    order = l.generate(n, l.elementType, [&](Indices rank) {
      return l.read(order, l.getSize(l.read(sources, rank)));
    });
  });
  return order;
}

/// Numbers the runs of equal slices by counting their starts, in the order of
/// their ranks if `isSorted`, and else of their positions.
static Value numberByScans(Lowering &l, const Ranking &ranking, Value input,
                           int64_t axis, ArrayRef<Size> slice, bool isSorted) {
  Size n = l.shape[0];
  auto lookUp = [&](Value table, Size i) {
    return l.getSize(l.read(table, i));
  };
  auto toElement = [&](Size i) { return l.getScalar(i).to(l.elementType); };
  Value order = mergeSlices(l, ranking, input, axis, slice);
  Value ranks =
      findLastUpdates(l, n, n, [&](Size rank) { return lookUp(order, rank); });
  Value isStart = l.generate(n, l.elementType, [&](Indices rank) {
    Size i = lookUp(order, rank[0]);
    Condition equal = areEqualSlices(l, input, axis, slice, i,
                                     lookUp(order, max(rank[0] - 1, 0)));
    return toElement(select(equal && rank[0] > 0, 0, 1));
  });
  auto scan = [&](const std::function<Size(Size)> &getTerm,
                  decltype(Scan::merge) merge) {
    auto getElement = [&](Indices at) { return toElement(getTerm(at[0])); };
    return scanInLevels(l, {{n}, 0, toElement(0), getElement, std::move(merge)},
                        l.elementType);
  };
  Value counts = scan(
      [&](Size i) { return lookUp(isStart, isSorted ? i : lookUp(ranks, i)); },
      [](Scalar lhs, Scalar rhs) { return lhs + rhs; });
  Value starts;
  if (!isSorted)
    starts = scan([&](Size rank) { return rank * lookUp(isStart, rank); },
                  [](Scalar lhs, Scalar rhs) {
                    return lhs.create<arith::MaxSIOp>(lhs, rhs);
                  });
  return l.generate(n, l.elementType, [&](Indices at) {
    Size rank = lookUp(ranks, at[0]);
    return l.read(counts,
                  isSorted ? rank : lookUp(order, lookUp(starts, rank))) -
           1.0;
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
  if (l.options.strategy == Strategy::Portable)
    return numberByScans(l, ranking, input, axis, slice, op.getSorted());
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
