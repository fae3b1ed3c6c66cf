// The activation functions.

#include "Import/Common/Functions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Value mish(GraphBuilder &b, Value input) {
  return computeWidened(b, input, [&](Value x) {
    return binary<MulOp>(b, x, b.create<TanhOp>(softplus(b, x)));
  });
}

static Results convertLeakyRelu(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 0.01F);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  return {leakyRelu(b, x, scalarLike(b, x, alpha))};
}

static Results convertPRelu(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value x = node.getInput(0);
  return {leakyRelu(b, x, broadcastTo(b, node.getInput(1), b.getShape(x)))};
}

static Results convertThresholdedRelu(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 1);
  if (!node.takeInputs(1))
    return {};
  Value x = node.getInput(0);
  Value passes = compare(b, Predicate::Gt, x, alpha);
  return {where(b, passes, x, scalarLike(b, x, 0))};
}

static Results convertHardSigmoid(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 0.2F);
  float beta = node.getFloat("beta", 0.5F);
  if (!node.takeInputs(1))
    return {};
  return {hardSigmoid(b, node.getInput(0), alpha, beta)};
}

static Results convertShrink(GraphBuilder &b, Node &node) {
  float bias = node.getFloat("bias", 0);
  float lambda = node.getFloat("lambd", 0.5F);
  if (!node.takeInputs(1))
    return {};
  return {computeAsFloat(b, node.getInput(0), [&](Value x) {
    Value result = scalarLike(b, x, 0);
    Value isAbove = compare(b, Predicate::Gt, x, lambda);
    result = where(b, isAbove, binary<SubOp>(b, x, bias), result);
    Value isBelow = compare(b, Predicate::Lt, x, -lambda);
    return where(b, isBelow, binary<AddOp>(b, x, bias), result);
  })};
}

static Results convertExponentialUnit(GraphBuilder &b, Node &node, float alpha,
                                      float width, float gain) {
  if (!node.takeInputs(1))
    return {};
  return {exponentialUnit(b, node.getInput(0), alpha, width, gain)};
}

static Results convertElu(GraphBuilder &b, Node &node) {
  return convertExponentialUnit(b, node, node.getFloat("alpha", 1),
                                /*width=*/1, /*gain=*/1);
}

static Results convertCelu(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 1);
  return convertExponentialUnit(b, node, alpha, /*width=*/alpha, /*gain=*/1);
}

static Results convertSelu(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 1.67326319F);
  float gamma = node.getFloat("gamma", 1.05070102F);
  return convertExponentialUnit(b, node, alpha, /*width=*/1, gamma);
}

static Results convertGelu(GraphBuilder &b, Node &node) {
  bool approximate =
      node.getChoice<bool>("approximate", {{"none", false}, {"tanh", true}});
  if (!node.takeInputs(1))
    return {};
  return {gelu(b, node.getInput(0), approximate)};
}

static Results convertSwish(GraphBuilder &b, Node &node) {
  float alpha = node.getFloat("alpha", 1);
  if (!node.takeInputs(1))
    return {};
  return {computeWidened(b, node.getInput(0), [&](Value x) {
    return binary<MulOp>(b, x, sigmoid(b, binary<MulOp>(b, x, alpha)));
  })};
}

void onnx::addActivationConverters(Converters &converters) {
  converters["Celu"] = {12, convertCelu, {Floats}};
  converters["Elu"] = {6, convertElu, {Floats}};
  converters["Gelu"] = {20, convertGelu, {Floats}};
  converters["HardSigmoid"] = {6, convertHardSigmoid, {Floats}};
  converters["HardSwish"] = {14, convertComposed<hardSwish>, {Floats}};
  converters["LeakyRelu"] = {6, convertLeakyRelu, {Floats}};
  converters["Mish"] = {18, convertComposed<mish>, {Floats}};
  converters["PRelu"] = {7, convertPRelu, {Numbers}};
  converters["Relu"] = {6, convertComposed<relu>, {Numbers}};
  converters["Selu"] = {6, convertSelu, {Floats}};
  converters["Shrink"] = {9, convertShrink, {Numbers}};
  converters["Sigmoid"] = {6, convertComposed<sigmoid>, {Floats}};
  converters["Softplus"] = {1, convertComposed<softplus>, {Floats}};
  converters["Softsign"] = {1, convertComposed<softsign>, {Floats}};
  converters["Swish"] = {24, convertSwish, {Floats}};
  converters["ThresholdedRelu"] = {10, convertThresholdedRelu, {Floats}};
}
