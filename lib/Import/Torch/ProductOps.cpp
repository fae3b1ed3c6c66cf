// Matrix products, and the layers that are made of them.

#include "Node.h"

#include "tensor-opt/Import/Common/Einsum.h"
#include "tensor-opt/Import/Common/Functions.h"
#include "tensor-opt/Import/Common/Layers.h"
#include "tensor-opt/Import/Common/Reductions.h"
#include "tensor-opt/Import/Common/Selections.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

static Value multiply(GraphBuilder &b, Node &node, StringRef lhs,
                      StringRef rhs) {
  Value first = node.getOperand(lhs);
  return matmul(b, first, node.getOperand(rhs));
}

static Results convertMatmul(GraphBuilder &b, Node &node) {
  for (StringRef rhs : {"mat2", "tensor", "vec"})
    if (node.has(rhs))
      return {multiply(b, node, "self", rhs)};
  return {multiply(b, node, "self", "other")};
}

/// `beta * self + alpha * product`. If `beta` is 0, a NaN in `self` stays out.
static Value addProduct(GraphBuilder &b, Node &node, Value product) {
  auto scale = [&](Value term, StringRef name) {
    return node.getLiteral(name) == 1
               ? term
               : binary<MulOp>(b, term, node.getFactor(name));
  };
  product = scale(product, "alpha");
  Value bias = node.getOperand("self");
  if (node.getLiteral("beta") == 0)
    return product;
  return binary<AddOp>(b, product, scale(bias, "beta"));
}

static Results convertAddmm(GraphBuilder &b, Node &node) {
  if (node.has("mat"))
    return {addProduct(b, node, multiply(b, node, "mat", "vec"))};
  if (node.has("mat1"))
    return {addProduct(b, node, multiply(b, node, "mat1", "mat2"))};
  return {addProduct(b, node, multiply(b, node, "batch1", "batch2"))};
}

static Results convertAddbmm(GraphBuilder &b, Node &node) {
  std::array operands{node.getOperand("batch1"), node.getOperand("batch2")};
  return {addProduct(b, node, einsum(b, "bik,bkj->ij", operands))};
}

static Results convertLinear(GraphBuilder &b, Node &node) {
  Value input = node.getOperand("self");
  Value weight = node.getOperand("weight");
  Value bias = node.has("bias") ? node.getOperand("bias") : Value();
  return {linear(b, input, weight, bias)};
}

static Results convertBilinear(GraphBuilder &b, Node &node) {
  std::array operands{node.getOperand("input1"), node.getOperand("weight"),
                      node.getOperand("input2")};
  Value product = einsum(b, "...i,oij,...j->...o", operands);
  return {node.has("bias") ? binary<AddOp>(b, product, node.getOperand("bias"))
                           : product};
}

/// What `bilinear` decomposes into. Each operand lacks the axes in its list.
static Results convertTrilinear(GraphBuilder &b, Node &node) {
  node.ignore({"unroll_dim"});
  std::array operands{node.getOperand("i1"), node.getOperand("i2"),
                      node.getOperand("i3")};
  int64_t rank = getRank(operands[0]) + std::ssize(node.getInts("expand1"));
  auto spellWithout = [&](StringRef name) {
    SmallVector<int64_t> missing = wrapAxes(b, node.getInts(name), rank);
    std::string letters;
    for (int64_t axis : llvm::seq(rank))
      if (!llvm::is_contained(missing, axis))
        letters += static_cast<char>('a' + axis);
    return letters;
  };
  std::string equation = spellWithout("expand1");
  equation += "," + spellWithout("expand2");
  equation += "," + spellWithout("expand3");
  equation += "->" + spellWithout("sumdim");
  return {einsum(b, equation, operands, {.isLenient = true})};
}

static Results convertEinsum(GraphBuilder &b, Node &node) {
  SmallVector<Value> operands = node.getTensors("tensors");
  for (Value &operand : operands)
    operand = castTo(b, operand, node.getComputeType());
  SmallVector<int64_t> path = node.getInts("path");
  return {einsum(b, node.getString("equation"), operands,
                 {.isLenient = true, .path = path})};
}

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

/// Repeats each head of keys or values for the queries' heads that share it.
static Value repeatHeads(GraphBuilder &b, Value tensor, Size heads) {
  Size own = getDim(b, tensor, -3);
  if (b.hasFailed() || b.getSizeTable().isSame(own, heads))
    return tensor;
  Size repeats = heads / max(own, 1);
  b.require(own * repeats == heads, "{} heads cannot share {}", {heads, own});
  Shape shape = b.getShape(tensor);
  Shape spread = shape;
  spread.insert(spread.end() - 2, repeats);
  shape[shape.size() - 3] = heads;
  return reshape(b, broadcastTo(b, unsqueeze(b, tensor, -3), spread), shape);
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

void torch::addProductConverters(Converters &converters) {
  converters.add({"aten.addmm", "aten.addmv", "aten.baddbmm"}, convertAddmm);
  converters.add({"aten.bmm", "aten.dot", "aten.matmul", "aten.mm", "aten.mv"},
                 convertMatmul);
  converters["aten._safe_softmax"] = convertSafeSoftmax;
  converters["aten._trilinear"] = convertTrilinear;
  converters["aten.addbmm"] = convertAddbmm;
  converters["aten.bilinear"] = convertBilinear;
  converters["aten.einsum"] = convertEinsum;
  converters["aten.linear"] = convertLinear;
  converters["aten.scaled_dot_product_attention"] = convertAttention;
}
