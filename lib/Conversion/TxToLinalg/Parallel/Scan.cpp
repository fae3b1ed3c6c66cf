// A scan in levels. Each element adds the terms of its own group to the total
// of the groups before, which is a shorter scan.

#include "Parallel.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kGroupLength = 16;
/// An axis up to this long is one group.
constexpr int64_t kMaxTopLength = 64;
/// How often an axis of unknown length is grouped.
constexpr int64_t kDynamicLevels = 3;

static Value scanLevel(Lowering &l, const Scan &scan, Type type,
                       int64_t level) {
  int64_t axis = scan.axis;
  Size n = scan.extents[axis];
  auto orient = [&](Size i) { return scan.isReversed ? n - 1 - i : i; };
  auto addTerms = [&](Scalar total, Indices position, const Steps &range) {
    forRange(l, range, {&total}, [&](Size i) {
      total =
          scan.merge(total, scan.getTerm(replaceAt(position, axis, orient(i))));
    });
    return total;
  };

  Value carries;
  if ((n > kMaxTopLength).getConstant().value_or(level < kDynamicLevels)) {
    Type totalType = scan.identity.getType();
    Shape groups = replaceAt(scan.extents, axis, divideCeil(n, kGroupLength));
    Value totals = l.generate(groups, totalType, [&](Indices at) {
      Size begin = at[axis] * kGroupLength;
      return addTerms(scan.identity, at, {begin, min(begin + kGroupLength, n)});
    });
    auto readTotal = [&](Indices at) { return l.read(totals, at); };
    carries = scanLevel(l,
                        {groups, axis, scan.identity, readTotal, scan.merge,
                         /*isExclusive=*/true},
                        totalType, level + 1);
  }
  return l.generate(scan.extents, type, [&](Indices at) {
    Size i = orient(at[axis]);
    Steps range{0, scan.isExclusive ? i : i + 1};
    Scalar total = scan.identity;
    if (carries) {
      Size group = i / kGroupLength;
      range.begin = group * kGroupLength;
      total = l.read(carries, replaceAt(at, axis, group));
    }
    return addTerms(total, at, range).to(type);
  });
}

Value tx::scanInLevels(Lowering &l, const Scan &scan, Type type) {
  return scanLevel(l, scan, type, 0);
}
