// The loops over the taps of a window, inside a kernel.

#include "Window.h"

#include "Conversion/Pixels.h"
#include "Conversion/TxToLinalg/Loops.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMaxUnrolledTaps = 32;

void Window::storePadding(Lowering &l, Value element, size_t first) {
  auto padded = llvm::drop_begin(axes, first);
  if (llvm::none_of(padded, std::mem_fn(&WindowAxis::isPadded)))
    return;
  Shape low(cast<RankedTensorType>(input.getType()).getRank(), 0);
  Shape high = low;
  for (WindowAxis &along : padded) {
    low[along.axis] = std::exchange(along.slide.low, 0);
    high[along.axis] = std::exchange(along.slide.high, 0);
  }
  // The conversion lowers this op in turn.
  input = PadOp::create(l.builder, l.getNamingLocation(), input,
                        l.getMixed(low), l.getMixed(high), PadMode::Constant,
                        l.createFill({}, element));
}

bool Window::hasPaddedLanes(Lowering &l) const {
  constexpr int64_t kMaxPadding = 1024;
  if (l.options.strategy != Strategy::Cpu || axes.empty())
    return false;
  const WindowAxis &last = axes.back();
  Shape shape = l.sizes.getShape(input);
  Size channels = saturatingProduct(ArrayRef(shape).drop_front(last.axis + 1));
  return last.isPadded() && last.slide.low + last.slide.high <= kMaxPadding &&
         (channels <= kMaxPixelChannels).is(true);
}

/// Where the first tap of the window at `position` falls.
static Size getStart(const WindowAxis &along, Indices position) {
  return position[along.axis] * along.slide.stride + -along.slide.low;
}

/// The taps that fall on an axis of size `n`.
static Steps getTapsInside(const WindowAxis &along, Size start, Size n) {
  auto countBelow = [&](Size index) {
    return divideCeil(max(index - start, 0), along.slide.dilation);
  };
  return {along.slide.low > 0 ? countBelow(0) : 0,
          along.slide.high > 0 ? min(countBelow(n), along.taps) : along.taps};
}

/// Emits a loop for each of `axes`, which completes `tap`.
static void nestTapLoops(Lowering &l, ArrayRef<WindowAxis> axes,
                         ArrayRef<Steps> ranges, Tap tap, Scalar &total,
                         function_ref<void(const Tap &)> visit) {
  if (axes.empty())
    return visit(tap);
  const WindowAxis &along = axes.front();
  forRange(l, ranges.front(), {&total}, [&](Size index) {
    tap.position.push_back(index);
    Size &source = tap.source[along.axis];
    source = source + index * along.slide.dilation;
    nestTapLoops(l, axes.drop_front(), ranges.drop_front(), tap, total, visit);
  });
}

/// Visits the taps of `axes` that fall on `input`, or none unless `runs`.
static void visitTaps(Lowering &l, Value input, ArrayRef<WindowAxis> axes,
                      Indices position, Condition runs, Scalar &total,
                      function_ref<void(const Tap &)> visit) {
  Tap first{{}, Shape(position)};
  if (axes.empty())
    return forRange(l, {0, select(runs, 1, 0)}, {&total},
                    [&](Size) { visit(first); });
  SmallVector<Steps> ranges;
  for (WindowAxis along : axes) {
    Size start = first.source[along.axis] = getStart(along, position);
    if (ranges.empty())
      along.taps = select(runs, along.taps, 0);
    ranges.push_back(
        getTapsInside(along, start, l.sizes.getDim(input, along.axis)));
  }
  nestTapLoops(l, axes, ranges, first, total, visit);
}

void Window::forEachTap(Lowering &l, Indices position, Scalar &total,
                        function_ref<void(const Tap &)> visit) const {
  visitTaps(l, input, axes, position, /*runs=*/true, total, visit);
}

/// The index of each tap on an axis of size `n`, clamped, and whether it needed
/// no clamp.
static SmallVector<std::pair<Size, Condition>>
placeTaps(const WindowAxis &along, Size start, Size n) {
  auto [stride, dilation, low, high, unused] = along.slide;
  int64_t last = *along.taps.getConstant() - 1;
  SmallVector<std::pair<Size, Condition>> places;
  for (int64_t tap : llvm::seq_inclusive<int64_t>(0, last)) {
    Size index = start + tap * dilation;
    auto &[source, isInside] = places.emplace_back(index, true);
    if (tap * dilation < low) {
      source = max(source, 0);
      isInside = index >= 0;
    }
    // A clamp to a dynamic size never folds. Neighbours share a load only if
    // all their taps have one.
    if (n.getConstant() ? (last - tap) * dilation < high : high > 0) {
      source = min(source, n - 1);
      isInside = isInside && index < n;
    }
  }
  return places;
}

void Window::forEachTapInRows(Lowering &l, Indices position, Scalar &total,
                              function_ref<void(const Tap &)> visit) const {
  if (axes.empty() || !(axes.back().taps <= kMaxUnrolledTaps).is(true))
    return forEachTap(l, position, total, visit);
  const WindowAxis &last = axes.back();
  Size n = l.sizes.getDim(input, last.axis);
  auto places = placeTaps(last, getStart(last, position), n);
  auto visitRow = [&](const Tap &row) {
    for (auto [index, place] : llvm::enumerate(places))
      visit({join(row.position, Size(static_cast<int64_t>(index))),
             replaceAt(row.source, last.axis, place.first), place.second});
  };
  // An empty row has no element to clamp to.
  visitTaps(l, input, ArrayRef(axes).drop_back(), position,
            last.isPadded() ? n > 0 : true, total, visitRow);
}

SmallVector<AffineExpr> Window::getIndexing(size_t firstTap) const {
  MLIRContext *context = input.getContext();
  SmallVector<AffineExpr> indices(
      cast<RankedTensorType>(input.getType()).getRank());
  bindDimsList(context, MutableArrayRef(indices));
  for (auto [k, along] : llvm::enumerate(axes)) {
    assert(!along.isPadded());
    indices[along.axis] =
        indices[along.axis] * along.slide.stride +
        getAffineDimExpr(firstTap + k, context) * along.slide.dilation;
  }
  return indices;
}
