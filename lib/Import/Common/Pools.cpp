// Pools as the frameworks spell them.

#include "Compositions.h"
#include "Functions.h"
#include "Reductions.h"
#include "SmallTensors.h"
#include "Windows.h"

#include <limits>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// A `Pooling` that is checked against its input.
struct PlacedPool {
  SmallVector<int64_t> axes;
  /// The input's sizes on `axes`.
  Shape sizes;
  SmallVector<int64_t, 3> taps;
  PaddedAxes window;
  /// The part of each axis's upper padding that `ceilMode` has added.
  Shape overhang;
};
} // namespace

/// The further padding that turns a count of windows from rounding down to up.
static Size getOverhang(const PaddedAxis &axis, Size n) {
  // With less padding than the span, no window starts in it.
  Size most = max(min(axis.stride - 1, axis.span - 1 - axis.high), 0);
  if (!n.getConstant())
    return most;
  // The least that serves, so that averages can divide by a constant.
  Size reach = n + axis.getPadding() + most - axis.span;
  return select(reach < 0, most, max(most - max(reach, 0) % axis.stride, 0));
}

static PlacedPool place(GraphBuilder &b, Value input, const Pooling &pooling) {
  PlacedPool placed;
  if (!b.hasFailed())
    placed.axes = wrapAxes(b, pooling.axes, getRank(input));
  if (pooling.window.size() != pooling.axes.size())
    b.fail("the window has " + Twine(pooling.window.size()) +
           " axes, but the input has " + Twine(pooling.axes.size()) +
           " to pool");
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  for (int64_t axis : placed.axes)
    placed.sizes.push_back(shape[axis]);
  placed.taps =
      readWindowList(b, "window sizes", pooling.window, placed.axes.size(), 1);
  placed.window = readWindow(b, pooling, llvm::to_vector_of<Size>(placed.taps));
  padToSame(placed.window, pooling.padding, placed.sizes);
  bool roundsUp = pooling.ceilMode && pooling.padding == Padding::Explicit;
  for (auto [axis, n] : llvm::zip_equal(placed.window, placed.sizes)) {
    placed.overhang.push_back(roundsUp ? getOverhang(axis, n) : 0);
    axis.high = axis.high + placed.overhang.back();
  }
  requireFit(b, pooling, placed.window, placed.sizes);
  return placed;
}

/// A cast to an integer saturates, so these serve every type.
static double getIdentity(Combiner combiner) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (combiner == Combiner::Max || combiner == Combiner::Min)
    return combiner == Combiner::Max ? -kInfinity : kInfinity;
  return combiner == Combiner::Prod ? 1 : 0;
}

static Value combine(GraphBuilder &b, Combiner combiner, Value input,
                     const PlacedPool &placed) {
  auto slides =
      applyWindow(b, input, placed.axes, placed.window, getIdentity(combiner));
  return b.create<PoolOp>(input, combiner, ArrayRef(placed.axes),
                          ArrayRef(placed.taps), ArrayRef(slides));
}

Value tx::pool(GraphBuilder &b, Combiner combiner, Value input,
               const Pooling &pooling) {
  PlacedPool placed = place(b, input, pooling);
  return assumeFit(b, pooling, combine(b, combiner, input, placed),
                   placed.axes);
}

Shape tx::getUnpooledShape(GraphBuilder &b, Value pooled,
                           const Pooling &pooling) {
  Pooling unchecked = pooling;
  unchecked.allowsNoWindow = true;
  PlacedPool placed = place(b, pooled, unchecked);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(pooled);
  for (auto [index, axis] : llvm::zip_equal(placed.axes, placed.window))
    shape[index] =
        (shape[index] - 1) * axis.stride + axis.span - axis.getPadding();
  return shape;
}

/// The number of taps that count in each window, in a shape that broadcasts.
static Value countTaps(GraphBuilder &b, Value input, PlacedPool placed,
                       bool countsPadding) {
  if (b.hasFailed())
    return {};
  Shape counted(getRank(input), 1);
  bool isUniform = true;
  double total = 1;
  for (auto [i, axis] : llvm::enumerate(placed.window)) {
    counted[placed.axes[i]] = placed.sizes[i];
    if (countsPadding) {
      counted[placed.axes[i]] =
          placed.sizes[i] + (axis.getPadding() - placed.overhang[i]);
      axis.low = 0;
      axis.high = placed.overhang[i];
    }
    isUniform &= axis.getPadding().is(0);
    total *= static_cast<double>(placed.taps[i]);
  }
  if (isUniform)
    return scalarLike(b, input, total);
  Value ones = broadcastTo(b, scalarLike(b, input, 1), counted);
  return binary<MaxOp>(b, combine(b, Combiner::Sum, ones, placed), 1);
}

Value tx::averagePool(GraphBuilder &b, Value input, const Pooling &pooling,
                      bool countsPadding) {
  PlacedPool placed = place(b, input, pooling);
  return computeWidened(b, input, [&](Value x) -> Value {
    Value sums = assumeFit(b, pooling, combine(b, Combiner::Sum, x, placed),
                           placed.axes);
    Value counts = countTaps(b, x, placed, countsPadding);
    if (b.hasFailed())
      return {};
    return b.create<DivOp>(sums, broadcastTo(b, counts, b.getShape(sums)));
  });
}

/// A table `windows.. x taps..` of each tap's row-major position in the pooled
/// axes, or `outside` for one in the padding.
static Value tabulateTaps(GraphBuilder &b, const PlacedPool &placed,
                          ArrayRef<Size> counts, Value outside) {
  Type i64 = b.getOpBuilder().getI64Type();
  Shape shape(counts);
  shape.append(placed.taps.begin(), placed.taps.end());
  auto scalar = [&](Size size) { return getSizeTensor(b, size, {}); };
  auto count = [&](size_t axis, int64_t step) {
    return binary<MulOp>(b, iota(b, i64, shape, int64_t(axis)), scalar(step));
  };
  Value position = scalar(0);
  Value isInside = b.getScalar(b.getOpBuilder().getI1Type(), 1);
  for (auto [i, axis] : llvm::enumerate(placed.window)) {
    Value start = binary<SubOp>(b, count(i, axis.stride), scalar(axis.low));
    Value pixel =
        binary<AddOp>(b, start, count(counts.size() + i, axis.dilation));
    Value n = scalar(placed.sizes[i]);
    isInside = binary<AndOp>(b, isInside, compare(b, Predicate::Ge, pixel, 0));
    isInside = binary<AndOp>(b, isInside, compare(b, Predicate::Lt, pixel, n));
    position = binary<AddOp>(b, binary<MulOp>(b, position, n), pixel);
  }
  return where(b, isInside, position, outside);
}

Value tx::locateMaxima(GraphBuilder &b, Value input, Value maxima,
                       const Pooling &pooling) {
  PlacedPool placed = place(b, input, pooling);
  if (b.hasFailed())
    return {};
  int64_t first = placed.axes.front();
  int64_t count = std::ssize(placed.axes);
  int64_t end = first + count;
  assert(llvm::equal(placed.axes, llvm::seq(first, end)) && "axes have gaps");

  Size area = multiplyAll(placed.sizes);
  Value outside = getSizeTensor(b, area, {});
  Value table = tabulateTaps(
      b, placed, ArrayRef<Size>(b.getShape(maxima)).slice(first, count),
      outside);
  Shape planes = b.getShape(input);
  planes.erase(planes.begin() + first + 1, planes.begin() + end);
  planes[first] = area;
  Value taps = b.create<GatherOp>(
      reshape(b, input, planes),
      binary<MinOp>(b, table, getSizeTensor(b, area - 1, {})), first);

  SmallVector<int64_t> tapAxes = llvm::to_vector(llvm::seq(end, end + count));
  Value isMaximum =
      compare(b, Predicate::Eq, taps, unsqueeze(b, maxima, tapAxes));
  if (holdsFloats(input))
    isMaximum = binary<OrOp>(b, isMaximum, isNaN(b, taps));
  if (b.hasFailed())
    return {};
  Value positions =
      b.create<BroadcastOp>(table, b.getMixed(b.getShape(taps)),
                            llvm::to_vector(llvm::seq(first, end + count)));
  Value least = reduce(b, Combiner::Min,
                       where(b, isMaximum, positions, outside), tapAxes);
  return where(b, compare(b, Predicate::Eq, least, outside),
               scalarLike(b, outside, -1), least);
}
