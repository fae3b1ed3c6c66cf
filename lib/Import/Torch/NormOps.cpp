// The normalization layers.

#include "Import/Common/Layers.h"
#include "Node.h"

#include <limits>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

static Value getOptional(Node &node, StringRef name) {
  return node.has(name) ? node.getTensor(name) : Value();
}

static Norm readNorm(Node &node) {
  node.ignore({"cudnn_enabled", "cudnn_enable", "momentum"});
  return {getOptional(node, "weight"), getOptional(node, "bias"),
          node.getConstant("eps")};
}

/// The `native_` ops also give the statistics.
static Results getResults(Node &node, const Normalized &normalized) {
  if (node.getNumResults() == 1)
    return {normalized.result};
  return {normalized.result, normalized.mean, normalized.inverseDeviation};
}

/// The schemas of these ops do not say that they write to their arguments.
static void refuseRunningStatistics(Node &node) {
  if (node.has("running_mean") || node.has("running_var"))
    node.refuse("training, which changes the running statistics (call eval() "
                "before exporting)");
}

static Results applyRunningStatistics(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Value mean = node.getTensor("running_mean");
  Value variance = node.getTensor("running_var");
  Normalized normalized =
      batchNorm(b, input, 1, readNorm(node), mean, variance);
  normalized.mean = normalized.inverseDeviation = sliceAxis(b, mean, 0, 0, 0);
  return getResults(node, normalized);
}

static Results convertBatchNorm(GraphBuilder &b, Node &node) {
  // ATen returns an empty input as it is, whatever the other arguments.
  Value input = node.getTensor("self");
  if (node.getNumResults() == 1 && multiplyAll(b.getShape(input)).is(0)) {
    node.ignore({"weight", "bias", "running_mean", "running_var", "training",
                 "momentum", "eps", "cudnn_enabled"});
    return {input};
  }
  if (!node.getFlag("training"))
    return applyRunningStatistics(b, node);
  refuseRunningStatistics(node);
  return getResults(node, batchNorm(b, input, 1, readNorm(node)));
}

static Results convertInstanceNorm(GraphBuilder &b, Node &node) {
  if (!node.getFlag("use_input_stats"))
    return applyRunningStatistics(b, node);
  refuseRunningStatistics(node);
  Value input = node.getTensor("self");
  return {instanceNorm(b, input, readNorm(node)).result};
}

static Results convertGroupNorm(GraphBuilder &b, Node &node) {
  // They repeat the input's sizes.
  node.ignore({"N", "C", "HxW"});
  Value input = node.getTensor("self");
  Size groups = node.getSize(node.has("group") ? "group" : "num_groups");
  return getResults(node, groupNorm(b, input, groups, readNorm(node)));
}

/// The first of the axes that have the sizes `normalized_shape`.
static int64_t getFirstAxis(GraphBuilder &b, Node &node, Value input) {
  Shape sizes = node.getSizes("normalized_shape");
  int64_t first = wrapAxis(b, -std::ssize(sizes), getRank(input));
  Shape shape = b.getShape(input);
  for (auto [given, own] : llvm::zip(sizes, llvm::drop_begin(shape, first)))
    b.require(given == own, "normalizes size {}, but the input has {}",
              {given, own});
  return first;
}

static Results convertLayerNorm(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t first = getFirstAxis(b, node, input);
  return getResults(node, layerNorm(b, input, first, readNorm(node)));
}

static Results convertRmsNorm(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t first = getFirstAxis(b, node, input);
  Norm norm{getOptional(node, "weight"), Value(),
            node.getComputeType().isF64()
                ? std::numeric_limits<double>::epsilon()
                : std::numeric_limits<float>::epsilon()};
  if (node.has("eps"))
    norm.epsilon = node.getConstant("eps");
  return {rmsNorm(b, input, first, norm).result};
}

void torch::addNormConverters(Converters &converters) {
  converters.add({"aten._native_batch_norm_legit",
                  "aten._native_batch_norm_legit_no_training",
                  "aten.batch_norm", "aten.native_batch_norm"},
                 convertBatchNorm);
  converters.add({"aten.group_norm", "aten.native_group_norm"},
                 convertGroupNorm);
  converters.add({"aten.layer_norm", "aten.native_layer_norm"},
                 convertLayerNorm);
  converters["aten.instance_norm"] = convertInstanceNorm;
  converters["aten.rms_norm"] = convertRmsNorm;
}
