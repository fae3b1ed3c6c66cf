// The ops that choose or order elements by their values.

#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

static Results convertNonzero(GraphBuilder &b, Node &node) {
  return {nonzero(b, node.getTensor("self"))};
}

Results torch::getNonzeroColumns(GraphBuilder &b, Value input) {
  return Results(unstack(b, nonzero(b, input), 1, getRank(input)));
}

static Results convertNonzeroNumpy(GraphBuilder &b, Node &node) {
  return getNonzeroColumns(b, node.getRanked("self"));
}

/// `sort` and `argsort`, which are always stable here.
static Results convertSort(GraphBuilder &b, Node &node) {
  node.ignore({"stable"});
  Order order = node.getFlag("descending") ? Order::Largest : Order::Smallest;
  Value input = node.getRanked("self");
  auto [values, indices] = sort(b, order, input, node.getInt("dim"));
  if (node.getNumResults() == 1)
    return {indices};
  return {values, indices};
}

static Results convertTopK(GraphBuilder &b, Node &node) {
  node.ignore({"sorted"});
  Order order = node.getFlag("largest") ? Order::Largest : Order::Smallest;
  Value input = node.getRanked("self");
  Size k = node.getSize("k");
  auto [values, indices] = topK(b, order, input, node.getInt("dim"), k);
  return {values, indices};
}

/// The CPU kernels sort in any case. Only along an axis do they fill the
/// results that were not asked for.
static Results convertUnique(GraphBuilder &b, Node &node) {
  node.ignore({"sorted"});
  bool wantsInverse = node.getFlag("return_inverse");
  bool wantsCounts = node.getFlag("return_counts");
  Value input = node.getTensor("self");
  if (node.has("dim")) {
    Distinct found = unique(b, input, node.getInt("dim"), /*sorted=*/true);
    return {found.values, found.inverse, found.counts};
  }
  Distinct found = unique(b, flatten(b, input), 0, /*sorted=*/true);
  Value none = getSizeTensor(b, {}, {0});
  Results results{found.values,
                  wantsInverse ? reshape(b, found.inverse, b.getShape(input))
                               : none};
  if (node.getNumResults() == 3)
    results.push_back(wantsCounts ? found.counts : none);
  return results;
}

static Results convertNms(GraphBuilder &b, Node &node) {
  NmsOptions options;
  options.iouThreshold = node.getTensor("iou_threshold");
  Value boxes = node.getTensor("dets");
  return {nmsIndices(b, boxes, node.getTensor("scores"), options)};
}

void torch::addSelectionConverters(Converters &converters) {
  converters.add({"aten._unique", "aten._unique2", "aten.unique_dim"},
                 convertUnique);
  converters.add({"aten.argsort", "aten.sort"}, convertSort);
  converters["aten.nonzero"] = convertNonzero;
  converters["aten.nonzero_numpy"] = convertNonzeroNumpy;
  converters["aten.topk"] = convertTopK;
  converters["torchvision.nms"] = convertNms;
}
