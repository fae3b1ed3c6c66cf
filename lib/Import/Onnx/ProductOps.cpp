// The matrix products.

#include "Import/Common/Einsum.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertMatMul(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {matmul(b, node.getInput(0), node.getInput(1))};
}

static Value getMatrix(GraphBuilder &b, Value input, bool isTransposed) {
  requireRank(b, input, 2);
  return isTransposed ? transpose(b, input, {1, 0}) : input;
}

static Value scale(GraphBuilder &b, Value input, float factor) {
  return factor == 1 ? input : binary<MulOp>(b, input, factor);
}

static Results convertGemm(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 1);
  float beta = node.getFloat("beta", 1);
  bool transposesLhs = node.getInt("transA", 0) != 0;
  bool transposesRhs = node.getInt("transB", 0) != 0;
  if (!(node.getOpset() >= 11 ? node.takeInputs(2, 1) : node.takeInputs(3)))
    return {};
  Value lhs = getMatrix(b, node.getInput(0), transposesLhs);
  Value rhs = getMatrix(b, node.getInput(1), transposesRhs);
  Value bias = beta == 0 ? Value() : node.getInput(2);
  Type type = node.getCommonElementType();

  auto compute = [&](Value wide) {
    Type wideType = getElementTypeOrSelf(wide);
    Value product = scale(b, matmul(b, wide, castTo(b, rhs, wideType)), alpha);
    if (!bias || b.hasFailed())
      return product;
    Value addend = scale(b, castTo(b, bias, wideType), beta);
    return b.create<AddOp>(product,
                           broadcastTo(b, addend, b.getShape(product)));
  };
  if (b.hasFailed())
    return {};
  // Integers stay exact unless they are scaled.
  bool isExact = type.isInteger() && alpha == 1 && (!bias || beta == 1);
  return {isExact ? compute(lhs) : computeAsFloat(b, lhs, compute)};
}

static Results convertEinsum(GraphBuilder &b, Node &node) {
  StringRef equation = node.getString("equation");
  if (!node.takeInputs(1, Node::kVariadic))
    return {};
  node.getCommonElementType();
  // ONNX Runtime broadcasts any axis of size 1, which exported models rely on.
  return {einsum(b, equation, node.getInputs(), {.isLenient = true})};
}

void onnx::addProductConverters(Converters &converters) {
  converters["Einsum"] = {12, convertEinsum, {Numbers}};
  converters["Gemm"] = {7, convertGemm, {Numbers}};
  converters["MatMul"] = {1, convertMatMul, {Numbers}};
}
