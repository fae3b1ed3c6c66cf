// Binary search, and a merge sort in which each entry searches for its source.

#include "Parallel.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::tx;

Size tx::countBits(Lowering &l, Size n) {
  if (std::optional<int64_t> known = n.getConstant())
    return llvm::bit_width<uint64_t>(*known);
  Scalar word = l.getScalar(n).to(l.builder.getI64Type());
  return 64 - l.getSize(word.create<math::CountLeadingZerosOp>(word));
}

Type tx::getCountType(Lowering &l, Size n) {
  return l.builder.getIntegerType((n <= INT32_MAX).is(true) ? 32 : 64);
}

Size tx::findPartition(Lowering &l, Size n, Size bits,
                       function_ref<Scalar(Size)> test) {
  Size last = max(n - 1, 0);
  Size begin = 0;
  Size end = n;
  forRange(l, {0, bits}, {&begin, &end}, [&](Size) {
    Size middle = begin + (end - begin) / 2;
    Condition passes = toCondition(l, test(min(middle, last)));
    passes = passes && begin < end;
    begin = select(passes, middle + 1, begin);
    end = select(passes, end, middle);
  });
  return begin;
}

namespace {
/// Lines of `length` entries, sorted in runs of `run`.
struct Runs {
  SortedLines entries;
  Size length;
  Size run;
};
} // namespace

/// Where the entry of `rank` is, once the two runs at `start` are merged.
static Size findSource(Lowering &l, const Runs &runs, Indices line, Size start,
                       Size rank, Size bits) {
  Size middle = min(start + runs.run, runs.length);
  Size end = min(middle + runs.run, runs.length);
  auto readKey = [&](Size i) {
    return l.read(runs.entries.keys, join(line, clampIndex(i, runs.length)));
  };
  auto comesFirst = [&](Size left, Size right) {
    Scalar key = readKey(left);
    return key <= readKey(right);
  };
  // Of the entries before it, `taken` are from the left run.
  Size least = max(rank - (end - middle), 0);
  Size most = min(rank, middle - start);
  Size taken = least + findPartition(l, most - least, bits, [&](Size more) {
                 Size i = least + more;
                 Size left = start + i;
                 return comesFirst(left, middle + (rank - 1 - i));
               });
  Size left = start + taken;
  Size right = middle + (rank - taken);
  Condition takesLeft = toCondition(l, comesFirst(left, right));
  takesLeft = takesLeft || right >= end;
  return select(takesLeft && left < middle, left, right);
}

SortedLines tx::sortByMerging(Lowering &l, Value keys, ArrayRef<Size> extents,
                              Size k) {
  Indices lines = extents.drop_back();
  Size n = extents.back();
  Value positions = l.generate(extents, getCountType(l, n), [&](Indices at) {
    return l.getScalar(at.back()).to(getCountType(l, n));
  });
  Runs runs{{keys, positions}, n, 1};
  SmallVector<Variable> variables{&runs.entries.keys, &runs.entries.positions,
                                  &runs.run};

  // A merged run keeps its first `k` entries, so the lines get shorter.
  bool shrinks = !isSameSize(k, n);
  k = max(k, 1);
  SmallVector<int64_t> carriedShape = getStaticShape(extents);
  if (shrinks) {
    carriedShape.back() = ShapedType::kDynamic;
    variables.push_back(&runs.length);
  }
  auto carry = [&](ValueRange tensors) {
    auto retype = [&](Value tensor) {
      return l.castTo(tensor,
                      cast<ShapedType>(tensor.getType()).clone(carriedShape));
    };
    runs.entries = {retype(tensors[0]), retype(tensors[1])};
  };
  carry({keys, positions});

  Size passes = countBits(l, max(n - 1, 0));
  forRange(l, {0, passes}, variables, [&](Size) {
    Size pair = runs.run * 2;
    Size merged = shrinks ? min(pair, k) : pair;
    Size length = n;
    if (shrinks) {
      length = runs.length / pair * merged;
      length = length + min(runs.length % pair, k);
    }
    Size bits = countBits(l, runs.run);
    auto mergeAt = [&](Indices at) -> SmallVector<Value> {
      Indices line = at.drop_back();
      Size start = at.back() / merged * pair;
      Shape source = join(
          line, findSource(l, runs, line, start, at.back() % merged, bits));
      return {l.read(runs.entries.keys, source),
              l.read(runs.entries.positions, source)};
    };
    carry(l.generate(
        join(lines, length),
        {getElementTypeOrSelf(keys), getElementTypeOrSelf(positions)},
        mergeAt));
    runs.length = length;
    runs.run = merged;
  });
  return runs.entries;
}
