// Matrix products, and the linear layers.

#include "Import/Common/Einsum.h"
#include "Import/Common/Layers.h"
#include "Node.h"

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

void torch::addProductConverters(Converters &converters) {
  converters.add({"aten.addmm", "aten.addmv", "aten.baddbmm"}, convertAddmm);
  converters.add({"aten.bmm", "aten.dot", "aten.matmul", "aten.mm", "aten.mv"},
                 convertMatmul);
  converters["aten._trilinear"] = convertTrilinear;
  converters["aten.addbmm"] = convertAddbmm;
  converters["aten.bilinear"] = convertBilinear;
  converters["aten.einsum"] = convertEinsum;
  converters["aten.linear"] = convertLinear;
}
