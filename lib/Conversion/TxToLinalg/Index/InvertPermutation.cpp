// The lowering of `tx.invert_permutation`.

#include "Conversion/TxToLinalg/Lanes.h"
#include "Conversion/TxToLinalg/Parallel/Parallel.h"

using namespace mlir;
using namespace mlir::tx;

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

void tx::addInvertPermutationLowering(LoweringPatterns &patterns) {
  patterns.add(lowerInvertPermutation);
}
