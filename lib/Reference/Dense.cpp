// What matrix products, convolutions and pools compute.

#include "Dense.h"

#include "Combine.h"
#include "Error.h"
#include "Lines.h"
#include "Support/Interrupt.h"

using llvm::Expected;

namespace mlir::tx::ref {

/// These ops can take minutes, so their loops give up on an interrupt.
static Expected<Tensor> narrow(Expected<Tensor> wide, ElementType type) {
  if (!wide)
    return wide;
  if (llvm::Error error = checkInterrupt())
    return error;
  return cast(*wide, type);
}

Expected<Tensor> matmul(const Tensor &lhs, const Tensor &rhs) {
  int64_t rows = lhs.getRank() - 2;
  int64_t columns = rows + 1;
  for (int64_t batch = 0; batch < rows; ++batch)
    if (lhs.getShape()[batch] != rhs.getShape()[batch])
      return makeError("operands have sizes {} and {} on batch axis {}",
                       lhs.getShape()[batch], rhs.getShape()[batch], batch);
  int64_t depth = lhs.getShape()[columns];
  if (depth != rhs.getShape()[rows])
    return makeError("lhs has {} columns, but rhs has {} rows", depth,
                     rhs.getShape()[rows]);

  Expected<Tensor> right = widenFloats(rhs);
  if (!right)
    return right;
  SmallVector<int64_t> shape(lhs.getShape());
  shape[columns] = rhs.getShape()[columns];
  auto multiply = [&]<typename T>(const Tensor &left, T) {
    return computeElements<T>(left.getElementType(), shape, [&](Position at) {
      T total = 0;
      if (depth == 0 || isInterrupted())
        return total;
      SmallVector<int64_t> inLeft(at);
      SmallVector<int64_t> inRight(at);
      inLeft[columns] = inRight[rows] = 0;
      Line<T> row(left, inLeft, columns);
      Line<T> column(*right, inRight, rows);
      for (int64_t k = 0; k < depth; ++k)
        total = combine(Combiner::Sum, total,
                        combine(Combiner::Prod, row[k], column[k]));
      return total;
    });
  };
  Expected<Tensor> result = withWideElements(lhs, multiply);
  return narrow(std::move(result), lhs.getElementType());
}

/// How many windows of `taps` fit on `axis`, which has `n` elements.
static Expected<int64_t> countWindows(int64_t axis, int64_t n, int64_t taps,
                                      const Slide &slide) {
  if (taps == 0)
    return makeError("the window has no taps on axis {}", axis);
  if (n > kMaxSize / slide.inputDilation || taps > kMaxSize / slide.dilation)
    return makeError("dilated size of axis {} exceeds 2^59", axis);
  int64_t spread = n == 0 ? 0 : (n - 1) * slide.inputDilation + 1;
  int64_t room = slide.low + spread + slide.high;
  int64_t span = (taps - 1) * slide.dilation + 1;
  return room < span ? 0 : (room - span) / slide.stride + 1;
}

/// Where a tap of window `i` falls, once the input is dilated.
static int64_t placeTap(int64_t i, int64_t tap, const Slide &slide) {
  return i * slide.stride + tap * slide.dilation - slide.low;
}

static Expected<SmallVector<int64_t>> getConvShape(const Tensor &input,
                                                   const Tensor &weights,
                                                   ArrayRef<Slide> slides,
                                                   int64_t groups) {
  SmallVector<int64_t> shape(input.getShape());
  for (auto [k, slide] : llvm::enumerate(slides)) {
    auto axis = static_cast<int64_t>(k) + 1;
    if (llvm::Error error =
            countWindows(axis, shape[axis], weights.getShape()[k], slide)
                .moveInto(shape[axis]))
      return error;
  }
  int64_t depth = weights.getShape()[slides.size()];
  if (shape.back() % groups != 0 || shape.back() / groups != depth)
    return makeError("input has {} channels, but the weights take {} in each "
                     "of {} groups",
                     shape.back(), depth, groups);
  shape.back() = weights.getShape().back();
  if (shape.back() % groups != 0)
    return makeError("{} outputs do not make {} groups", shape.back(), groups);
  return shape;
}

/// Adds one tap's terms to a pixel's `totals`. `channels` is null in padding.
static void addTap(MutableArrayRef<double> totals, const double *channels,
                   const double *weights, int64_t depth, int64_t groups) {
  int64_t outputs = std::ssize(totals);
  int64_t width = outputs / groups;
  for (int64_t c = 0; c < depth; ++c)
    for (int64_t group = 0; group < groups; ++group) {
      double x = channels ? channels[group * depth + c] : 0;
      for (int64_t o = group * width; o < (group + 1) * width; ++o)
        totals[o] += x * weights[c * outputs + o];
    }
}

/// All three tensors hold `f64`, and neither `weights` nor `result` is empty.
static void convolve(const Tensor &input, const Tensor &weights,
                     ArrayRef<Slide> slides, int64_t groups,
                     const Tensor &result) {
  int64_t depth = weights.getShape()[slides.size()];
  int64_t outputs = result.getShape().back();
  MutableArrayRef<double> totals = result.getElements<double>();
  SmallVector<int64_t> source(input.getRank(), 0);
  forEachPosition(result.getShape().drop_back(), [&](Position pixel) {
    if (isInterrupted())
      return;
    source[0] = pixel[0];
    const double *next = weights.getElements<double>().data();
    forEachPosition(weights.getShape().drop_back(2), [&](Position tap) {
      const double *matrix = std::exchange(next, next + depth * outputs);
      bool isInside = true;
      for (auto [k, slide] : llvm::enumerate(slides)) {
        int64_t place = placeTap(pixel[k + 1], tap[k], slide);
        if (place % slide.inputDilation != 0)
          return;
        source[k + 1] = place / slide.inputDilation;
        isInside &= place >= 0 && source[k + 1] < input.getShape()[k + 1];
      }
      addTap(totals.take_front(outputs),
             isInside ? &elementAt<double>(input, source) : nullptr, matrix,
             depth, groups);
    });
    totals = totals.drop_front(outputs);
  });
}

Expected<Tensor> conv(const Tensor &input, const Tensor &weights,
                      ArrayRef<Slide> slides, int64_t groups) {
  Expected<SmallVector<int64_t>> shape =
      getConvShape(input, weights, slides, groups);
  if (!shape)
    return shape.takeError();
  Expected<Tensor> wideInput = widenFloats(input);
  if (!wideInput)
    return wideInput;
  Expected<Tensor> wideWeights = widenFloats(weights);
  if (!wideWeights)
    return wideWeights;
  Expected<Tensor> result = Tensor::allocate(ElementType::F64, *shape);
  if (!result)
    return result;
  if (result->getNumElements() > 0 && weights.getNumElements() > 0)
    convolve(*wideInput, *wideWeights, slides, groups, *result);
  return narrow(std::move(result), input.getElementType());
}

Expected<Tensor> pool(const Tensor &input, Combiner combiner,
                      ArrayRef<int64_t> axes, ArrayRef<int64_t> window,
                      ArrayRef<Slide> slides) {
  SmallVector<int64_t> shape(input.getShape());
  for (auto [axis, taps, slide] : llvm::zip_equal(axes, window, slides))
    if (llvm::Error error =
            countWindows(axis, shape[axis], taps, slide).moveInto(shape[axis]))
      return error;

  auto combineAll = [&]<typename T>(const Tensor &wide, T) {
    ElementType type = wide.getElementType();
    return computeElements<T>(type, shape, [&](Position at) {
      T total = getIdentity<T>(combiner, type);
      if (isInterrupted())
        return total;
      SmallVector<int64_t> source(at);
      forEachPosition(window, [&](Position tap) {
        for (auto [k, axis] : llvm::enumerate(axes)) {
          source[axis] = placeTap(at[axis], tap[k], slides[k]);
          if (source[axis] < 0 || source[axis] >= wide.getShape()[axis])
            return;
        }
        total = combine(combiner, total, elementAt<T>(wide, source));
      });
      return total;
    });
  };
  Expected<Tensor> result = withWideElements(input, combineAll);
  return narrow(std::move(result), input.getElementType());
}

} // namespace mlir::tx::ref
