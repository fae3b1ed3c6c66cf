// The norms, as reductions and elementwise ops.

#include "Compositions.h"
#include "Functions.h"
#include "Layers.h"
#include "Reductions.h"

using namespace mlir;
using namespace mlir::tx;

void tx::requireVector(GraphBuilder &b, Value vector, Size size,
                       StringRef name) {
  if (b.hasFailed())
    return;
  if (getRank(vector) != 1) {
    b.fail(name + " must have rank 1, but has rank " + Twine(getRank(vector)));
    return;
  }
  Size found = b.getShape(vector).front();
  b.require(found == size, name + " has {} entries, but needs {}",
            {found, size});
}

static Value castLike(GraphBuilder &b, Value input, Value like) {
  return b.hasFailed() ? Value() : castTo(b, input, getElementTypeOrSelf(like));
}

Value tx::spreadAlong(GraphBuilder &b, Value vector, Value like, int64_t axis,
                      StringRef name) {
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(like);
  requireVector(b, vector, shape[axis], name);
  return b.create<BroadcastOp>(castLike(b, vector, like), b.getMixed(shape),
                               ArrayRef(axis));
}

/// Unlike `binary`, never changes the shape of `lhs`.
template <typename OpTy>
static Value applyTo(GraphBuilder &b, Value lhs, Value rhs) {
  if (b.hasFailed())
    return {};
  return b.create<OpTy>(lhs,
                        broadcastTo(b, castLike(b, rhs, lhs), b.getShape(lhs)));
}

/// Runs `compute` on the widened input, and narrows only the norm's result.
static Normalized normalizeWidened(GraphBuilder &b, Value input,
                                   function_ref<Normalized(Value)> compute) {
  if (!b.hasFailed() && !holdsFloats(input))
    b.fail("only floats can be normalized");
  Normalized normalized;
  normalized.result = computeWidened(b, input, [&](Value x) {
    if (!b.hasFailed())
      normalized = compute(x);
    return normalized.result;
  });
  return normalized;
}

/// Brings `x` to a variance of 1. The statistics keep `axes`.
static Normalized standardize(GraphBuilder &b, Value x, ArrayRef<int64_t> axes,
                              double epsilon, bool centres = true) {
  Normalized n;
  if (centres) {
    n.mean = mean(b, x, axes, /*keepAxes=*/true);
    x = applyTo<SubOp>(b, x, n.mean);
  }
  n.variance = mean(b, square(b, x), axes, /*keepAxes=*/true);
  n.inverseDeviation = rsqrt(b, binary<AddOp>(b, n.variance, epsilon));
  n.result = applyTo<MulOp>(b, x, n.inverseDeviation);
  return n;
}

static void reshapeStatistics(GraphBuilder &b, Normalized &n,
                              ArrayRef<Size> shape) {
  for (Value *statistic : {&n.mean, &n.variance, &n.inverseDeviation})
    *statistic = reshape(b, *statistic, shape);
}

static Value scaleChannels(GraphBuilder &b, Value x, int64_t axis, Value scale,
                           Value bias) {
  if (scale)
    x = b.create<MulOp>(x, spreadAlong(b, scale, x, axis, "the scale"));
  return bias ? b.create<AddOp>(x, spreadAlong(b, bias, x, axis, "the bias"))
              : x;
}

/// One product and one sum for each element, whose operands fold to constants.
static Normalized applyStatistics(GraphBuilder &b, Value x, int64_t axis,
                                  const Norm &norm, Value mean,
                                  Value variance) {
  Size channels = b.getShape(x)[axis];
  auto take = [&](Value vector, StringRef name) {
    requireVector(b, vector, channels, name);
    return castLike(b, vector, x);
  };
  Normalized n;
  n.mean = take(mean, "the mean");
  n.variance = take(variance, "the variance");
  n.inverseDeviation = rsqrt(b, binary<AddOp>(b, n.variance, norm.epsilon));
  Value factor = n.inverseDeviation;
  if (norm.scale)
    factor = b.create<MulOp>(factor, take(norm.scale, "the scale"));
  Value offset = b.create<MulOp>(n.mean, factor);
  Value shift = norm.bias ? b.create<SubOp>(take(norm.bias, "the bias"), offset)
                          : b.create<NegOp>(offset);
  n.result = scaleChannels(b, x, axis, factor, shift);
  return n;
}

Normalized tx::batchNorm(GraphBuilder &b, Value input, int64_t channelAxis,
                         const Norm &norm, Value mean, Value variance) {
  if (!b.hasFailed())
    channelAxis = wrapAxis(b, channelAxis, getRank(input));
  return normalizeWidened(b, input, [&](Value x) {
    if (mean && variance)
      return applyStatistics(b, x, channelAxis, norm, mean, variance);
    Size channels = b.getShape(x)[channelAxis];
    SmallVector<int64_t> others = getAllAxes(x);
    others.erase(others.begin() + channelAxis);
    Normalized n = standardize(b, x, others, norm.epsilon);
    reshapeStatistics(b, n, channels);
    n.result = scaleChannels(b, n.result, channelAxis, norm.scale, norm.bias);
    return n;
  });
}

static Normalized normalizeTail(GraphBuilder &b, Value input, int64_t firstAxis,
                                const Norm &norm, bool centres) {
  if (!b.hasFailed())
    firstAxis = wrapAxis(b, firstAxis, getRank(input));
  return normalizeWidened(b, input, [&](Value x) {
    Normalized n =
        standardize(b, x, llvm::to_vector(llvm::seq(firstAxis, getRank(x))),
                    norm.epsilon, centres);
    if (norm.scale)
      n.result = applyTo<MulOp>(b, n.result, norm.scale);
    if (norm.bias)
      n.result = applyTo<AddOp>(b, n.result, norm.bias);
    return n;
  });
}

Normalized tx::layerNorm(GraphBuilder &b, Value input, int64_t firstAxis,
                         const Norm &norm) {
  return normalizeTail(b, input, firstAxis, norm, /*centres=*/true);
}

Normalized tx::rmsNorm(GraphBuilder &b, Value input, int64_t firstAxis,
                       const Norm &norm) {
  return normalizeTail(b, input, firstAxis, norm, /*centres=*/false);
}

static void requireChannels(GraphBuilder &b, Value input) {
  if (!b.hasFailed() && getRank(input) < 2)
    b.fail("needs rank 2 or more, but has rank " + Twine(getRank(input)));
}

Normalized tx::groupNorm(GraphBuilder &b, Value input, Size groups,
                         const Norm &norm) {
  requireChannels(b, input);
  return normalizeWidened(b, input, [&](Value x) {
    Shape shape = b.getShape(x);
    Size divisor = max(groups, 1);
    b.require(groups > 0 && shape[1] % divisor == 0,
              "{} channels do not make {} groups", {shape[1], groups});
    // Only the channels' statistics see the groups, so the passes over `x` are
    // those of an instance norm, in any layout.
    Shape split{shape[0], groups, shape[1] / divisor};
    auto pixels = llvm::to_vector(llvm::seq<int64_t>(2, getRank(x)));
    auto getMeans = [&](Value terms) {
      return mean(b,
                  reshape(b, mean(b, terms, pixels, /*keepAxes=*/false), split),
                  2, /*keepAxes=*/false);
    };
    // A broadcast would merge with the next, and split the channels again.
    Value owners = flatten(b, iota(b, b.getOpBuilder().getI64Type(),
                                   ArrayRef(split).drop_front(), 0));
    auto spread = [&](Value statistic) {
      Value each = b.create<GatherOp>(statistic, owners, int64_t(1));
      return broadcastTo(b, unsqueeze(b, each, pixels), shape);
    };
    Normalized n;
    n.mean = getMeans(x);
    x = b.create<SubOp>(x, spread(n.mean));
    n.variance = getMeans(square(b, x));
    n.inverseDeviation = rsqrt(b, binary<AddOp>(b, n.variance, norm.epsilon));
    n.result = scaleChannels(b, b.create<MulOp>(x, spread(n.inverseDeviation)),
                             1, norm.scale, norm.bias);
    return n;
  });
}

Normalized tx::instanceNorm(GraphBuilder &b, Value input, const Norm &norm) {
  requireChannels(b, input);
  return normalizeWidened(b, input, [&](Value x) {
    Shape shape = b.getShape(x);
    Normalized n = standardize(
        b, x, llvm::to_vector(llvm::seq<int64_t>(2, getRank(x))), norm.epsilon);
    reshapeStatistics(b, n, ArrayRef(shape).take_front(2));
    n.result = scaleChannels(b, n.result, 1, norm.scale, norm.bias);
    return n;
  });
}

Value tx::localResponseNorm(GraphBuilder &b, Value input, int64_t channelAxis,
                            const LocalResponse &response) {
  Pooling neighbours;
  neighbours.axes = {channelAxis};
  neighbours.window = {
      *(Size(response.before) + response.after + 1).getConstant()};
  neighbours.low = {response.before};
  neighbours.high = {response.after};
  neighbours.allowsNoWindow = true;
  return computeWidened(b, input, [&](Value x) {
    Value sums = pool(b, Combiner::Sum, square(b, x), neighbours);
    Value base =
        binary<AddOp>(b, binary<MulOp>(b, sums, response.alpha), response.bias);
    return applyTo<MulOp>(b, x, binary<PowOp>(b, base, -response.beta));
  });
}
