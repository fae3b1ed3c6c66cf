// Lowerings of the gathers, and of `tx.invert_permutation`.

#include "Lanes.h"
#include "Parallel.h"

using namespace mlir;
using namespace mlir::tx;

Size IndexedAxes::read(Lowering &l, Indices position, size_t k) const {
  Size index = l.getSize(l.read(indices, position));
  if (wrapNegative)
    index = index + select(index < 0, sizes[k], 0);
  return clampIndex(index, sizes[k]);
}

Shape IndexedAxes::readTuple(Lowering &l, Indices position) const {
  Shape tuple;
  for (int64_t k : llvm::seq(std::ssize(sizes))) {
    Shape entry(position);
    entry.push_back(k);
    tuple.push_back(read(l, entry, k));
  }
  return tuple;
}

/// The axis of a gather that has one.
template <typename Adaptor>
static IndexedAxes checkAxis(Lowering &l, Adaptor op) {
  IndexedAxes indexed{op.getIndices(),
                      op.getAxis(),
                      {l.sizes.getDim(op.getInput(), op.getAxis())},
                      op.getWrapNegative()};
  indexed.check(l);
  return indexed;
}

static Value lowerGather(Lowering &l, GatherOp op, GatherOp::Adaptor adaptor) {
  int64_t axis = op.getAxis();
  int64_t batchDims = op.getBatchDims();
  int64_t indexDims = op.getIndices().getType().getRank() - batchDims;
  IndexedAxes indexed = checkAxis(l, adaptor);
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape position(indices.take_front(batchDims));
    llvm::append_range(position, indices.slice(axis, indexDims));
    Shape source(indices.take_front(axis));
    source.push_back(indexed.read(l, position));
    llvm::append_range(source, indices.drop_front(axis + indexDims));
    return l.read(adaptor.getInput(), source);
  });
}

static Value lowerGatherNd(Lowering &l, GatherNdOp op,
                           GatherNdOp::Adaptor adaptor) {
  int64_t batchDims = op.getBatchDims();
  ArrayRef<int64_t> tuples = op.getIndices().getType().getShape();
  Shape input = l.sizes.getShape(adaptor.getInput());
  IndexedAxes indexed{adaptor.getIndices(), batchDims,
                      Shape(ArrayRef(input).slice(batchDims, tuples.back())),
                      op.getWrapNegative()};
  indexed.check(l);
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape source(indices.take_front(batchDims));
    source.append(indexed.readTuple(l, indices.take_front(tuples.size() - 1)));
    llvm::append_range(source, indices.drop_front(tuples.size() - 1));
    return l.read(adaptor.getInput(), source);
  });
}

static Value lowerGatherElements(Lowering &l, GatherElementsOp op,
                                 GatherElementsOp::Adaptor adaptor) {
  IndexedAxes indexed = checkAxis(l, adaptor);
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape source(indices);
    source[op.getAxis()] = indexed.read(l, indices);
    return l.read(adaptor.getInput(), source);
  });
}

/// For each value, its first position in `input`.
static Value findFirsts(Lowering &l, Value input, Size n) {
  // Backwards, so that the first of equal entries wins.
  auto getTarget = [&](Size step) {
    return clampIndex(l.getSize(l.read(input, n - 1 - step)), n);
  };
  if (l.options.strategy != Strategy::Cpu) {
    Value steps = findLastUpdates(l, n, n, getTarget);
    return l.generate(n, l.elementType, [&](Indices at) {
      Size step = l.getSize(l.read(steps, at));
      return l.getScalar(n - 1 - step).to(l.elementType);
    });
  }
  Value firsts = createScratch(l, n, l.builder.getI64Type());
  forRange(l, {0, n}, {&firsts}, [&](Size step) {
    Size target = getTarget(step);
    write(l, firsts, target, n - 1 - step);
  });
  return firsts;
}

/// Fails at the first entry that is out of range, or else at the first repeat.
/// Returns the first position of each value.
static Value findOffender(Lowering &l, Value input, Size n) {
  checkIndices(l, input, 0, n,
               "value {} is out of range for a permutation of size {}");
  Value firsts = findFirsts(l, input, n);
  auto findFirst = [&](Scalar entry) {
    return l.getSize(l.read(firsts, clampIndex(l.getSize(entry), n)));
  };
  l.checkElements(
      input,
      [&](Scalar entry, Size position) {
        return l.getScalar(l.sizes.materialize(findFirst(entry) != position));
      },
      "value {} is repeated, at positions {} and {}",
      [&](Scalar entry, Size position) {
        return Shape{l.getSize(entry), findFirst(entry), position};
      });
  return firsts;
}

/// Fills `part` of `inverse`, and returns how many gaps are left in it. To save
/// a branch, entries outside it go to its last element, which is set
/// afterwards.
static Size invertPart(Lowering &l, Value input, Value &inverse,
                       const Steps &part) {
  constexpr int64_t kGap = -1;
  // A block is read twice, while it is in the cache.
  constexpr int64_t kBlockLength = 1024;
  auto toElement = [&](Size size) {
    return l.getScalar(size).to(l.elementType);
  };
  forEachChunk(l, part, {&inverse}, [&](Size first, int64_t lanes) {
    writeLanes(l, inverse, first, splat(toElement(kGap), lanes));
  });
  Size n = l.shape[0];
  Size last = part.end - 1;
  auto getTarget = [&](Size i) {
    Scalar offset = l.getScalar(l.getSize(l.read(input, i)) - part.begin);
    Scalar greatest = l.getScalar(last - part.begin);
    return part.begin +
           l.getSize(offset.create<arith::MinUIOp>(offset, greatest));
  };
  auto isLast = [&](Size first, int64_t lanes) {
    Scalar entries = readLanes(l, input, first, lanes);
    return compare(Predicate::Eq, entries, toElement(last));
  };
  Size lastElement = kGap;
  forRange(l, {0, n, kBlockLength}, {&inverse, &lastElement}, [&](Size begin) {
    Steps block{begin, min(begin + kBlockLength, n)};
    forEachBatch(l, block, {&inverse}, [&](Indices batch) {
      Shape targets = llvm::map_to_vector<4>(batch, getTarget);
      for (auto [i, target] : llvm::zip_equal(batch, targets))
        writeLanes(l, inverse, target, toElement(i));
    });
    forEachWhere(l, block, {&lastElement}, isLast,
                 [&](Size i) { lastElement = i; });
  });
  writeLanes(l, inverse, last, toElement(lastElement));
  return countWhere(l, part, [&](Size first, int64_t lanes) {
    return readLanes(l, inverse, first, lanes) < 0.0;
  });
}

/// On a CPU, each thread reads all entries and writes its own part of the
/// result. If they shared the entries, they would fight over every cache line.
static Value lowerInvertPermutation(Lowering &l, InvertPermutationOp,
                                    InvertPermutationOp::Adaptor adaptor) {
  Size n = l.shape[0];
  if (n.is(0))
    return l.createEmpty(n, l.elementType);
  if (l.options.strategy != Strategy::Cpu)
    return findOffender(l, adaptor.getInput(), n);
  Value inverse = l.createEmpty(n, l.elementType);
  Size parts = min(countParts(l, n), n);
  Value gaps = createScratch(l, parts, l.builder.getI64Type());
  forEachIndependent(l, parts, {&inverse, &gaps}, [&](Indices part) {
    write(
        l, gaps, part,
        invertPart(l, adaptor.getInput(), inverse, getPart(part[0], parts, n)));
  });
  // A repeat leaves a gap, and so does an entry that is out of range.
  if (l.options.checks != Checks::Clamp)
    ifThen(l, sumCounts(l, gaps, parts) > 0, {},
           [&] { findOffender(l, adaptor.getInput(), n); });
  return inverse;
}

void tx::addIndexLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerGather);
  patterns.add(lowerGatherElements);
  patterns.add(lowerGatherNd);
  patterns.add(lowerInvertPermutation);
}
