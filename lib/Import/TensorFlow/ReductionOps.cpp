// The ops that combine the elements along axes.

#include "Node.h"

#include "tensor-opt/Import/Common/Reductions.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

template <Combiner combiner>
static Values convertReduce(GraphBuilder &b, Node &node) {
  bool keepAxes = node.getFlag("keep_dims");
  if (!node.takeInputs(2))
    return {};
  return {reduce(b, combiner, node.getInput(0), node.getAxes(1), keepAxes)};
}

static Values convertMean(GraphBuilder &b, Node &node) {
  bool keepAxes = node.getFlag("keep_dims");
  if (!node.takeInputs(2))
    return {};
  return {mean(b, node.getInput(0), node.getAxes(1), keepAxes)};
}

template <Order order>
static Values convertArgReduce(GraphBuilder &b, Node &node) {
  Type type = node.getType("output_type", ElementType::I64);
  if (!node.takeInputs(2))
    return {};
  Value positions =
      argReduce(b, order, node.getInput(0), node.getAxis(1), {.skipNaN = true});
  return {castTo(b, positions, type)};
}

template <Combiner combiner>
static Values convertScan(GraphBuilder &b, Node &node) {
  bool exclusive = node.getFlag("exclusive");
  bool reverse = node.getFlag("reverse");
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  int64_t axis = wrapAxis(b, node.getAxis(1), getRank(input));
  return {b.create<ScanOp>(input, combiner, axis, exclusive, reverse)};
}

template <Value (*normalize)(GraphBuilder &, Value, int64_t)>
static Values convertSoftmax(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  return {normalize(b, node.getInput(0), -1)};
}

static Values convertAdjustContrast(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value image = node.getInput(0);
  Value middle = mean(b, image, {-3, -2}, /*keepAxes=*/true);
  Value offset = binary<SubOp>(b, image, middle);
  Value factor = castTo(b, node.getInput(1, 0), getElementTypeOrSelf(image));
  return {binary<AddOp>(b, binary<MulOp>(b, offset, factor), middle)};
}

static Value orientMatrix(GraphBuilder &b, Value matrix, bool isTransposed) {
  if (b.hasFailed())
    return {};
  if (getRank(matrix) < 2)
    return b.fail("needs a matrix, but has rank " + Twine(getRank(matrix)));
  SmallVector<int64_t> axes = getAllAxes(matrix);
  if (isTransposed)
    std::swap(axes.back(), axes[axes.size() - 2]);
  return transpose(b, matrix, axes);
}

static Values convertMatMul(GraphBuilder &b, Node &node) {
  bool turnsLhs = node.getFlag("transpose_a");
  bool turnsRhs = node.getFlag("transpose_b");
  node.ignore({"grad_a", "grad_b"});
  if (!node.takeInputs(2))
    return {};
  Value lhs = orientMatrix(b, node.getInput(0, 2), turnsLhs);
  return {matmul(b, lhs, orientMatrix(b, node.getInput(1, 2), turnsRhs))};
}

static Values convertBatchMatMul(GraphBuilder &b, Node &node) {
  bool turnsLhs = node.getFlag("adj_x");
  bool turnsRhs = node.getFlag("adj_y");
  node.ignore({"grad_x", "grad_y"});
  if (!node.takeInputs(2))
    return {};
  Value lhs = orientMatrix(b, node.getInput(0), turnsLhs);
  return {matmul(b, lhs, orientMatrix(b, node.getInput(1), turnsRhs))};
}

void tf::addReductionConverters(Converters &converters) {
  converters["AdjustContrastv2"] = {convertAdjustContrast};
  converters["All"] = {convertReduce<Combiner::Min>};
  converters["Any"] = {convertReduce<Combiner::Max>};
  converters["ArgMax"] = {convertArgReduce<Order::Largest>};
  converters["ArgMin"] = {convertArgReduce<Order::Smallest>};
  converters["BatchMatMulV2"] = {convertBatchMatMul};
  converters["Cumprod"] = {convertScan<Combiner::Prod>};
  converters["Cumsum"] = {convertScan<Combiner::Sum>};
  converters["LogSoftmax"] = {convertSoftmax<logSoftmax>};
  converters["MatMul"] = {convertMatMul};
  converters["Max"] = {convertReduce<Combiner::Max>};
  converters["Mean"] = {convertMean};
  converters["Min"] = {convertReduce<Combiner::Min>};
  converters["Prod"] = {convertReduce<Combiner::Prod>};
  converters["Softmax"] = {convertSoftmax<softmax>};
  converters["Sum"] = {convertReduce<Combiner::Sum>};
}
