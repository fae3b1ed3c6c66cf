// The ops that combine elements along axes.

#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

using Reduction = Value (*)(GraphBuilder &b, Value input,
                            ArrayRef<int64_t> axes, bool keepAxes);

template <Combiner Kind>
static Value reduceBy(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
                      bool keepAxes) {
  return reduce(b, Kind, input, axes, keepAxes);
}

static Value sumOfMagnitudes(GraphBuilder &b, Value input,
                             ArrayRef<int64_t> axes, bool keepAxes) {
  return reduce(b, Combiner::Sum, b.create<AbsOp>(input), axes, keepAxes);
}

static Value sumOfSquares(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
                          bool keepAxes) {
  return computeWidened(b, input, [&](Value x) {
    return reduce(b, Combiner::Sum, b.create<MulOp>(x, x), axes, keepAxes);
  });
}

/// `OpTy` of a reduction, which needs floats.
template <typename OpTy, Reduction Reduce>
static Value applyAfter(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
                        bool keepAxes) {
  return computeAsFloat(b, input, [&](Value x) {
    return b.create<OpTy>(Reduce(b, x, axes, keepAxes));
  });
}

static Value logSumExpOfNumbers(GraphBuilder &b, Value input,
                                ArrayRef<int64_t> axes, bool keepAxes) {
  return computeAsFloat(
      b, input, [&](Value x) { return logSumExp(b, x, axes, keepAxes); });
}

/// From opset `InputSince`, the axes are an input.
template <Reduction Reduce, int64_t InputSince = 18>
static Results convertReduce(GraphBuilder &b, Node &node) {
  bool axesAreInput = node.getOpset() >= InputSince;
  bool keepAxes = node.getFlag("keepdims", true);
  bool emptyMeansNone = axesAreInput && node.getFlag("noop_with_empty_axes");
  auto given = axesAreInput ? std::nullopt : node.getOptionalInts("axes");
  if (!node.takeInputs(1, axesAreInput ? 1 : 0))
    return {};
  if (axesAreInput)
    given = node.getAxes(1);
  Value input = node.getInput(0);
  SmallVector<int64_t> axes;
  if (!given || given->empty())
    given = emptyMeansNone ? axes : getAllAxes(input);
  // ONNX Runtime lets an axis be named twice.
  for (int64_t axis : *given)
    if (axis = wrapAxis(b, axis, getRank(input));
        !llvm::is_contained(axes, axis))
      axes.push_back(axis);
  return {Reduce(b, input, axes, keepAxes)};
}

template <Order End>
static Results convertArgReduce(GraphBuilder &b, Node &node) {
  int64_t axis = node.getInt("axis", 0);
  ArgReduceModes modes;
  modes.keepAxis = node.getFlag("keepdims", true);
  modes.last = node.getOpset() >= 12 && node.getFlag("select_last_index");
  if (!node.takeInputs(1))
    return {};
  return {argReduce(b, End, node.getInput(0), axis, modes)};
}

template <Combiner Kind>
static Results convertScan(GraphBuilder &b, Node &node) {
  bool exclusive = node.getFlag("exclusive");
  bool reverse = node.getFlag("reverse");
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  SmallVector<int64_t> axes = wrapAxes(b, *node.getAxes(1), getRank(input));
  if (axes.size() != 1)
    return {b.fail("needs one axis, but has " + Twine(axes.size()))};
  return {b.create<ScanOp>(input, Kind, axes.front(), exclusive, reverse)};
}

static Value hardmax(GraphBuilder &b, Value input, int64_t axis) {
  if (b.hasFailed())
    return {};
  // An empty axis has no largest element, so it gets one that nothing shows.
  Size size = b.getShape(input)[axis];
  Size extra = select(size == 0, 1, 0);
  Value off = scalarLike(b, input, 0);
  Value filled = padAxis(b, input, axis, 0, extra, off);
  Value largest = argReduce(b, Order::Largest, filled, axis);
  return oneHot(b, largest, size, axis, scalarLike(b, input, 1), off);
}

/// Before opset 13, these ops take `axis` and all later axes as one.
template <Value (*Normalize)(GraphBuilder &, Value, int64_t)>
static Results convertSoftmax(GraphBuilder &b, Node &node) {
  bool joinsAxes = node.getOpset() < 13;
  int64_t axis = node.getInt("axis", joinsAxes ? 1 : -1);
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  axis = wrapAxis(b, axis, getRank(input));
  Shape shape = b.getShape(input);
  if (joinsAxes) {
    Shape joined(shape.begin(), shape.begin() + axis);
    joined.push_back(multiplyAll(ArrayRef(shape).drop_front(axis)));
    input = reshape(b, input, joined);
  }
  return {reshape(b, Normalize(b, input, axis), shape)};
}

void onnx::addReductionConverters(Converters &converters) {
  constexpr Reduction kSum = reduceBy<Combiner::Sum>;
  converters["ArgMax"] = {1, convertArgReduce<Order::Largest>, {Numbers}};
  converters["ArgMin"] = {1, convertArgReduce<Order::Smallest>, {Numbers}};
  converters["CumProd"] = {
      26, convertScan<Combiner::Prod>, {Numbers, Integers}};
  converters["CumSum"] = {11, convertScan<Combiner::Sum>, {Numbers, Integers}};
  converters["Hardmax"] = {1, convertSoftmax<hardmax>, {Floats}};
  converters["LogSoftmax"] = {1, convertSoftmax<logSoftmax>, {Floats}};
  converters["ReduceL1"] = {
      1, convertReduce<sumOfMagnitudes>, {Numbers, Integers}};
  converters["ReduceL2"] = {
      1, convertReduce<applyAfter<SqrtOp, sumOfSquares>>, {Numbers, Integers}};
  converters["ReduceLogSum"] = {
      1, convertReduce<applyAfter<LogOp, kSum>>, {Numbers, Integers}};
  converters["ReduceLogSumExp"] = {
      1, convertReduce<logSumExpOfNumbers>, {Numbers, Integers}};
  converters["ReduceMax"] = {
      1, convertReduce<reduceBy<Combiner::Max>>, {Anything, Integers}};
  converters["ReduceMean"] = {1, convertReduce<mean>, {Numbers, Integers}};
  converters["ReduceMin"] = {
      1, convertReduce<reduceBy<Combiner::Min>>, {Anything, Integers}};
  converters["ReduceProd"] = {
      1, convertReduce<reduceBy<Combiner::Prod>>, {Numbers, Integers}};
  converters["ReduceSum"] = {1, convertReduce<kSum, 13>, {Numbers, Integers}};
  converters["ReduceSumSquare"] = {
      1, convertReduce<sumOfSquares>, {Numbers, Integers}};
  converters["Softmax"] = {1, convertSoftmax<softmax>, {Floats}};
}
