// The ops that combine the elements along axes.

#include "Import/Common/Reductions.h"
#include "Node.h"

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

void tf::addReductionConverters(Converters &converters) {
  converters["All"] = {convertReduce<Combiner::Min>};
  converters["Any"] = {convertReduce<Combiner::Max>};
  converters["ArgMax"] = {convertArgReduce<Order::Largest>};
  converters["ArgMin"] = {convertArgReduce<Order::Smallest>};
  converters["Cumprod"] = {convertScan<Combiner::Prod>};
  converters["Cumsum"] = {convertScan<Combiner::Sum>};
  converters["LogSoftmax"] = {convertSoftmax<logSoftmax>};
  converters["Max"] = {convertReduce<Combiner::Max>};
  converters["Mean"] = {convertMean};
  converters["Min"] = {convertReduce<Combiner::Min>};
  converters["Prod"] = {convertReduce<Combiner::Prod>};
  converters["Softmax"] = {convertSoftmax<softmax>};
  converters["Sum"] = {convertReduce<Combiner::Sum>};
}
