// Non-maximum suppression: hard, soft, and over batches and classes.

#include "Import/Common/Functions.h"
#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

#include <limits>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static constexpr double kLowest = -std::numeric_limits<double>::infinity();

static Value getIouThreshold(GraphBuilder &b, Node &node, size_t index) {
  Value threshold = node.getInput(index, 0);
  Value clamped = clamp(b, threshold, 0.0, 1.0);
  assertAll(b, compare(b, Predicate::Eq, clamped, threshold),
            "the IoU threshold is not in [0, 1]");
  return threshold;
}

/// Extends an axis to `size` with zeros.
static Value padTo(GraphBuilder &b, Value input, int64_t axis, Size size) {
  if (b.hasFailed())
    return {};
  Shape low(getRank(input), 0);
  Shape high = low;
  high[axis] = size - b.getShape(input)[axis];
  return b.create<PadOp>(input, b.getMixed(low), b.getMixed(high),
                         PadMode::Constant, scalarLike(b, input, 0));
}

static Value gather(GraphBuilder &b, Value input, Value indices) {
  return b.create<GatherOp>(input, indices, /*axis=*/int64_t(0));
}

/// The product of the two entries on the last axis.
static Value getArea(GraphBuilder &b, Value sides) {
  Values lengths = unstack(b, sides, -1, 2);
  return binary<MulOp>(b, lengths[0], lengths[1]);
}

/// The IoU of each box with box `index`. `low` and `high` are their corners.
static Value getOverlaps(GraphBuilder &b, Value low, Value high, Value index) {
  Value from = binary<MaxOp>(b, low, gather(b, low, index));
  Value to = binary<MinOp>(b, high, gather(b, high, index));
  Value shared = getArea(b, relu(b, binary<SubOp>(b, to, from)));
  Value areas = getArea(b, binary<SubOp>(b, high, low));
  Value both = binary<AddOp>(b, areas, gather(b, areas, index));
  Value ratio = binary<DivOp>(b, shared, binary<SubOp>(b, both, shared));
  Value none = scalarLike(b, ratio, 0);
  return where(b, compare(b, Predicate::Gt, shared, 0), ratio, none);
}

/// The indices and scores that soft NMS keeps: each kept box multiplies the
/// others' scores by `exp(-iou^2 / (2 * sigma))`.
static Values suppressSoftly(GraphBuilder &b, Value boxes, Value scores,
                             Value sigma, const NmsOptions &options) {
  if (b.hasFailed())
    return {};
  OpBuilder &builder = b.getOpBuilder();
  Type type = getElementTypeOrSelf(scores);
  Type i64 = builder.getI64Type();
  Size count = b.getShape(scores).front();
  boxes = castTo(b, reshape(b, boxes, {count, 4}), builder.getF32Type());
  Values corners = split(b, boxes, 1, {2, 2});
  Value low = binary<MinOp>(b, corners[0], corners[1]);
  Value high = binary<MaxOp>(b, corners[0], corners[1]);
  Value rate = binary<DivOp>(b, scalarLike(b, sigma, -0.5), sigma);
  rate = castTo(b, rate, builder.getF32Type());
  Value positions = iota(b, i64, count, 0);

  // The state is the kept indices and scores, all scores, and who is left.
  auto goesOn = [&](ArrayRef<Value> state) {
    if (b.hasFailed())
      return Value();
    Condition hasRoom = b.getShape(state[0]).front() < options.limit;
    Value isAnyLeft = reduce(b, Combiner::Max, state[3], 0);
    return binary<AndOp>(b, isAnyLeft, getScalarTensor(b, toEntry(b, hasRoom)));
  };
  auto keepBest = [&](ArrayRef<Value> state) -> Values {
    // Decay raises a negative score, but TensorFlow ranks it by the first one.
    Value rank = binary<MinOp>(b, state[2], scores);
    rank = where(b, state[3], rank, scalarLike(b, scores, kLowest));
    Value best = argReduce(b, Order::Largest, rank, 0, {.keepAxis = true});
    Value iou = getOverlaps(b, low, high, best);
    Value exponent = binary<MulOp>(b, binary<MulOp>(b, rate, iou), iou);
    Value decayed =
        binary<MulOp>(b, state[2], castTo(b, b.create<ExpOp>(exponent), type));
    Value isLeft = binary<AndOp>(
        b, state[3],
        compare(b, Predicate::Gt, decayed, options.scoreThreshold));
    return {
        concat(b, {state[0], best}, 0),
        concat(b, {state[1], gather(b, state[2], best)}, 0), decayed,
        binary<AndOp>(b, isLeft, compare(b, Predicate::Ne, positions, best))};
  };
  Values state{broadcastTo(b, b.getScalar(i64, 0), Size(0)),
               broadcastTo(b, b.getScalar(type, 0), Size(0)), scores,
               compare(b, Predicate::Gt, scores, options.scoreThreshold)};
  if (!count.is(0))
    state = loop(b, state, goesOn, keepBest);
  state.resize(2);
  return state;
}

template <int version>
static Values convertNms(GraphBuilder &b, Node &node) {
  bool pads = version >= 4 && node.getFlag("pad_to_max_output_size");
  if (!node.takeInputs(version == 5 ? 6 : std::min(version + 2, 5)))
    return {};
  Value boxes = node.getInput(0, 2);
  Value scores = node.getInput(1, 1);
  NmsOptions options{node.getSize(2), getIouThreshold(b, node, 3),
                     version >= 3 ? node.getInput(4, 0)
                                  : scalarLike(b, scores, kLowest),
                     /*sortCorners=*/true};
  auto suppress = [&]() -> Values {
    Value indices = nmsIndices(b, boxes, scores, options);
    return {indices, gather(b, scores, indices)};
  };
  Values kept;
  if (version == 5) {
    Value sigma = node.getInput(5, 0);
    assertAll(b, compare(b, Predicate::Ge, sigma, 0), "sigma is negative");
    b.require(options.limit >= 0, "limit {} is negative", {options.limit});
    kept = branch(
        b, compare(b, Predicate::Gt, sigma, 0),
        [&] { return suppressSoftly(b, boxes, scores, sigma, options); },
        suppress);
  } else {
    kept = suppress();
    kept.pop_back();
  }
  if (b.hasFailed())
    return {};

  Type i32 = b.getOpBuilder().getI32Type();
  Size count = b.getShape(kept[0]).front();
  kept[0] = castTo(b, kept[0], i32);
  if (pads)
    for (Value &list : kept)
      list = padTo(b, list, 0, options.limit);
  if (version >= 4)
    kept.push_back(castSize(b, count, i32));
  return kept;
}

/// The `batch x (classes * n)` scores, with minus infinity for each box that
/// its class suppresses. No kept box has that score.
static Value scoreSurvivors(GraphBuilder &b, Value boxes, Value scores,
                            const NmsOptions &options) {
  Shape shape = b.getShape(scores);
  auto [batch, n, classes] = std::tuple(shape[0], shape[1], shape[2]);
  scores = transpose(b, scores, {0, 2, 1});
  if (b.getShape(boxes)[2].is(1)) {
    boxes = squeeze(b, boxes, 2);
  } else {
    // Each class has its own boxes, and so is a batch entry of its own.
    boxes = broadcastTo(b, boxes, {batch, n, classes, 4});
    boxes =
        reshape(b, transpose(b, boxes, {0, 2, 1, 3}), {batch * classes, n, 4});
    scores = reshape(b, scores, {batch * classes, 1, n});
  }
  Value rows = nms(b, boxes, scores, options);
  Value kept = b.create<GatherNdOp>(scores, rows);
  Value survivors = b.create<ScatterNdOp>(fullLike(b, scores, kLowest), rows,
                                          kept, Combiner::Replace);
  return reshape(b, survivors, {batch, classes * n});
}

static Values convertCombinedNms(GraphBuilder &b, Node &node) {
  bool padsPerClass = node.getFlag("pad_per_class");
  bool clips = node.getFlag("clip_boxes", true);
  if (!node.takeInputs(6))
    return {};
  Value boxes = node.getInput(0, 4);
  Value scores = node.getInput(1, 3);
  Size total = node.getSize(3);
  NmsOptions options{node.getSize(2), getIouThreshold(b, node, 4),
                     node.getInput(5, 0), /*sortCorners=*/true};
  b.require(options.limit > 0 && total > 0,
            "the limits {} and {} must be positive", {options.limit, total});
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(scores);
  auto [batch, n, classes] = std::tuple(shape[0], shape[1], shape[2]);
  Shape given = b.getShape(boxes);
  b.require(given[0] == batch && given[1] == n && given[3] == 4,
            "boxes of shape {} x {} x {} x {} do not fit the scores", given);
  if (b.hasFailed())
    return {};
  if (padsPerClass)
    total = min(total, options.limit * classes);

  Value survivors = scoreSurvivors(b, boxes, scores, options);
  Picked best = topK(b, Order::Largest, survivors, 1, min(total, classes * n));
  Value isValid = compare(b, Predicate::Gt, best.values, kLowest);
  Value period = getSizeTensor(b, max(n, 1), {});
  Value label = binary<DivOp>(b, best.indices, period);
  Value box = binary<RemOp>(b, best.indices, period);
  Value set = binary<MinOp>(b, label, getSizeTensor(b, given[2] - 1, {}));
  Value corners = b.create<GatherNdOp>(boxes, stack(b, {box, set}, -1),
                                       /*batch_dims=*/int64_t(1));
  if (clips)
    corners = clamp(b, corners, 0.0, 1.0);

  Type type = getElementTypeOrSelf(scores);
  auto finish = [&](Value mask, Value values) {
    Value zero = b.getScalar(type, 0);
    return padTo(b, where(b, mask, castTo(b, values, type), zero), 1, total);
  };
  Value counts = castTo(b, isValid, b.getOpBuilder().getI32Type());
  return {finish(unsqueeze(b, isValid, -1), corners),
          finish(isValid, best.values), finish(isValid, label),
          reduce(b, Combiner::Sum, counts, 1)};
}

void tf::addNmsConverters(Converters &converters) {
  converters["CombinedNonMaxSuppression"] = {
      convertCombinedNms,
      {"nmsed_boxes", "nmsed_scores", "nmsed_classes", "valid_detections"}};
  converters["NonMaxSuppressionV2"] = {convertNms<2>};
  converters["NonMaxSuppressionV3"] = {convertNms<3>};
  converters["NonMaxSuppressionV4"] = {convertNms<4>,
                                       {"selected_indices", "valid_outputs"}};
  converters["NonMaxSuppressionV5"] = {
      convertNms<5>, {"selected_indices", "selected_scores", "valid_outputs"}};
}
