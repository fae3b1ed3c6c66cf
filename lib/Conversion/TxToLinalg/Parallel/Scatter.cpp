// Scatters in which each element of the result looks up its own updates. They
// keep their order, so even sums of floats round as in a sequential loop.

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Reduction/Reduce.h"
#include "Parallel.h"

using namespace mlir;
using namespace mlir::tx;

/// Each target compares itself with up to so many updates.
constexpr int64_t kMaxComparedUpdates = 8;
/// Drivers end a kernel that takes too long, so one applies at most so many
/// updates to an element.
constexpr int64_t kMaxRoundLength = 8192;

/// A stable sort by target puts the updates of each in a run.
static SortedLines sortUpdates(Lowering &l, Size targets, Size count,
                               function_ref<Size(Size)> getTarget) {
  Type keyType = getCountType(l, targets);
  Value keys = l.generate(count, keyType, [&](Indices at) {
    return l.getScalar(getTarget(at[0])).to(keyType);
  });
  return sortByMerging(l, keys, count, count);
}

/// Each target searches for the end of its run.
static Value searchLastUpdates(Lowering &l, Size targets, Size count,
                               const SortedLines &sorted) {
  Type type = getElementTypeOrSelf(sorted.positions);
  Size bits = countBits(l, count);
  return l.generate(targets, type, [&](Indices at) {
    Scalar target = l.getScalar(at[0]).to(getElementTypeOrSelf(sorted.keys));
    Size end = findPartition(l, count, bits, [&](Size i) {
      return l.read(sorted.keys, i) <= target;
    });
    Scalar last = l.getScalar(Size(-1)).to(type);
    ifThen(l, end > 0, {&last}, [&] {
      Scalar isOwn = l.read(sorted.keys, end - 1) >= target;
      last = choose(isOwn, l.read(sorted.positions, end - 1), last);
    });
    return last;
  });
}

Value tx::findLastUpdates(Lowering &l, Size targets, Size count,
                          function_ref<Size(Size)> getTarget) {
  Type i32 = l.builder.getI32Type();
  if ((count <= kMaxComparedUpdates).is(true))
    return l.generate(targets, i32, [&](Indices at) {
      Size last = -1;
      for (int64_t update : llvm::seq(*count.getConstant()))
        last = select(getTarget(update) == at[0], update, last);
      return l.getScalar(last).to(i32);
    });
  if (l.options.strategy == Strategy::Portable)
    return searchLastUpdates(l, targets, count,
                             sortUpdates(l, targets, count, getTarget));
  l.sizes.require(count <= INT32_MAX,
                  "has {} indices, but on a GPU the limit is 2^31 - 1", count);
  Value lasts = l.createFill(targets, l.getScalar(Size(-1)).to(i32));
  forRange(l, {0, count}, {&lasts}, [&](Size update) {
    Size target = getTarget(update);
    write(l, lasts, target, l.getScalar(update).to(i32));
  });
  lasts.getDefiningOp()->setAttr(kAscendingAttr, l.builder.getUnitAttr());
  return lasts;
}

namespace {
/// Targets and updates go by their numbers in row-major order.
class ScatterBuilder {
public:
  ScatterBuilder(Lowering &l, const Scatter &scatter);

  Value replace();
  Value merge();

private:
  Size getTarget(Size update) {
    return flatten(scatter.getTarget(unflatten(update, scatter.sources)));
  }
  /// Of the target that `position` starts with.
  Size flatten(Indices position);
  /// What `update` has for `position` in the result.
  Scalar readUpdate(Size update, Indices position) {
    return l.read(scatter.updates,
                  join(unflatten(update, scatter.sources),
                       position.drop_front(scatter.targets.size())));
  }
  Size countRounds(Value starts);

  Lowering &l;
  const Scatter &scatter;
  Size targets;
  Size updates;
};
} // namespace

ScatterBuilder::ScatterBuilder(Lowering &l, const Scatter &scatter)
    : l(l), scatter(scatter) {
  // Beside an empty axis, the others can be of any size.
  Condition isIdle = isEmpty(l.shape);
  targets = select(isIdle, 0, multiplyAll(scatter.targets));
  updates = select(isIdle, 0, multiplyAll(scatter.sources));
}

Size ScatterBuilder::flatten(Indices position) {
  Size number = 0;
  for (auto [size, index] : llvm::zip_first(scatter.targets, position))
    number = number * size + index;
  return number;
}

Value ScatterBuilder::replace() {
  Value lasts = findLastUpdates(l, targets, updates,
                                [&](Size update) { return getTarget(update); });
  return l.generate(l.shape, l.elementType, [&](Indices at) {
    Size last = l.getSize(l.read(lasts, flatten(at)));
    Scalar element = l.read(scatter.input, at);
    ifThen(l, last >= 0, {&element}, [&] { element = readUpdate(last, at); });
    return element;
  });
}

/// Only with many updates does the host wait to learn the longest run.
Size ScatterBuilder::countRounds(Value starts) {
  Size rounds = 1;
  ifThen(l, updates > kMaxRoundLength, {&rounds}, [&] {
    Reduction runs = Reduction::along(l, starts, 0);
    runs.extents[0] = targets;
    Type type = getElementTypeOrSelf(starts);
    Reducer longest = getLeastReducer(
        l.getScalar(Size(0)).to(type), [&](ArrayRef<Scalar> x, auto getIndex) {
          return Totals{x[0] - l.read(starts, getIndex(0) + 1)};
        });
    Size negated = l.getSize(l.read(reduce(l, runs, longest, type), {}));
    rounds = divideCeil(-negated, kMaxRoundLength);
  });
  return rounds;
}

Value ScatterBuilder::merge() {
  Type keyType = getCountType(l, targets);
  SortedLines sorted = sortUpdates(
      l, targets, updates, [&](Size update) { return getTarget(update); });
  Type countType = getCountType(l, updates);
  Size bits = countBits(l, updates);
  Value starts = l.generate(targets + 1, countType, [&](Indices at) {
    Scalar target = l.getScalar(at[0]).to(keyType);
    Size start = findPartition(l, updates, bits, [&](Size i) {
      return l.read(sorted.keys, i) < target;
    });
    return l.getScalar(start).to(countType);
  });

  Value result =
      l.castTo(scatter.input,
               RankedTensorType::get(getStaticShape(l.shape), l.elementType));
  forRange(l, {0, countRounds(starts)}, {&result}, [&](Size round) {
    result = l.generate(l.shape, l.elementType, [&](Indices at) {
      Size target = flatten(at);
      Size begin = l.getSize(l.read(starts, target));
      begin = begin + round * kMaxRoundLength;
      Size end = l.getSize(l.read(starts, target + 1));
      Scalar element = l.read(result, at);
      forRange(l, {begin, min(begin + kMaxRoundLength, end)}, {&element},
               [&](Size i) {
                 Size update = l.getSize(l.read(sorted.positions, i));
                 element = scatter.merge(element, readUpdate(update, at));
               });
      return element;
    });
  });
  return result;
}

Value tx::scatterByGathering(Lowering &l, const Scatter &scatter) {
  if (isKnownEmpty(scatter.sources))
    return scatter.input;
  ScatterBuilder builder(l, scatter);
  return scatter.merge ? builder.merge() : builder.replace();
}
