// The normalization layers that TensorFlow has ops for.

#include "Import/Common/Layers.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// The variance of a sample, from that of all of `input` but its `axis`.
static Value removeBias(GraphBuilder &b, Value variance, Value input,
                        int64_t axis) {
  if (b.hasFailed())
    return {};
  Shape others = b.getShape(input);
  others[axis] = 1;
  Size count = multiplyAll(others);
  Type type = getElementTypeOrSelf(variance);
  Value ratio = binary<DivOp>(b, castSize(b, count, type),
                              castSize(b, max(count - 1, 1), type));
  return binary<MulOp>(b, variance, ratio);
}

/// After the result come the running mean and variance, then those that were
/// used, and in the third version a scalar without meaning.
template <bool IsThird>
static Values convertBatchNorm(GraphBuilder &b, Node &node) {
  bool channelsLast = node.getChoice<bool>(
      "data_format",
      {{"NHWC", true}, {"NCHW", false}, {"NDHWC", true}, {"NCDHW", false}});
  float epsilon = node.getFloat("epsilon", 1e-4F);
  float share = node.getFloat("exponential_avg_factor", 1);
  bool isTraining = node.getFlag("is_training", true);
  if (!node.takeInputs(5))
    return {};
  // TensorFlow takes either rank, whichever the format names.
  int64_t rank = getRank(node.getInput(0)) == 5 ? 5 : 4;
  int64_t axis = channelsLast ? rank - 1 : 1;
  Value input = node.getInput(0, rank);
  Norm norm{node.getInput(1, 1), node.getInput(2, 1), epsilon};
  Value mean = node.getInput(3, 1);
  Value variance = node.getInput(4, 1);

  Normalized used = isTraining
                        ? batchNorm(b, input, axis, norm)
                        : batchNorm(b, input, axis, norm, mean, variance);
  auto update = [&](Value running, Value seen) {
    if (share == 1)
      return seen;
    Value kept = binary<MulOp>(b, running, 1 - share);
    return binary<AddOp>(b, kept, binary<MulOp>(b, seen, share));
  };
  if (isTraining) {
    mean = update(mean, used.mean);
    variance = update(variance, removeBias(b, used.variance, input, axis));
  }
  Values results{used.result, mean, variance, used.mean, used.variance};
  if (IsThird)
    results.push_back(scalarLike(b, mean, 0));
  return results;
}

static Values convertLocalResponse(GraphBuilder &b, Node &node) {
  int64_t radius = node.getInt("depth_radius", 5);
  LocalResponse response{.before = radius,
                         .after = radius,
                         .bias = node.getFloat("bias", 1),
                         .alpha = node.getFloat("alpha", 1),
                         .beta = node.getFloat("beta", 0.5F)};
  if (!node.takeInputs(1))
    return {};
  if (radius < 0 || radius >= int64_t(1) << 29)
    return {b.fail("attribute 'depth_radius' must be from 0 to 2^29 - 1, but "
                   "is " +
                   Twine(radius))};
  return {localResponseNorm(b, node.getInput(0, 4), 3, response)};
}

void tf::addNormConverters(Converters &converters) {
  SmallVector<StringRef, 0> outputs{"y",
                                    "batch_mean",
                                    "batch_variance",
                                    "reserve_space_1",
                                    "reserve_space_2",
                                    "reserve_space_3"};
  converters["FusedBatchNorm"] = {convertBatchNorm<false>, outputs};
  converters["FusedBatchNormV2"] = {convertBatchNorm<false>, outputs};
  converters["FusedBatchNormV3"] = {convertBatchNorm<true>, outputs};
  converters["LRN"] = {convertLocalResponse};
}
