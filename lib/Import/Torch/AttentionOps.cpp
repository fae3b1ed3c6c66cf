// Attention, as two matrix products around a softmax.

#include "Import/Common/Functions.h"
#include "Import/Common/Layers.h"
#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

namespace {
/// A softmax before its division.
struct Shares {
  Value terms;
  Value total;
};
} // namespace

/// A line that is masked throughout gives zeros, not NaN.
static Shares findShares(GraphBuilder &b, Value scores, int64_t axis) {
  Value peak = reduce(b, Combiner::Max, scores, axis, /*keepAxes=*/true);
  Value isMasked = compare(b, Predicate::Eq, peak, -INFINITY);
  Value shift = where(b, isMasked, scalarLike(b, peak, 0), peak);
  Value terms = b.create<ExpOp>(binary<SubOp>(b, scores, shift));
  Value total = reduce(b, Combiner::Sum, terms, axis, /*keepAxes=*/true);
  return {terms, where(b, isMasked, scalarLike(b, total, 1), total)};
}

static Results convertSafeSoftmax(GraphBuilder &b, Node &node) {
  Value scores = castTo(b, node.getRanked("self"), node.getComputeType());
  auto [terms, total] = findShares(b, scores, node.getInt("dim"));
  return {binary<DivOp>(b, terms, total)};
}

/// Booleans say which scores count. Floats are added.
static Value applyMask(GraphBuilder &b, Value scores, Value mask) {
  if (b.hasFailed())
    return {};
  if (!holdsFloats(mask))
    mask = where(b, mask, scalarLike(b, scores, 0),
                 scalarLike(b, scores, -INFINITY));
  return binary<AddOp>(b, scores,
                       castTo(b, mask, getElementTypeOrSelf(scores)));
}

static Results convertAttention(GraphBuilder &b, Node &node) {
  if (node.getConstant("dropout_p") != 0) {
    node.refuse("dropout, which is random (call eval() before exporting)");
    return {};
  }
  Value query = node.getOperand("query");
  Value key = node.getOperand("key");
  Value value = node.getOperand("value");
  Size rows = getDim(b, query, -2);
  Size columns = getDim(b, key, -2);
  if (node.getFlag("enable_gqa")) {
    key = repeatHeads(b, key, getDim(b, query, -3));
    value = repeatHeads(b, value, getDim(b, query, -3));
  }
  Value depth = getSizeTensor(b, getDim(b, query, -1), {});
  Value scale = node.has("scale")
                    ? node.getFactor("scale")
                    : rsqrt(b, castTo(b, depth, node.getComputeType()));
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> order = getAllAxes(key);
  std::swap(order.back(), order[order.size() - 2]);
  Value scores =
      matmul(b, binary<MulOp>(b, query, scale), transpose(b, key, order));

  if (node.has("attn_mask"))
    scores = applyMask(b, scores, node.getTensor("attn_mask"));
  if (node.getFlag("is_causal") && !b.hasFailed()) {
    Value all = broadcastTo(b, b.getScalar(b.getOpBuilder().getI1Type(), 1),
                            {rows, columns});
    // Unlike a mask, this hides a score that is not finite too.
    scores = where(b, triangle(b, all, /*keepUpper=*/false, 0), scores,
                   scalarLike(b, scores, -INFINITY));
  }
  // Dividing last spares a pass over the scores.
  auto [terms, total] = findShares(b, scores, -1);
  return {binary<DivOp>(b, matmul(b, terms, value), total)};
}

void torch::addAttentionConverters(Converters &converters) {
  converters["aten._safe_softmax"] = convertSafeSoftmax;
  converters["aten.scaled_dot_product_attention"] = convertAttention;
}
