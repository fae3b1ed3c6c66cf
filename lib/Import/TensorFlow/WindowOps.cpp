// The ops that slide a window: convolutions, pools and ExtractImagePatches.

#include "Import/Common/Layers.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

namespace {
/// An op's data format. Its lists have entries for the batch and the channels
/// too, in the same order.
struct Format {
  Format(Node &node, int64_t rank)
      : rank(rank),
        channelsLast(rank == 4 ? node.hasChannelsLast()
                               : node.getChoice<bool>(
                                     "data_format",
                                     {{"NDHWC", true}, {"NCDHW", false}})) {}

  int64_t getChannelAxis() const { return channelsLast ? rank - 1 : 1; }
  int64_t getFirstPixelAxis() const { return channelsLast ? 1 : 2; }

  template <typename T>
  ArrayRef<T> takePixels(ArrayRef<T> list) const {
    return list.slice(getFirstPixelAxis(), rank - 2);
  }

  int64_t rank;
  bool channelsLast;
};
} // namespace

/// Gives `count` entries, even after an error.
static SmallVector<int64_t, 3> checkList(GraphBuilder &b, StringRef name,
                                         ArrayRef<int64_t> entries,
                                         int64_t count, int64_t least) {
  if (std::ssize(entries) != count)
    b.fail(quote(name) + " has " + Twine(entries.size()) +
           " entries, but needs " + Twine(count));
  for (int64_t entry : entries)
    if (entry < least || entry > kMaxWindowEntry)
      b.fail(quote(name) + " has " + Twine(entry) + ", which is not in [" +
             Twine(least) + ", 2^30]");
  return b.hasFailed() ? SmallVector<int64_t, 3>(count, least)
                       : SmallVector<int64_t, 3>(entries);
}

/// Has entries for all axes. It lacks strides, which may be an input.
static Sliding readSliding(GraphBuilder &b, Node &node, int64_t rank) {
  enum Kind : uint8_t { Valid, Same, Explicit };
  Kind kind = node.getChoice<Kind>(
      "padding", {{"VALID", Valid}, {"SAME", Same}, {"EXPLICIT", Explicit}},
      /*isRequired=*/true);
  Sliding sliding;
  sliding.allowsNoWindow = true;
  sliding.padding = kind == Same ? Padding::SameUpper : Padding::Explicit;
  sliding.dilations.assign(rank, 1);
  SmallVector<int64_t, 3> pads =
      checkList(b, "explicit_paddings",
                node.getInts("explicit_paddings", /*isRequired=*/false),
                kind == Explicit ? 2 * rank : 0, 0);
  pads.resize(2 * rank);
  for (int64_t axis : llvm::seq(rank)) {
    sliding.low.push_back(pads[2 * axis]);
    sliding.high.push_back(pads[2 * axis + 1]);
  }
  return sliding;
}

/// How many windows TensorFlow finds on the `index`th axis of `sliding`. It
/// allows none, unless the axis is too short by two strides.
static Size countWindows(GraphBuilder &b, const Sliding &sliding, size_t index,
                         Size n, Size taps) {
  int64_t stride = sliding.strides[index];
  if (sliding.padding == Padding::SameUpper)
    return (n + (stride - 1)) / stride;
  Size padded = n + (sliding.low[index] + sliding.high[index]);
  Size span = (taps - 1) * sliding.dilations[index] + 1;
  b.require(padded + 2 * stride > span, "a window of {} pixels exceeds {}",
            {span, padded});
  return max(padded + stride - span, 0) / stride;
}

static ConvolutionModes readConvolution(GraphBuilder &b, Node &node,
                                        const Format &format) {
  node.ignore({"use_cudnn_on_gpu"});
  ConvolutionModes conv{readSliding(b, node, format.rank)};
  conv.channelsLast = format.channelsLast;
  conv.tapsFirst = true;
  conv.strides =
      checkList(b, "strides", node.getInts("strides"), format.rank, 1);
  if (ArrayRef<int64_t> given = node.getInts("dilations", /*isRequired=*/false);
      !given.empty())
    conv.dilations = checkList(b, "dilations", given, format.rank, 1);
  for (auto [list, plain] : {std::pair(&conv.strides, 1),
                             {&conv.dilations, 1},
                             {&conv.low, 0},
                             {&conv.high, 0}}) {
    if (list->front() != plain || (*list)[format.getChannelAxis()] != plain)
      b.fail("cannot stride, dilate or pad the batch or the channels");
    *list = llvm::to_vector<3>(format.takePixels<int64_t>(*list));
  }
  return conv;
}

/// The sizes of the pixel axes that `conv` gives for an input of this shape.
static Shape countWindows(GraphBuilder &b, const ConvolutionModes &conv,
                          const Format &format, ArrayRef<Size> shape,
                          Value filter) {
  Shape taps = b.getShape(filter);
  Shape counts;
  for (auto [index, n] : llvm::enumerate(format.takePixels(shape)))
    counts.push_back(countWindows(b, conv, index, n, taps[index]));
  return counts;
}

/// Makes `taps.. x channels x multiplier` a filter with a group for each
/// channel.
static Value groupByChannel(GraphBuilder &b, Value filter,
                            ConvolutionModes &conv) {
  Shape shape = b.getShape(filter);
  Size channels = std::exchange(shape[shape.size() - 2], 1);
  conv.groups = b.getConstantSize(channels, "the number of channels");
  shape.back() = shape.back() * channels;
  return reshape(b, filter, shape);
}

/// The filter's depth says into how many groups `channels` fall.
static int64_t countGroups(GraphBuilder &b, Size channels, Value filter) {
  Size depth = b.getShape(filter)[getRank(filter) - 2];
  b.require(depth > 0 && channels >= depth && channels % max(depth, 1) == 0,
            "{} channels are no multiple of the filter's {}",
            {channels, depth});
  if (b.getSizeTable().isSame(channels, depth))
    return 1;
  return b.getConstantSize(channels / max(depth, 1), "the number of groups");
}

template <int64_t Rank, bool IsDepthwise>
static Values convertConvolution(GraphBuilder &b, Node &node) {
  Format format(node, Rank);
  ConvolutionModes conv = readConvolution(b, node, format);
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0, Rank);
  Value filter = node.getInput(1, Rank);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  countWindows(b, conv, format, shape, filter);
  if (IsDepthwise)
    filter = groupByChannel(b, filter, conv);
  else
    conv.groups = countGroups(b, shape[format.getChannelAxis()], filter);
  return {convolve(b, input, filter, /*bias=*/{}, conv)};
}

/// The gradient of a convolution for its input, whose shape it is given.
template <int64_t Rank, bool IsDepthwise>
static Values convertTransposed(GraphBuilder &b, Node &node) {
  Format format(node, Rank);
  ConvolutionModes conv = readConvolution(b, node, format);
  if (!node.takeInputs(3))
    return {};
  Shape target = node.getSizes(0);
  Value filter = node.getInput(1, Rank);
  Value input = node.getInput(2, Rank);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  Size depth = b.getShape(filter)[Rank - 2];
  if (Rank == 4 && target.size() == 2) {
    target.insert(target.begin(), shape.front());
    target.insert(target.begin() + format.getChannelAxis(), depth);
  }
  if (target.size() != Rank)
    return {b.fail("needs " + Twine(Rank) + " sizes, but has " +
                   Twine(target.size()))};
  for (Size size : target)
    b.require(size >= 0 && size <= kMaxSize, "size {} is out of range", size);
  b.require(target.front() == shape.front(),
            "the batch size is {}, but the input has {}",
            {target.front(), shape.front()});
  for (auto [count, n] :
       llvm::zip_equal(countWindows(b, conv, format, target, filter),
                       format.takePixels<Size>(shape)))
    b.require(count == n, "the sizes make {} windows, but the input has {}",
              {count, n});

  // Sizes that arrive at run time are taken to ask for no groups.
  Size channels = target[format.getChannelAxis()];
  if (!IsDepthwise && channels.getConstant())
    conv.groups = countGroups(b, channels, filter);
  else
    b.require(channels == depth, "needs {} channels, but the filter has {}",
              {channels, depth});
  if (IsDepthwise)
    filter = groupByChannel(b, filter, conv);
  // An axis without windows gives zeros, as a window of zeros does.
  Shape missing(Rank, 0);
  for (int64_t axis : llvm::seq(Rank - 2)) {
    axis += format.getFirstPixelAxis();
    missing[axis] = select(shape[axis] == 0, 1, 0);
  }
  input = cropAndPad(b, input, Shape(Rank, 0), missing, PadMode::Constant,
                     scalarLike(b, input, 0));
  return {convolveTransposed(b, input, filter, /*bias=*/{}, conv,
                             /*outputPadding=*/{},
                             format.takePixels<Size>(target))};
}

/// The window slides along the pixels, and along any other axis that the lists
/// ask for.
static Pooling choosePooling(GraphBuilder &b, const Format &format, Sliding all,
                             Value input, ArrayRef<int64_t> window,
                             ArrayRef<int64_t> strides) {
  SmallVector<int64_t, 3> taps = checkList(b, "ksize", window, format.rank, 1);
  all.strides = checkList(b, "strides", strides, format.rank, 1);
  Pooling pooling;
  pooling.padding = all.padding;
  pooling.allowsNoWindow = true;
  if (b.hasFailed())
    return pooling;
  for (auto [axis, n] : llvm::enumerate(b.getShape(input))) {
    if (std::max(all.low[axis], all.high[axis]) >= taps[axis])
      b.fail("the padding must be less than the window's size of " +
             Twine(taps[axis]));
    auto position = static_cast<int64_t>(axis);
    bool isPixel = position != 0 && position != format.getChannelAxis();
    if (!isPixel && taps[axis] == 1 && all.strides[axis] == 1)
      continue;
    countWindows(b, all, axis, n, taps[axis]);
    pooling.axes.push_back(position);
    pooling.window.push_back(taps[axis]);
    pooling.strides.push_back(all.strides[axis]);
    pooling.low.push_back(all.low[axis]);
    pooling.high.push_back(all.high[axis]);
  }
  return pooling;
}

/// For an op whose one input is the image. Nothing if it cannot be built.
static std::optional<Pooling> readPooling(GraphBuilder &b, Node &node,
                                          int64_t rank) {
  Format format(node, rank);
  Sliding sliding = readSliding(b, node, rank);
  ArrayRef<int64_t> window = node.getInts("ksize");
  ArrayRef<int64_t> strides = node.getInts("strides");
  if (!node.takeInputs(1))
    return std::nullopt;
  Pooling pooling = choosePooling(b, format, sliding, node.getInput(0, rank),
                                  window, strides);
  return b.hasFailed() ? std::nullopt : std::optional(pooling);
}

template <int64_t Rank>
static Values convertMaxPool(GraphBuilder &b, Node &node) {
  std::optional<Pooling> pooling = readPooling(b, node, Rank);
  if (!pooling)
    return {};
  return {pool(b, Combiner::Max, node.getInput(0), *pooling)};
}

template <int64_t Rank>
static Values convertAveragePool(GraphBuilder &b, Node &node) {
  std::optional<Pooling> pooling = readPooling(b, node, Rank);
  if (!pooling)
    return {};
  return {averagePool(b, node.getInput(0), *pooling, /*countsPadding=*/false)};
}

static Values convertMaxPoolV2(GraphBuilder &b, Node &node) {
  Format format(node, 4);
  Sliding sliding = readSliding(b, node, format.rank);
  if (!node.takeInputs(3))
    return {};
  Value input = node.getInput(0, format.rank);
  SmallVector<int64_t> window = node.getAxes(1);
  Pooling pooling =
      choosePooling(b, format, sliding, input, window, node.getAxes(2));
  return {pool(b, Combiner::Max, input, pooling)};
}

/// A position counts the elements of an image, or of the whole batch.
static Values convertMaxPoolWithArgmax(GraphBuilder &b, Node &node) {
  Type type = node.getType("Targmax", ElementType::I64);
  bool countsBatch = node.getFlag("include_batch_in_index");
  std::optional<Pooling> pooling = readPooling(b, node, 4);
  if (!pooling)
    return {};
  if (pooling->axes.size() != 2)
    return {b.fail("cannot pool the batch or the channels")};
  Value input = node.getInput(0);
  Value maxima = pool(b, Combiner::Max, input, *pooling);
  Shape shape = b.getShape(input);
  Type i64 = b.getOpBuilder().getI64Type();
  auto scale = [&](Value index, Size step) {
    return binary<MulOp>(b, index, getSizeTensor(b, step, {}));
  };
  Value pixels = locateMaxima(b, input, maxima, *pooling);
  if (countsBatch)
    pixels = binary<AddOp>(
        b, pixels,
        scale(iota(b, i64, {shape[0], 1, 1, 1}, 0), shape[1] * shape[2]));
  Value positions =
      binary<AddOp>(b, scale(pixels, shape[3]), iota(b, i64, shape[3], 0));
  return {maxima, castTo(b, positions, type)};
}

/// An attribute of the form `[1, height, width, 1]`.
static ArrayRef<int64_t> getWindowAttr(GraphBuilder &b, Node &node,
                                       StringRef name) {
  ArrayRef<int64_t> entries = node.getInts(name);
  auto isValid = [](int64_t n) { return n >= 1 && n <= kMaxWindowEntry; };
  if (entries.size() != 4 || entries.front() != 1 || entries.back() != 1 ||
      !llvm::all_of(entries, isValid))
    b.fail("attribute " + quote(name) +
           " must be [1, height, width, 1], with entries in [1, 2^30]");
  return entries;
}

/// Replaces `axis` by two: the windows, and the pixels of each.
static Value takeWindows(GraphBuilder &b, Value image, int64_t axis,
                         int64_t size, int64_t stride, int64_t rate,
                         bool pads) {
  if (b.hasFailed())
    return {};
  Size n = b.getShape(image)[axis];
  int64_t span = (size - 1) * rate + 1;
  Size count = max(n + (stride - (pads ? 1 : span)), 0) / stride;
  if (pads) {
    Size amount = max((count - 1) * stride + span - n, 0);
    Size low = amount / 2;
    Size high = amount - low;
    image = padAxis(b, image, axis, low, high, scalarLike(b, image, 0));
  } else {
    b.require(n + 2 * stride > span, "a window of {} pixels exceeds {}",
              {span, n});
  }
  Type i64 = b.getOpBuilder().getI64Type();
  Value starts = binary<MulOp>(b, iota(b, i64, {count, 1}, 0), double(stride));
  Value steps = binary<MulOp>(b, iota(b, i64, {1, size}, 1), double(rate));
  return b.create<GatherOp>(image, binary<AddOp>(b, starts, steps), axis);
}

static Values convertPatches(GraphBuilder &b, Node &node) {
  ArrayRef<int64_t> sizes = getWindowAttr(b, node, "ksizes");
  ArrayRef<int64_t> strides = getWindowAttr(b, node, "strides");
  ArrayRef<int64_t> rates = getWindowAttr(b, node, "rates");
  bool pads =
      node.getChoice<bool>("padding", {{"VALID", false}, {"SAME", true}},
                           /*isRequired=*/true);
  if (!node.takeInputs(1))
    return {};
  Value patches = node.getInput(0, 4);
  for (int64_t axis : {2, 1})
    patches = takeWindows(b, patches, axis, sizes[axis], strides[axis],
                          rates[axis], pads);
  patches = transpose(b, patches, {0, 1, 3, 2, 4, 5});
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(patches);
  Size depth = multiplyAll(ArrayRef(shape).take_back(3));
  return {reshape(b, patches, {shape[0], shape[1], shape[2], depth})};
}

void tf::addWindowConverters(Converters &converters) {
  converters["AvgPool"] = {convertAveragePool<4>};
  converters["AvgPool3D"] = {convertAveragePool<5>};
  converters["Conv2D"] = {convertConvolution<4, false>};
  converters["Conv2DBackpropInput"] = {convertTransposed<4, false>};
  converters["Conv3D"] = {convertConvolution<5, false>};
  converters["Conv3DBackpropInputV2"] = {convertTransposed<5, false>};
  converters["DepthwiseConv2dNative"] = {convertConvolution<4, true>};
  converters["DepthwiseConv2dNativeBackpropInput"] = {
      convertTransposed<4, true>};
  converters["ExtractImagePatches"] = {convertPatches};
  converters["MaxPool"] = {convertMaxPool<4>};
  converters["MaxPool3D"] = {convertMaxPool<5>};
  converters["MaxPoolV2"] = {convertMaxPoolV2};
  converters["MaxPoolWithArgmax"] = {convertMaxPoolWithArgmax,
                                     {"output", "argmax"}};
}
