#include "tensor-opt/Dialect/Tx/IR/SliceBounds.h"

#include "tensor-opt/Reference/Tensor.h"

using namespace mlir;
using namespace mlir::tx;

/// The magnitude of `stride`, but 1 for 0. Capping it first avoids negating
/// -2^63, and no quotient of sizes can tell the difference.
static Size getStep(Size stride) {
  Size capped = max(stride, -std::numeric_limits<int64_t>::max());
  return max(max(capped, -capped), 1);
}

SliceRange tx::normalizeRange(Size n, std::optional<Size> begin,
                              std::optional<Size> end, Size stride) {
  Condition backward = stride < 0;
  // A bound that reaches the end of every axis is open. Exporters write a whole
  // axis in this way, and rewrites can tell one only if its size stays `n`.
  auto openIf = [&](std::optional<Size> &bound, auto reachesEnd) {
    if (bound && bound->getConstant() && backward.getConstant() &&
        reachesEnd(*bound->getConstant(), *backward.getConstant()))
      bound.reset();
  };
  openIf(begin, [](int64_t bound, bool isBackward) {
    return isBackward ? bound == -1 || bound >= kMaxSize
                      : bound == 0 || bound < -kMaxSize;
  });
  openIf(end, [](int64_t bound, bool isBackward) {
    return isBackward ? bound < -kMaxSize : bound >= kMaxSize;
  });

  Size lowest = select(backward, -1, 0);
  Size highest = n + lowest;
  auto clampBound = [&](Size bound) {
    return min(max(bound + select(bound < 0, n, 0), lowest), highest);
  };
  Size first = begin ? clampBound(*begin) : select(backward, highest, lowest);
  Size stop = end ? clampBound(*end) : select(backward, lowest, highest);

  Size distance =
      begin || end ? max(select(backward, first - stop, stop - first), 0) : n;
  Size step = getStep(stride);
  Size size = step.is(1)
                  ? distance
                  : select(distance > 0, (max(distance, 1) - 1) / step + 1, 0);
  return canonicalizeRange({first, size, stride});
}

SliceRange tx::composeRanges(const SliceRange &inner, const SliceRange &outer) {
  // Only a range of two or more elements bounds its stride, and only a
  // nonempty one its start. Otherwise the products could overflow.
  Size start =
      inner.start + select(outer.size > 0, outer.start, 0) * inner.stride;
  int64_t product = 0;
  bool fits = inner.stride.getConstant() && outer.stride.getConstant() &&
              !llvm::MulOverflow(*inner.stride.getConstant(),
                                 *outer.stride.getConstant(), product) &&
              product != std::numeric_limits<int64_t>::min();
  Size stride = fits ? Size(product)
                     : select(outer.size > 1, outer.stride, 1) * inner.stride;
  return canonicalizeRange({start, outer.size, stride});
}

SliceRange tx::canonicalizeRange(const SliceRange &range) {
  // A stride that may be zero stays, so that the slice still fails.
  Size unit = select(range.stride == 0, 0, 1);
  if (range.size.is(0))
    return {0, 0, unit.is(1) ? unit : range.stride};
  if (range.size.is(1))
    return {range.start, 1, unit.is(1) ? unit : range.stride};
  return range;
}

void tx::requireInBounds(SizeBuilder &b, const SliceRange &range, Size n,
                         int64_t axis) {
  auto [start, size, stride] = range;
  b.require(size >= 0, "size {} of axis {} is negative", {size, axis});
  b.require(stride != 0, "stride of axis {} is 0", {axis});
  b.require(size == 0 || (start >= 0 && start < n),
            "start {} is out of range for axis {} of size {}",
            {start, axis, n});
  // The start of an empty range may be anything, and must not overflow here.
  Size room = select(stride < 0, start, n - 1 - max(start, 0));
  b.require(size <= 1 || size - 1 <= room / getStep(stride),
            "{} elements from {} with stride {} leave axis {} of size {}",
            {size, start, stride, axis, n});
}
