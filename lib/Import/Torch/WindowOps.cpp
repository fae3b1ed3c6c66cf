// Convolutions and pools.

#include "Import/Common/Layers.h"
#include "Import/Common/Reductions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

/// One entry stands for all `count` axes.
static SmallVector<int64_t, 3> getPerAxis(Node &node, StringRef name,
                                          int64_t count) {
  SmallVector<int64_t, 3> entries(node.getInts(name));
  if (entries.size() == 1)
    entries.resize(count, entries.front());
  return entries;
}

static void readSliding(Node &node, int64_t count, Sliding &sliding) {
  sliding.strides = getPerAxis(node, "stride", count);
  sliding.dilations = getPerAxis(node, "dilation", count);
  if (node.has("padding") && !node.isList("padding"))
    sliding.padding =
        node.getChoice<Padding>("padding", {{"valid", Padding::Explicit},
                                            {"same", Padding::SameUpper}});
  else
    sliding.low = sliding.high = getPerAxis(node, "padding", count);
}

template <bool IsTransposed>
static Results convertConvolution(GraphBuilder &b, Node &node) {
  if (!isa<FloatType>(node.getResultType())) {
    node.refuse("integers");
    return {};
  }
  Value input = node.getTensor("self");
  Value weight = node.getTensor("weight");
  Value bias = node.has("bias") ? node.getTensor("bias") : Value();
  int64_t rank = getRank(weight);
  if (!requireRank(b, weight, "the weight", {3, 4, 5}) ||
      !requireRank(b, input, "the input", {rank - 1, rank}))
    return {};
  ConvolutionModes conv;
  readSliding(node, rank - 2, conv);
  conv.groups = node.getInt("groups");
  SmallVector<int64_t, 3> extra = getPerAxis(node, "output_padding", rank - 2);

  bool hasBatch = getRank(input) == rank;
  if (!hasBatch)
    input = unsqueeze(b, input, 0);
  Value result = IsTransposed || node.getFlag("transposed")
                     ? convolveTransposed(b, input, weight, bias, conv, extra)
                     : convolve(b, input, weight, bias, conv);
  return {hasBatch ? result : squeeze(b, result, 0)};
}

static Results convertDeformed(GraphBuilder &b, Node &node) {
  auto getPair = [&](const Twine &name) {
    return SmallVector<int64_t, 3>{node.getInt((name + "_h").str()),
                                   node.getInt((name + "_w").str())};
  };
  ConvolutionModes conv;
  conv.strides = getPair("stride");
  conv.dilations = getPair("dilation");
  conv.low = conv.high = getPair("pad");
  conv.groups = node.getInt("groups");
  Deformation moves{node.getTensor("offset"), node.getTensor("mask"),
                    node.getSize("offset_groups")};
  if (!node.getFlag("use_mask"))
    moves.mask = {};
  Value input = node.getTensor("self");
  Value weight = node.getTensor("weight");
  return {
      convolveDeformed(b, input, weight, node.getTensor("bias"), conv, moves)};
}

/// The last `count` axes, none of which may be empty.
static SmallVector<int64_t, 3> getPixelAxes(GraphBuilder &b, Value input,
                                            int64_t count) {
  if (!requireRank(b, input, "the input", {count + 1, count + 2}))
    return {};
  auto axes =
      llvm::to_vector<3>(llvm::seq(getRank(input) - count, getRank(input)));
  for (int64_t axis : axes)
    b.require(getDim(b, input, axis) != 0,
              "axis " + Twine(axis) + " is empty, and so cannot be pooled");
  return axes;
}

static Pooling readPooling(GraphBuilder &b, Node &node, Value input,
                           int64_t count) {
  Pooling pooling;
  pooling.axes = getPixelAxes(b, input, count);
  pooling.window = getPerAxis(node, "kernel_size", count);
  pooling.ceilMode = node.getFlag("ceil_mode");
  readSliding(node, count, pooling);
  if (pooling.strides.empty())
    pooling.strides = pooling.window;
  return pooling;
}

template <int64_t Count>
static Results convertMaxPool(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Pooling pooling = readPooling(b, node, input, Count);
  Results results{pool(b, Combiner::Max, input, pooling)};
  if (node.getNumResults() == 2)
    results.push_back(locateMaxima(b, input, results.front(), pooling));
  return results;
}

template <int64_t Count>
static Results convertAveragePool(GraphBuilder &b, Node &node) {
  Value input = node.getOperand("self");
  Pooling pooling = readPooling(b, node, input, Count);
  bool countsPadding = node.getFlag("count_include_pad");
  if (!node.has("divisor_override"))
    return {averagePool(b, input, pooling, countsPadding)};
  b.require(node.getSize("divisor_override") != 0, "the divisor is 0");
  Value sums = pool(b, Combiner::Sum, input, pooling);
  return {binary<DivOp>(b, sums, node.getOperand("divisor_override"))};
}

namespace {
/// An adaptive pool: window `i` of `m` holds the pixels from `floor(i*n/m)` to
/// `ceil((i+1)*n/m) - 1`.
struct Adaptive {
  SmallVector<int64_t, 3> axes;
  Shape sizes;
};
} // namespace

static Adaptive readAdaptive(GraphBuilder &b, Node &node, Value input) {
  Shape sizes = node.getSizes("output_size");
  b.require(!sizes.empty(), "has no output size");
  for (Size size : sizes)
    b.require(size >= 0, "size {} is negative", size);
  return {getPixelAxes(b, input, std::ssize(sizes)), sizes};
}

/// The plain pool that does the same, if the windows are known to be equal.
static std::optional<Pooling> findEvenPooling(GraphBuilder &b, Value input,
                                              const Adaptive &adaptive) {
  Pooling pooling;
  for (auto [axis, m] : llvm::zip_equal(adaptive.axes, adaptive.sizes)) {
    std::optional<int64_t> pixels = getDim(b, input, axis).getConstant();
    int64_t windows = m.getConstant().value_or(0);
    if (!pixels || windows == 0 || *pixels % windows != 0)
      return std::nullopt;
    pooling.window.push_back(*pixels / windows);
  }
  pooling.axes = adaptive.axes;
  pooling.strides = pooling.window;
  return pooling;
}

static bool isGlobal(const Adaptive &adaptive) {
  return llvm::all_of(adaptive.sizes, [](Size m) { return m.is(1); });
}

static Results convertAdaptiveAverage(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Adaptive adaptive = readAdaptive(b, node, input);
  if (b.hasFailed())
    return {};
  if (isGlobal(adaptive))
    return {mean(b, input, adaptive.axes, /*keepAxes=*/true)};
  if (std::optional<Pooling> pooling = findEvenPooling(b, input, adaptive))
    return {averagePool(b, input, *pooling, /*countsPadding=*/true)};
  return {b.create<ResizeOp>(
      input, ArrayRef(adaptive.axes), b.getMixed(adaptive.sizes),
      ResizeModes{.kernel = Kernel::Average}, ValueRange())};
}

/// The pixels of each of `m` windows. A short one repeats its last.
static Value listWindows(GraphBuilder &b, Size n, Size m) {
  Type i64 = b.getOpBuilder().getI64Type();
  Size divisor = max(m, 1);
  Shape shape{m, min((n + divisor - 1) / divisor + 1, n)};
  auto divide = [&](Value scaled, Size offset) {
    Value sum = binary<AddOp>(b, scaled, getSizeTensor(b, offset, {}));
    return binary<DivOp>(b, sum, getSizeTensor(b, divisor, {}));
  };
  Value scaled =
      binary<MulOp>(b, iota(b, i64, shape, 0), getSizeTensor(b, n, {}));
  Value pixels = binary<AddOp>(b, divide(scaled, 0), iota(b, i64, shape, 1));
  return binary<MinOp>(b, pixels, divide(scaled, n - 1));
}

/// Goes from the last axis to the first, so that the first maximum wins.
static Results convertAdaptiveMax(GraphBuilder &b, Node &node) {
  Value maxima = node.getTensor("self");
  Adaptive adaptive = readAdaptive(b, node, maxima);
  if (b.hasFailed())
    return {};
  if (std::optional<Pooling> pooling = findEvenPooling(b, maxima, adaptive)) {
    Value input =
        std::exchange(maxima, pool(b, Combiner::Max, maxima, *pooling));
    return {maxima, locateMaxima(b, input, maxima, *pooling)};
  }
  Shape shape = b.getShape(maxima);
  ArrayRef<Size> plane = ArrayRef(shape).take_back(adaptive.axes.size());
  Value flat = iota(b, b.getOpBuilder().getI64Type(), multiplyAll(plane), 0);
  Value positions = broadcastTo(b, reshape(b, flat, plane), shape);
  for (auto [axis, m] :
       llvm::reverse(llvm::zip_equal(adaptive.axes, adaptive.sizes))) {
    Value pixels = listWindows(b, shape[axis], m);
    Value windows = b.create<GatherOp>(maxima, pixels, axis);
    Value taps =
        argReduce(b, Order::Largest, windows, axis + 1, {.keepAxis = true});
    Value places = b.create<GatherOp>(positions, pixels, axis);
    positions = squeeze(b, b.create<GatherElementsOp>(places, taps, axis + 1),
                        axis + 1);
    maxima = reduce(b, Combiner::Max, windows, axis + 1);
  }
  return {maxima, positions};
}

void torch::addWindowConverters(Converters &converters) {
  converters.add(
      {"aten.conv1d", "aten.conv2d", "aten.conv3d", "aten.convolution"},
      convertConvolution<false>);
  converters.add({"aten.conv_transpose1d", "aten.conv_transpose2d",
                  "aten.conv_transpose3d"},
                 convertConvolution<true>);
  converters["torchvision.deform_conv2d"] = convertDeformed;
  converters.add({"aten.max_pool1d", "aten.max_pool1d_with_indices"},
                 convertMaxPool<1>);
  converters.add({"aten.max_pool2d", "aten.max_pool2d_with_indices"},
                 convertMaxPool<2>);
  converters.add({"aten.max_pool3d", "aten.max_pool3d_with_indices"},
                 convertMaxPool<3>);
  converters["aten.avg_pool1d"] = convertAveragePool<1>;
  converters["aten.avg_pool2d"] = convertAveragePool<2>;
  converters["aten.avg_pool3d"] = convertAveragePool<3>;
  converters.add({"aten._adaptive_avg_pool2d", "aten._adaptive_avg_pool3d",
                  "aten.adaptive_avg_pool1d", "aten.adaptive_avg_pool2d",
                  "aten.adaptive_avg_pool3d"},
                 convertAdaptiveAverage);
  converters.add({"aten.adaptive_max_pool1d", "aten.adaptive_max_pool2d",
                  "aten.adaptive_max_pool3d"},
                 convertAdaptiveMax);
}
