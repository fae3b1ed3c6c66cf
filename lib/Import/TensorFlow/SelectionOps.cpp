// The ops that choose elements by their values.

#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static Values convertWhere(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  if (getRank(node.getInput(0)) == 0)
    return {b.fail("the condition must have rank 1 or more")};
  return {nonzero(b, node.getInput(0))};
}

static Values convertTopK(GraphBuilder &b, Node &node) {
  Type type = node.getType("index_type", ElementType::I32);
  // Unsorted results may come in any order.
  node.ignore({"sorted"});
  if (!node.takeInputs(2))
    return {};
  Picked top = topK(b, Order::Largest, node.getInput(0), -1, node.getSize(1));
  return {top.values, castTo(b, top.indices, type)};
}

template <bool hasAxis, bool hasCounts>
static Values convertUnique(GraphBuilder &b, Node &node) {
  Type type = node.getType("out_idx", ElementType::I32);
  if (!node.takeInputs(hasAxis ? 2 : 1))
    return {};
  SmallVector<int64_t> axes;
  if (hasAxis)
    axes = node.getAxes(1);
  if (axes.size() > 1)
    b.fail("takes at most one axis, but has " + Twine(axes.size()));
  Value input = axes.empty() ? node.getInput(0, 1) : node.getInput(0);
  Distinct found =
      unique(b, input, axes.empty() ? 0 : axes.front(), /*sorted=*/false);
  Values results{found.values, castTo(b, found.inverse, type)};
  if (hasCounts)
    results.push_back(castTo(b, found.counts, type));
  return results;
}

void tf::addSelectionConverters(Converters &converters) {
  converters["TopKV2"] = {convertTopK, {"values", "indices"}};
  converters["Unique"] = {convertUnique<false, false>, {"y", "idx"}};
  converters["UniqueV2"] = {convertUnique<true, false>, {"y", "idx"}};
  converters["UniqueWithCounts"] = {convertUnique<false, true>,
                                    {"y", "idx", "count"}};
  converters["UniqueWithCountsV2"] = {convertUnique<true, true>,
                                      {"y", "idx", "count"}};
  converters["Where"] = {convertWhere};
}
