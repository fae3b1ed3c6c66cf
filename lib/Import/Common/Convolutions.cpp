// Convolutions and linear layers, from the frameworks' layouts.

#include "Compositions.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::tx;

static SmallVector<int64_t> getPixelAxes(Value image) {
  return llvm::to_vector(llvm::seq<int64_t>(1, getRank(image) - 1));
}

/// Moves axis `from` to `to`, and keeps the order of the others.
static Value moveAxis(GraphBuilder &b, Value input, int64_t from, int64_t to) {
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(getRank(input)));
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(b, input, order);
}

static Value toTapsFirst(GraphBuilder &b, Value weights) {
  SmallVector<int64_t> order =
      llvm::to_vector(llvm::seq<int64_t>(2, getRank(weights)));
  order.append({1, 0});
  return transpose(b, weights, order);
}

static void requireOneType(GraphBuilder &b, Value input, Value weights) {
  if (!b.hasFailed() &&
      getElementTypeOrSelf(input) != getElementTypeOrSelf(weights))
    b.fail("the input and the weights must have one element type");
}

/// Runs `compute` in the layout of `tx.conv`, and adds the bias there too, so
/// that nothing stands between a product and its bias.
static Value
inConvLayout(GraphBuilder &b, Value input, Value weights, Value bias,
             const ConvolutionModes &conv,
             function_ref<Value(Value input, Value weights)> compute) {
  requireOneType(b, input, weights);
  if (b.hasFailed())
    return {};
  int64_t rank = getRank(input);
  if (rank < 3 || getRank(weights) != rank)
    return b.fail("the input and the weights have ranks " + Twine(rank) +
                  " and " + Twine(getRank(weights)) +
                  ", but need one rank of at least 3");
  if (conv.groups < 1)
    return b.fail("the number of groups must be positive, but is " +
                  Twine(conv.groups));
  int64_t channelAxis = conv.channelsLast ? rank - 1 : 1;
  input = moveAxis(b, input, channelAxis, rank - 1);
  if (!conv.tapsFirst)
    weights = toTapsFirst(b, weights);
  Value result = computeWidened(b, input, [&](Value wide) -> Value {
    if (b.hasFailed())
      return {};
    Value sums = compute(wide, castTo(b, weights, getElementTypeOrSelf(wide)));
    if (!bias)
      return sums;
    return b.create<AddOp>(sums,
                           spreadAlong(b, bias, sums, rank - 1, "the bias"));
  });
  return moveAxis(b, result, rank - 1, channelAxis);
}

Value tx::convolve(GraphBuilder &b, Value input, Value weights, Value bias,
                   const ConvolutionModes &conv) {
  return inConvLayout(b, input, weights, bias, conv, [&](Value x, Value w) {
    Shape shape = b.getShape(x);
    ArrayRef<Size> pixels = ArrayRef(shape).drop_front().drop_back();
    PaddedAxes window =
        readWindow(b, conv, ArrayRef<Size>(b.getShape(w)).drop_back(2));
    padToSame(window, conv.padding, pixels);
    requireFit(b, conv, window, pixels);
    SmallVector<int64_t> axes = getPixelAxes(x);
    auto slides = applyWindow(b, x, axes, window, 0);
    Value sums = b.create<ConvOp>(x, w, ArrayRef(slides), conv.groups);
    return assumeFit(b, conv, sums, axes);
  });
}

/// Reverses the taps, and swaps inputs and outputs within each group.
static Value transposeWeights(GraphBuilder &b, Value weights, int64_t groups) {
  Shape shape = b.getShape(weights);
  Size inputs = shape.pop_back_val();
  Size outputs = shape.pop_back_val();
  int64_t rank = std::ssize(shape);
  weights = flip(b, weights, llvm::to_vector(llvm::seq(rank)));
  if (groups == 1)
    return moveAxis(b, weights, rank + 1, rank);
  b.require(inputs % groups == 0, "{} channels do not make {} groups",
            {inputs, groups});
  Shape split = shape;
  split.append({outputs, groups, inputs / groups});
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(rank));
  order.append({rank + 2, rank + 1, rank});
  shape.append({inputs / groups, outputs * groups});
  return reshape(b, transpose(b, reshape(b, weights, split), order), shape);
}

namespace {
/// One axis of a transposed convolution, as an ordinary one on a dilated input.
struct DilatedAxis {
  Slide slide;
  /// Pixels of zeros that the input gains, where a slide cannot pad it.
  Size before = 0;
  Size after = 0;
  /// The part of the result that is wanted, if `isCropped`.
  bool isCropped = false;
  Size start;
  Size size;
};
} // namespace

/// The padding of `axis` is what the transposed convolution crops.
static DilatedAxis dilate(const PaddedAxis &axis, Size size) {
  DilatedAxis dilated;
  dilated.size = size;
  dilated.slide.dilation = axis.dilation;
  dilated.slide.inputDilation = axis.stride;
  // Pads one end by at least the amount needed, and returns the excess.
  auto pad = [&](Size crop, int64_t &constant, Size &pixels) {
    Size needed = axis.span - 1 - crop;
    if (needed.getConstant())
      constant = *max(needed, 0).getConstant();
    else
      pixels = (max(needed, 0) + (axis.stride - 1)) / axis.stride;
    Size excess = pixels * axis.stride + constant - needed;
    dilated.isCropped |= !excess.is(0);
    return excess;
  };
  dilated.start = pad(axis.low, dilated.slide.low, dilated.before);
  pad(axis.high, dilated.slide.high, dilated.after);
  return dilated;
}

/// Settles what is cropped from the ends of an axis, and returns its size.
static Size cropTransposed(GraphBuilder &b, PaddedAxis &axis,
                           const ConvolutionModes &conv, Size n, int64_t extra,
                           std::optional<Size> wanted) {
  b.require(n > 0, "a pixel axis of the input is empty");
  Size full = (n - 1) * axis.stride + axis.span;
  if (conv.padding != Padding::Explicit) {
    Size excess = wanted ? full - *wanted : axis.span - axis.stride;
    axis.splitPadding(max(excess + extra, 0), conv.padding);
  }
  axis.high = wanted ? full - axis.low - *wanted : axis.high - extra;
  Size size = wanted.value_or(full - axis.getPadding());
  b.require(size >= (conv.allowsNoWindow ? 0 : 1),
            "a pixel axis of the result would have size {}", {size});
  return size;
}

Value tx::convolveTransposed(GraphBuilder &b, Value input, Value weights,
                             Value bias, const ConvolutionModes &conv,
                             ArrayRef<int64_t> outputPadding,
                             ArrayRef<Size> sizes) {
  return inConvLayout(b, input, weights, bias, conv, [&](Value x, Value w) {
    Shape shape = b.getShape(x);
    Shape taps = b.getShape(w);
    b.require(shape.back() == taps.back(),
              "the input has {} channels, but the weights take {}",
              {shape.back(), taps.back()});
    PaddedAxes window = readWindow(b, conv, ArrayRef(taps).drop_back(2));
    auto extra =
        readWindowList(b, "output pads", outputPadding, window.size(), 0);
    if (!sizes.empty() && sizes.size() != window.size())
      return b.fail("the window has " + Twine(window.size()) + " axes, but " +
                    Twine(sizes.size()) + " output sizes");

    SmallVector<DilatedAxis, 3> axes;
    SmallVector<Slide, 3> slides;
    Shape before(shape.size(), 0);
    Shape after = before;
    for (auto [i, axis] : llvm::enumerate(window)) {
      Size size = cropTransposed(b, axis, conv, shape[i + 1], extra[i],
                                 sizes.empty() ? std::nullopt
                                               : std::optional(sizes[i]));
      axes.push_back(dilate(axis, size));
      slides.push_back(axes.back().slide);
      before[i + 1] = axes.back().before;
      after[i + 1] = axes.back().after;
    }
    x = cropAndPad(b, x, before, after, PadMode::Constant, scalarLike(b, x, 0));
    Value result = b.create<ConvOp>(x, transposeWeights(b, w, conv.groups),
                                    ArrayRef(slides), conv.groups);
    for (auto [i, axis] : llvm::enumerate(axes))
      if (axis.isCropped)
        result = sliceAxis(b, result, int64_t(i) + 1, axis.start, axis.size);
    return result;
  });
}

Value tx::linear(GraphBuilder &b, Value input, Value weights, Value bias) {
  requireOneType(b, input, weights);
  if (b.hasFailed())
    return {};
  if (getRank(weights) > 2)
    return b.fail("the weights must have rank 1 or 2, but have rank " +
                  Twine(getRank(weights)));
  if (getRank(weights) == 2)
    weights = transpose(b, weights, {1, 0});
  return computeWidened(b, input, [&](Value wide) -> Value {
    if (b.hasFailed())
      return {};
    Type type = getElementTypeOrSelf(wide);
    Value sums = matmul(b, wide, castTo(b, weights, type));
    if (!bias || b.hasFailed())
      return sums;
    return b.create<AddOp>(
        sums, broadcastTo(b, castTo(b, bias, type), b.getShape(sums)));
  });
}
