// The ops that slide a window: convolutions, pools and Col2Im.

#include "Import/Common/Functions.h"
#include "Import/Common/Layers.h"
#include "Import/Common/Reductions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static SmallVector<int64_t> getList(Node &node, StringRef name) {
  return node.getOptionalInts(name).value_or(SmallVector<int64_t>());
}

static SmallVector<int64_t> getPixelAxes(Value image) {
  return llvm::to_vector(llvm::seq<int64_t>(2, getRank(image)));
}

static void readPads(GraphBuilder &b, Node &node, Sliding &sliding) {
  SmallVector<int64_t> pads = getList(node, "pads");
  if (pads.size() % 2)
    b.fail("attribute 'pads' needs two entries for each axis, but has " +
           Twine(pads.size()));
  sliding.low.assign(ArrayRef(pads).take_front(pads.size() / 2));
  sliding.high.assign(ArrayRef(pads).take_back(pads.size() / 2));
}

static void readSliding(GraphBuilder &b, Node &node, Sliding &sliding,
                        bool hasDilations) {
  sliding.strides = getList(node, "strides");
  if (hasDilations)
    sliding.dilations = getList(node, "dilations");
  readPads(b, node, sliding);
  auto automatic = node.getChoice<std::optional<Padding>>(
      "auto_pad", {{"NOTSET", std::nullopt},
                   {"", std::nullopt},
                   {"VALID", Padding::Explicit},
                   {"SAME_UPPER", Padding::SameUpper},
                   {"SAME_LOWER", Padding::SameLower}});
  sliding.padding = automatic.value_or(Padding::Explicit);
  if (automatic &&
      llvm::any_of(llvm::concat<int64_t>(sliding.low, sliding.high),
                   [](int64_t amount) { return amount != 0; }))
    b.fail("attributes 'pads' and 'auto_pad' exclude each other");
}

static ConvolutionModes readConvolution(GraphBuilder &b, Node &node) {
  ConvolutionModes conv;
  readSliding(b, node, conv, /*hasDilations=*/true);
  conv.groups = node.getInt("group", 1);
  return conv;
}

/// The weights, with static taps if `kernel_shape` gives them.
static Value getWeights(GraphBuilder &b, Node &node, ArrayRef<int64_t> kernel) {
  node.getCommonElementType();
  Value weights = node.getInput(1);
  if (kernel.empty() || b.hasFailed())
    return weights;
  Shape shape = b.getShape(weights);
  if (kernel.size() + 2 != shape.size())
    return b.fail("attribute 'kernel_shape' has " + Twine(kernel.size()) +
                  " entries, but the weights have rank " + Twine(shape.size()));
  for (auto [size, taps] :
       llvm::zip_equal(llvm::drop_begin(shape, 2), kernel)) {
    b.require(size == taps,
              "attribute 'kernel_shape' gives {} taps, but the weights have {}",
              {taps, size});
    size = taps;
  }
  return reshape(b, weights, shape);
}

static Results convertConv(GraphBuilder &b, Node &node) {
  ConvolutionModes conv = readConvolution(b, node);
  SmallVector<int64_t> kernel = getList(node, "kernel_shape");
  if (!node.takeInputs(2, 1))
    return {};
  return {convolve(b, node.getInput(0), getWeights(b, node, kernel),
                   node.getInput(2), conv)};
}

static Results convertConvTranspose(GraphBuilder &b, Node &node) {
  ConvolutionModes conv = readConvolution(b, node);
  SmallVector<int64_t> kernel = getList(node, "kernel_shape");
  SmallVector<int64_t> outputPadding = getList(node, "output_padding");
  SmallVector<int64_t> wanted = getList(node, "output_shape");
  if (!node.takeInputs(2, 1))
    return {};
  Value input = node.getInput(0);
  // Some exporters list the batch and the channels too.
  if (wanted.size() > 2 && std::ssize(wanted) == getRank(input))
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (std::optional<std::string> fault = findShapeFault(wanted))
    return {b.fail("attribute 'output_shape': " + *fault)};
  if (!wanted.empty() && conv.padding == Padding::Explicit)
    conv.padding = Padding::SameLower;
  return {convolveTransposed(b, input, getWeights(b, node, kernel),
                             node.getInput(2), conv, outputPadding,
                             llvm::to_vector_of<Size>(wanted))};
}

static Results convertDeformConv(GraphBuilder &b, Node &node) {
  ConvolutionModes conv;
  conv.strides = getList(node, "strides");
  conv.dilations = getList(node, "dilations");
  readPads(b, node, conv);
  conv.groups = node.getInt("group", 1);
  SmallVector<int64_t> kernel = getList(node, "kernel_shape");
  Deformation moves{node.getInput(2), node.getInput(4),
                    node.getInt("offset_group", 1)};
  if (!node.takeInputs(3, 2))
    return {};
  return {convolveDeformed(b, node.getInput(0), getWeights(b, node, kernel),
                           node.getInput(3), conv, moves)};
}

/// The arguments are the opsets that brought `ceil_mode` and `dilations`.
static Pooling readPooling(GraphBuilder &b, Node &node, int64_t ceilSince,
                           int64_t dilationsSince) {
  Pooling pooling;
  readSliding(b, node, pooling, node.getOpset() >= dilationsSince);
  pooling.window.assign(node.getInts("kernel_shape"));
  pooling.ceilMode = node.getOpset() >= ceilSince && node.getFlag("ceil_mode");
  return pooling;
}

/// `takeInputs` for a pool, which also sets its axes.
static bool takeImage(GraphBuilder &b, Node &node, Pooling &pooling) {
  if (!node.takeInputs(1) || !requireRankFrom(b, node.getInput(0), 3))
    return false;
  pooling.axes = getPixelAxes(node.getInput(0));
  return true;
}

/// Turns positions that count row-major through `sizes` into column-major ones.
static Value toColumnMajor(GraphBuilder &b, Value positions,
                           ArrayRef<Size> sizes) {
  Value turned = scalarLike(b, positions, 0);
  for (Size size : llvm::reverse(sizes)) {
    Value n = getSizeTensor(b, max(size, 1), {});
    turned = binary<AddOp>(b, binary<MulOp>(b, turned, n),
                           binary<RemOp>(b, positions, n));
    positions = binary<DivOp>(b, positions, n);
  }
  return turned;
}

/// MaxPool's indices, which count through all planes of the input.
static Value indexMaxima(GraphBuilder &b, Value input, Value maxima,
                         const Pooling &pooling, bool isColumnMajor) {
  Value positions = locateMaxima(b, input, maxima, pooling);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  ArrayRef<Size> pixels = ArrayRef(shape).drop_front(2);
  Shape planeShape(shape.size(), 1);
  llvm::copy(ArrayRef(shape).take_front(2), planeShape.begin());
  Value planes = iota(b, b.getOpBuilder().getI64Type(), shape[0] * shape[1], 0);
  Value starts = binary<MulOp>(b, reshape(b, planes, planeShape),
                               getSizeTensor(b, multiplyAll(pixels), {}));
  Value indices = binary<AddOp>(
      b, starts,
      isColumnMajor ? toColumnMajor(b, positions, pixels) : positions);
  return where(b, compare(b, Predicate::Lt, positions, 0), positions, indices);
}

static Results convertMaxPool(GraphBuilder &b, Node &node) {
  Pooling pooling = readPooling(b, node, 10, 10);
  bool hasIndices = node.getOpset() >= 8;
  bool isColumnMajor = hasIndices && node.getFlag("storage_order");
  if (!takeImage(b, node, pooling))
    return {};
  Value input = node.getInput(0);
  Results results{pool(b, Combiner::Max, input, pooling)};
  if (hasIndices && node.getNumOutputs() > 1)
    results.push_back(
        indexMaxima(b, input, results[0], pooling, isColumnMajor));
  return results;
}

static Results convertAveragePool(GraphBuilder &b, Node &node) {
  Pooling pooling = readPooling(b, node, 10, 19);
  bool countsPadding = node.getFlag("count_include_pad");
  if (!takeImage(b, node, pooling))
    return {};
  return {averagePool(b, node.getInput(0), pooling, countsPadding)};
}

/// The `p`-norm of the elements that `sum` adds.
static Value getNorm(GraphBuilder &b, Value input, int64_t p,
                     function_ref<Value(Value)> sum) {
  if (p < 1)
    return b.fail("attribute 'p' must be positive, but is " + Twine(p));
  return computeWidened(b, input, [&](Value x) {
    if (p == 2)
      return b.create<SqrtOp>(sum(square(b, x)));
    Value size = b.create<AbsOp>(x);
    auto power = static_cast<double>(p);
    return p == 1 ? sum(size)
                  : binary<PowOp>(b, sum(binary<PowOp>(b, size, power)),
                                  1 / power);
  });
}

static Results convertLpPool(GraphBuilder &b, Node &node) {
  Pooling pooling = readPooling(b, node, 18, 18);
  int64_t p = node.getInt("p", 2);
  if (!takeImage(b, node, pooling))
    return {};
  return {getNorm(b, node.getInput(0), p, [&](Value terms) {
    return pool(b, Combiner::Sum, terms, pooling);
  })};
}

static Value reducePixels(GraphBuilder &b, Combiner combiner, Value input) {
  if (!requireRankFrom(b, input, 2))
    return {};
  return reduce(b, combiner, input, getPixelAxes(input), /*keepAxes=*/true);
}

static Value globalMaxPool(GraphBuilder &b, Value input) {
  return reducePixels(b, Combiner::Max, input);
}

static Value globalAveragePool(GraphBuilder &b, Value input) {
  if (!requireRankFrom(b, input, 2))
    return {};
  return mean(b, input, getPixelAxes(input), /*keepAxes=*/true);
}

static Results convertGlobalLpPool(GraphBuilder &b, Node &node) {
  int64_t p = node.getInt("p", 2);
  if (!node.takeInputs(1))
    return {};
  return {getNorm(b, node.getInput(0), p, [&](Value terms) {
    return reducePixels(b, Combiner::Sum, terms);
  })};
}

static Results convertMaxUnpool(GraphBuilder &b, Node &node) {
  Pooling pooling;
  pooling.window.assign(node.getInts("kernel_shape"));
  pooling.strides = getList(node, "strides");
  readPads(b, node, pooling);
  if (!node.takeInputs(2, 1) || !requireRankFrom(b, node.getInput(0), 3))
    return {};
  Value input = node.getInput(0);
  Value indices = node.getInput(1);
  Shape shape = b.getShape(input);
  if (!requireRank(b, indices, getRank(input)))
    return {};
  for (auto [size, other] : llvm::zip_equal(shape, b.getShape(indices)))
    b.require(size == other, "the input has size {} where the indices have {}",
              {size, other});
  pooling.axes = getPixelAxes(input);
  shape = node.getInput(2) ? node.getSizes(2, shape.size())
                           : getUnpooledShape(b, input, pooling);
  Value zeros = flatten(b, broadcastTo(b, scalarLike(b, input, 0), shape));
  Value scattered =
      b.create<ScatterNdOp>(zeros, unsqueeze(b, flatten(b, indices), 1),
                            flatten(b, input), Combiner::Replace);
  return {reshape(b, scattered, shape)};
}

/// An attribute of `count` entries from `least` up, which is also the default.
static Shape getWindowList(GraphBuilder &b, StringRef name,
                           const std::optional<SmallVector<int64_t>> &given,
                           size_t count, int64_t least) {
  Shape list =
      given ? Shape(given->begin(), given->end()) : Shape(count, least);
  if (list.size() != count)
    b.fail("attribute " + quote(name) + " has " + Twine(list.size()) +
           " entries, but needs " + Twine(count));
  for (Size entry : list)
    b.require(entry >= least && entry <= kMaxWindowEntry,
              "attribute " + quote(name) +
                  " has {}, which is not in [{}, 2^30]",
              {entry, least});
  return list;
}

/// Adds the columns into the padded image, which is then cropped.
static Results convertCol2Im(GraphBuilder &b, Node &node) {
  auto givenStrides = node.getOptionalInts("strides");
  auto givenDilations = node.getOptionalInts("dilations");
  auto givenPads = node.getOptionalInts("pads");
  if (!node.takeInputs(3) || !requireRank(b, node.getInput(0), 3))
    return {};
  Shape image = node.getSizes(1);
  size_t rank = image.size();
  Shape block = node.getSizes(2, rank);
  Shape strides = getWindowList(b, "strides", givenStrides, rank, 1);
  Shape dilations = getWindowList(b, "dilations", givenDilations, rank, 1);
  Shape pads = getWindowList(b, "pads", givenPads, 2 * rank, 0);
  if (b.hasFailed())
    return {};

  Shape padded;
  Shape counts;
  for (size_t axis : llvm::seq(rank)) {
    b.require(image[axis] >= 0 && image[axis] <= kMaxSampledSize,
              "image size {} is not in [0, 2^30]", {image[axis]});
    padded.push_back(image[axis] + pads[axis] + pads[rank + axis]);
    Size slack = padded[axis] - (block[axis] - 1) * dilations[axis] - 1;
    b.require(block[axis] >= 1 && block[axis] <= padded[axis] && slack >= 0,
              "a block of size {} does not fit a padded image of size {}",
              {block[axis], padded[axis]});
    counts.push_back(max(slack, 0) / strides[axis] + 1);
  }
  Value input = node.getInput(0);
  Shape shape = b.getShape(input);
  Size area = max(saturatingProduct(block), 1);
  Size count = saturatingProduct(counts);
  b.require(shape[1] % area == 0,
            "{} rows are no multiple of a block's {} elements",
            {shape[1], area});
  b.require(shape[2] == count, "has {} columns, but the image has {} blocks",
            {shape[2], count});

  // The row-major position in the padded image of each element of each block.
  Type i64 = b.getOpBuilder().getI64Type();
  auto windows = llvm::to_vector(llvm::concat<Size>(block, counts));
  auto steps = llvm::to_vector(llvm::concat<Size>(dilations, strides));
  Value positions = b.getScalar(i64, 0);
  for (auto [axis, step] : llvm::enumerate(steps)) {
    Size pitch =
        step * multiplyAll(ArrayRef(padded).drop_front(axis % rank + 1));
    Value index = iota(b, i64, windows, static_cast<int64_t>(axis));
    positions = binary<AddOp>(
        b, positions, binary<MulOp>(b, index, getSizeTensor(b, pitch, {})));
  }

  Shape planes{shape[0], shape[1] / area, area * count};
  Value updates = reshape(b, input, planes);
  Value indices = broadcastTo(b, flatten(b, positions), planes);
  planes.back() = saturatingProduct(padded);
  Value zeros = broadcastTo(b, scalarLike(b, input, 0), planes);
  Value sums = b.create<ScatterElementsOp>(zeros, indices, updates,
                                           Combiner::Sum, /*axis=*/int64_t(2));
  planes.pop_back();
  planes.append(padded);
  Value result = reshape(b, sums, planes);
  for (auto [axis, size] : llvm::enumerate(image))
    result =
        sliceAxis(b, result, static_cast<int64_t>(axis) + 2, pads[axis], size);
  return {result};
}

void onnx::addWindowConverters(Converters &converters) {
  converters["AveragePool"] = {7, convertAveragePool, {Floats}};
  converters["Col2Im"] = {18, convertCol2Im, {Anything, Integers, Integers}};
  converters["Conv"] = {1, convertConv, {Floats}};
  converters["ConvTranspose"] = {1, convertConvTranspose, {Floats}};
  converters["DeformConv"] = {19, convertDeformConv, {Floats}};
  converters["GlobalAveragePool"] = {
      1, convertComposed<globalAveragePool>, {Floats}};
  converters["GlobalLpPool"] = {2, convertGlobalLpPool, {Floats}};
  converters["GlobalMaxPool"] = {1, convertComposed<globalMaxPool>, {Floats}};
  converters["LpPool"] = {2, convertLpPool, {Floats}};
  converters["MaxPool"] = {1, convertMaxPool, {Numbers}};
  converters["MaxUnpool"] = {9, convertMaxUnpool, {Floats, Integers, Integers}};
}
