// The norms, and Dropout.

#include "Import/Common/Functions.h"
#include "Import/Common/Layers.h"
#include "Import/Common/Reductions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

/// The scale and the bias follow the input.
static Norm readNorm(Node &node) {
  return {node.getInput(1), node.getInput(2), node.getFloat("epsilon", 1e-5F)};
}

/// The type of the statistics that a norm returns. They are computed in `f32`
/// or wider, whatever it is.
static Type readStashType(GraphBuilder &b, Node &node) {
  if (!node.hasAttr("stash_type"))
    return b.getOpBuilder().getF32Type();
  Type type = node.getDataType("stash_type");
  if (type && !isa<FloatType>(type))
    b.fail("attribute 'stash_type' must name a float type");
  return type;
}

/// `running * momentum + current * (1 - momentum)`, in the type of `running`.
static Value update(GraphBuilder &b, Value running, Value current,
                    float momentum, StringRef name) {
  if (b.hasFailed())
    return {};
  requireVector(b, running, b.getShape(current).front(), name);
  Value kept = binary<MulOp>(
      b, castTo(b, running, getElementTypeOrSelf(current)), momentum);
  Value added = binary<MulOp>(b, current, 1.0 - momentum);
  return castTo(b, b.create<AddOp>(kept, added), getElementTypeOrSelf(running));
}

static Results convertBatchNorm(GraphBuilder &b, Node &node) {
  Norm norm = readNorm(node);
  float momentum = node.getFloat("momentum", 0.9F);
  bool isSpatial = node.getOpset() >= 9 || node.getFlag("spatial", true);
  bool hasMode = node.getOpset() >= 14;
  bool wantsStatistics = node.namesOutputFrom(1);
  bool trains = hasMode ? node.getFlag("training_mode") : wantsStatistics;
  if (!node.takeInputs(5) || !requireRankFrom(b, node.getInput(0), 1))
    return {};
  if (wantsStatistics && !trains)
    return {b.fail("has statistics as outputs, but is not in training mode")};
  Value input = node.getInput(0);
  Value mean = node.getInput(3);
  Value variance = node.getInput(4);
  Shape shape = b.getShape(input);
  Shape statisticShape = b.getShape(mean);
  // A vector has one channel, and without `spatial` each pixel is a channel.
  if (shape.size() == 1 || !isSpatial) {
    input = reshape(b, input,
                    {shape.front(), multiplyAll(ArrayRef(shape).drop_front())});
    for (Value *parameter : {&norm.scale, &norm.bias, &mean, &variance})
      *parameter = flatten(b, *parameter);
  }

  Normalized n = trains ? batchNorm(b, input, 1, norm)
                        : batchNorm(b, input, 1, norm, mean, variance);
  Results results(hasMode ? 3 : 5);
  if (trains) {
    Type type = getElementTypeOrSelf(node.getInput(0));
    Value statistics[] = {
        update(b, mean, n.mean, momentum, "the mean"),
        update(b, variance, n.variance, momentum, "the variance"),
        castTo(b, n.mean, type), castTo(b, n.inverseDeviation, type)};
    for (auto [result, value] :
         llvm::zip(llvm::drop_begin(results), statistics))
      result = reshape(b, value, statisticShape);
  }
  results.front() = reshape(b, n.result, shape);
  return node.keepOutputs(results);
}

/// From parameters for each group to parameters for each channel.
static void repeatForChannels(GraphBuilder &b, Norm &norm, int64_t groups,
                              Size channels) {
  Shape shape{groups, channels / groups};
  for (auto [parameter, name] : {std::pair(&norm.scale, "the scale"),
                                 std::pair(&norm.bias, "the bias")}) {
    requireVector(b, *parameter, groups, name);
    *parameter = flatten(b, broadcastTo(b, unsqueeze(b, *parameter, 1), shape));
  }
}

/// The image of which `input` is the reshape to `batch x groups x rest`, or
/// null. That is how exporters write a group norm.
static Value findGroupedImage(GraphBuilder &b, Value input) {
  auto merge = input.getDefiningOp<ReshapeOp>();
  if (!merge || getRank(input) != 3 || getRank(merge.getInput()) < 3)
    return {};
  Shape from = b.getShape(merge.getInput());
  Shape to = b.getShape(input);
  int64_t groups = to[1].getConstant().value_or(0);
  bool isGrouped = groups > 0 && (from[0] == to[0]).is(true) &&
                   (from[1] > 0).is(true) && (from[1] % groups).is(0);
  return isGrouped ? merge.getInput() : Value();
}

static Results convertInstanceNorm(GraphBuilder &b, Node &node) {
  Norm norm = readNorm(node);
  if (!node.takeInputs(3) || !requireRankFrom(b, node.getInput(0), 3))
    return {};
  Value input = node.getInput(0);
  Value image = findGroupedImage(b, input);
  if (!image)
    return {instanceNorm(b, input, norm).result};
  Shape shape = b.getShape(input);
  repeatForChannels(b, norm, *shape[1].getConstant(), b.getShape(image)[1]);
  return {reshape(b, groupNorm(b, image, shape[1], norm).result, shape)};
}

static Results convertGroupNorm(GraphBuilder &b, Node &node) {
  Norm norm = readNorm(node);
  int64_t groups = node.getInt("num_groups");
  bool scalesGroups = node.getOpset() < 21;
  if (!scalesGroups)
    readStashType(b, node);
  if (!node.takeInputs(3) || !requireRankFrom(b, node.getInput(0), 2))
    return {};
  Value input = node.getInput(0);
  if (scalesGroups && groups > 0)
    repeatForChannels(b, norm, groups, b.getShape(input)[1]);
  return {groupNorm(b, input, groups, norm).result};
}

static Results convertLayerNorm(GraphBuilder &b, Node &node) {
  Norm norm = readNorm(node);
  int64_t axis = node.getInt("axis", -1);
  Type stash = readStashType(b, node);
  if (!node.takeInputs(2, 1))
    return {};
  Normalized n = layerNorm(b, node.getInput(0), axis, norm);
  return node.keepOutputs({n.result, castTo(b, n.mean, stash),
                           castTo(b, n.inverseDeviation, stash)});
}

static Results convertRmsNorm(GraphBuilder &b, Node &node) {
  Norm norm = readNorm(node);
  int64_t axis = node.getInt("axis", -1);
  readStashType(b, node);
  if (!node.takeInputs(2))
    return {};
  return {castTo(b, rmsNorm(b, node.getInput(0), axis, norm).result,
                 getElementTypeOrSelf(norm.scale))};
}

static Results convertLrn(GraphBuilder &b, Node &node) {
  int64_t size = node.getInt("size");
  float alpha = node.getFloat("alpha", 1e-4F);
  LocalResponse response;
  response.bias = node.getFloat("bias", 1);
  response.beta = node.getFloat("beta", 0.75F);
  if (!node.takeInputs(1) || !requireRankFrom(b, node.getInput(0), 2))
    return {};
  if (size < 1)
    return {b.fail("attribute 'size' must be positive, but is " + Twine(size))};
  response.before = (size - 1) / 2;
  response.after = size / 2;
  response.alpha = alpha / static_cast<double>(size);
  return {localResponseNorm(b, node.getInput(0), 1, response)};
}

static Results convertLpNorm(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", -1);
  int64_t p = node.getInt("p", 2);
  if (!node.takeInputs(1))
    return {};
  if (p != 1 && p != 2)
    return {b.fail("attribute 'p' must be 1 or 2, but is " + Twine(p))};
  return {computeWidened(b, node.getInput(0), [&](Value x) {
    Value terms = p == 1 ? b.create<AbsOp>(x) : square(b, x);
    Value sum = reduce(b, Combiner::Sum, terms, axis, /*keepAxes=*/true);
    Value norm = p == 1 ? sum : b.create<SqrtOp>(sum);
    return where(b, compare(b, Predicate::Eq, norm, 0), norm,
                 binary<DivOp>(b, x, norm));
  })};
}

static Results convertMeanVarianceNorm(GraphBuilder &b, Node &node) {
  SmallVector<int64_t> axes =
      node.getOptionalInts("axes").value_or(SmallVector<int64_t>{0, 2, 3});
  if (!node.takeInputs(1))
    return {};
  if (axes.empty())
    axes = getAllAxes(node.getInput(0));
  return {computeWidened(b, node.getInput(0), [&](Value x) {
    Value centred = binary<SubOp>(b, x, mean(b, x, axes, /*keepAxes=*/true));
    Value variance = mean(b, square(b, centred), axes, /*keepAxes=*/true);
    return binary<DivOp>(b, centred,
                         binary<AddOp>(b, b.create<SqrtOp>(variance), 1e-9));
  })};
}

static Results convertDropout(GraphBuilder &b, Node &node) {
  bool hasMode = node.getOpset() >= 12;
  if (hasMode)
    node.getInt("seed", 0);
  else
    node.getFloat("ratio", 0);
  if (!node.takeInputs(1, hasMode ? 2 : 0))
    return {};
  Value input = node.getInput(0);
  if (Value trains = node.getScalar(2)) {
    Value isKept = b.create<NotOp>(trains);
    if (Value ratio = node.getScalar(1))
      isKept = b.create<OrOp>(isKept, compare(b, Predicate::Eq, ratio, 0));
    b.require(getCondition(b, isKept),
              "drops elements at random in training mode, which is not "
              "supported");
  }
  Type maskType = node.getOpset() >= 10 ? b.getOpBuilder().getI1Type()
                                        : getElementTypeOrSelf(input);
  return node.keepOutputs(
      {input, broadcastTo(b, b.getScalar(maskType, 1), b.getShape(input))});
}

void onnx::addNormConverters(Converters &converters) {
  converters["BatchNormalization"] = {
      7, convertBatchNorm, {Floats, Floats, Floats, Floats, Floats}};
  converters["Dropout"] = {7, convertDropout, {Floats, Floats, Booleans}};
  converters["GroupNormalization"] = {
      18, convertGroupNorm, {Floats, Floats, Floats}};
  converters["InstanceNormalization"] = {
      6, convertInstanceNorm, {Floats, Floats, Floats}};
  converters["LRN"] = {1, convertLrn, {Floats}};
  converters["LayerNormalization"] = {
      17, convertLayerNorm, {Floats, Floats, Floats}};
  converters["LpNormalization"] = {1, convertLpNorm, {Floats}};
  converters["MeanVarianceNormalization"] = {
      9, convertMeanVarianceNorm, {Floats}};
  converters["RMSNormalization"] = {23, convertRmsNorm, {Floats, Floats}};
}
