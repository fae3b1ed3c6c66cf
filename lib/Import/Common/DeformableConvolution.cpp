// A convolution whose taps move: gathers, and then a plain convolution.

#include "Compositions.h"
#include "Functions.h"
#include "SmallTensors.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// A pixel that is blended into each sample.
struct Corner {
  /// Row-major within a plane, and always inside it.
  Value position;
  Value weight;
  Value isInside;
};
} // namespace

static Value toFloat(GraphBuilder &b, Size size, Value like) {
  return b.hasFailed() ? Value()
                       : castSize(b, size, getElementTypeOrSelf(like));
}

/// Gives each corner its two neighbours along a further axis of size `n`.
static SmallVector<Corner> addAxis(GraphBuilder &b, ArrayRef<Corner> corners,
                                   Value coordinate, Size n) {
  Value lower = b.create<FloorOp>(coordinate);
  Value fraction = b.create<SubOp>(coordinate, lower);
  std::pair<Value, Value> sides[] = {
      {lower, binary<SubOp>(b, scalarLike(b, fraction, 1), fraction)},
      {binary<AddOp>(b, lower, 1), fraction}};
  SmallVector<Corner> refined;
  for (auto [pixel, weight] : sides) {
    Value isInside =
        binary<AndOp>(b, compare(b, Predicate::Ge, pixel, 0),
                      compare(b, Predicate::Lt, pixel, toFloat(b, n, pixel)));
    Value index = castTo(b, pixel, b.getOpBuilder().getI64Type());
    index =
        clamp(b, index, scalarLike(b, index, 0), getSizeTensor(b, n - 1, {}));
    for (const Corner &corner : corners) {
      Value start = binary<MulOp>(b, corner.position, getSizeTensor(b, n, {}));
      refined.push_back({binary<AddOp>(b, start, index),
                         binary<MulOp>(b, corner.weight, weight),
                         binary<AndOp>(b, corner.isInside, isInside)});
    }
  }
  return refined;
}

/// Where each tap of each window lies on axis `i` before it moves, as a matrix
/// `windows x taps`.
static Value placeTaps(GraphBuilder &b, const PaddedAxis &axis, int64_t i,
                       ArrayRef<Size> counts, ArrayRef<Size> taps) {
  auto count = [&](ArrayRef<Size> shape, Size step) {
    Value indices = iota(b, b.getOpBuilder().getI64Type(), shape, i);
    return binary<MulOp>(b, flatten(b, indices), getSizeTensor(b, step, {}));
  };
  Value starts = binary<SubOp>(b, count(counts, axis.stride),
                               getSizeTensor(b, axis.low, {}));
  return binary<AddOp>(b, unsqueeze(b, starts, 1), count(taps, axis.dilation));
}

static void requireShape(GraphBuilder &b, Value tensor, ArrayRef<Size> shape,
                         StringRef name) {
  if (!b.hasFailed() && getRank(tensor) != std::ssize(shape))
    b.fail(name + " must have rank " + Twine(shape.size()) + ", not " +
           Twine(getRank(tensor)));
  if (b.hasFailed())
    return;
  Shape found = b.getShape(tensor);
  for (auto [axis, size] : llvm::enumerate(shape))
    b.require(found[axis] == size,
              "axis " + Twine(axis) + " of " + name +
                  " has size {}, but needs {}",
              {found[axis], size});
}

/// The samples, as `batch x windows x taps x channels`.
static Value sample(GraphBuilder &b, Value input, const Deformation &moves,
                    ArrayRef<PaddedAxis> window, ArrayRef<Size> counts,
                    ArrayRef<Size> taps) {
  Shape shape = b.getShape(input);
  ArrayRef<Size> pixels = ArrayRef(shape).drop_front(2);
  Size windowCount = multiplyAll(counts);
  Size tapCount = multiplyAll(taps);
  Type type = getElementTypeOrSelf(input);
  // Gives `batch x groups x windows x taps x width`.
  auto arrange = [&](Value table, Size width, StringRef name) {
    Shape given{shape[0], moves.groups * tapCount * width};
    llvm::append_range(given, counts);
    requireShape(b, table, given, name);
    table = reshape(b, castTo(b, table, type),
                    {shape[0], moves.groups, tapCount, width, windowCount});
    return transpose(b, table, {0, 1, 4, 2, 3});
  };
  Value offsets = arrange(moves.offsets, std::ssize(window), "the offsets");
  SmallVector<Corner> corners{
      {getSizeTensor(b, Size(0), {}),
       moves.mask ? squeeze(b, arrange(moves.mask, 1, "the mask"), -1)
                  : b.getScalar(type, 1),
       b.getScalar(b.getOpBuilder().getI1Type(), 1)}};
  for (int64_t i : llvm::seq(std::ssize(window))) {
    Value base = castTo(b, placeTaps(b, window[i], i, counts, taps), type);
    corners =
        addAxis(b, corners, binary<AddOp>(b, base, takeAt(b, offsets, -1, i)),
                pixels[i]);
  }

  Value planes = reshape(
      b, input,
      {shape[0], moves.groups, shape[1] / moves.groups, multiplyAll(pixels)});
  planes = transpose(b, planes, {0, 1, 3, 2});
  Value sum;
  for (const Corner &corner : corners) {
    Value read =
        b.create<GatherOp>(planes, corner.position, /*axis=*/int64_t(2),
                           /*batch_dims=*/int64_t(2));
    Value term = where(b, unsqueeze(b, corner.isInside, -1),
                       binary<MulOp>(b, read, unsqueeze(b, corner.weight, -1)),
                       b.getScalar(type, 0));
    sum = sum ? b.create<AddOp>(sum, term) : term;
  }
  return reshape(b, transpose(b, sum, {0, 2, 3, 1, 4}),
                 {shape[0], windowCount, tapCount, shape[1]});
}

Value tx::convolveDeformed(GraphBuilder &b, Value input, Value weights,
                           Value bias, const ConvolutionModes &conv,
                           const Deformation &moves) {
  assert(!conv.channelsLast && !conv.tapsFirst && "layout is not supported");
  if (b.hasFailed())
    return {};
  int64_t rank = getRank(input);
  if (rank < 3 || rank > 5 || getRank(weights) != rank)
    return b.fail("the input and the weights have ranks " + Twine(rank) +
                  " and " + Twine(getRank(weights)) +
                  ", but need one rank from 3 to 5");
  Shape shape = b.getShape(input);
  Shape filter = b.getShape(weights);
  ArrayRef<Size> pixels = ArrayRef(shape).drop_front(2);
  ArrayRef<Size> taps = ArrayRef(filter).drop_front(2);
  b.require(moves.groups > 0 && shape[1] % max(moves.groups, 1) == 0,
            "{} channels do not make {} groups of offsets",
            {shape[1], moves.groups});
  PaddedAxes window = readWindow(b, conv, taps);
  padToSame(window, conv.padding, pixels);
  requireFit(b, conv, window, pixels);
  Shape counts;
  for (auto [axis, n] : llvm::zip_equal(window, pixels))
    counts.push_back(max(n + axis.getPadding() - axis.span + axis.stride, 0) /
                     axis.stride);

  return computeWidened(b, input, [&](Value x) -> Value {
    if (b.hasFailed())
      return {};
    ConvolutionModes rows;
    rows.groups = conv.groups;
    rows.channelsLast = true;
    rows.allowsNoWindow = true;
    Value row = reshape(b, castTo(b, weights, getElementTypeOrSelf(x)),
                        {filter[0], filter[1], 1, multiplyAll(taps)});
    Value sums =
        convolve(b, sample(b, x, moves, window, counts, taps), row, bias, rows);
    Shape result{shape[0], filter[0]};
    llvm::append_range(result, counts);
    return reshape(b, transpose(b, sums, {0, 3, 1, 2}), result);
  });
}
