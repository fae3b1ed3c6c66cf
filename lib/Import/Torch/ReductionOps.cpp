// The ops that combine the elements along axes.

#include "Import/Common/Reductions.h"
#include "Node.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

/// The argument `self` in the compute type, with at least one axis.
static Value getTerms(GraphBuilder &b, Node &node) {
  Value promoted = castTo(b, node.getRanked("self"), node.getResultType());
  return castTo(b, promoted, node.getComputeType());
}

/// No axes stand for all.
static SmallVector<int64_t> getAxes(Node &node, Value input) {
  SmallVector<int64_t> axes = node.getInts("dim");
  return axes.empty() ? getAllAxes(input) : axes;
}

template <Combiner How>
static Results convertAccumulation(GraphBuilder &b, Node &node) {
  Value terms = getTerms(b, node);
  return {reduce(b, How, terms, getAxes(node, terms), node.getFlag("keepdim"))};
}

template <Value (*Function)(GraphBuilder &, Value, ArrayRef<int64_t>, bool)>
static Results convertStatistic(GraphBuilder &b, Node &node) {
  Value terms = getTerms(b, node);
  return {Function(b, terms, getAxes(node, terms), node.getFlag("keepdim"))};
}

/// `var` and `std`, alone or with the mean. ATen too computes them in `f64`.
template <bool TakesRoot>
static Results convertVariance(GraphBuilder &b, Node &node) {
  Type f64 = b.getOpBuilder().getF64Type();
  Value terms = castTo(b, node.getRanked("self"), f64);
  SmallVector<int64_t> axes = getAxes(node, terms);
  bool keepsAxes = node.getFlag("keepdim");
  StringRef name = node.has("unbiased") ? "unbiased" : "correction";
  Value correction = node.has(name) ? castTo(b, node.getTensor(name), f64)
                                    : b.getScalar(f64, 1);
  Size count = 1;
  for (int64_t axis : axes)
    count = count * getDim(b, terms, axis);
  Value freedom = castSize(b, count, f64);
  freedom = binary<MaxOp>(b, binary<SubOp>(b, freedom, correction), 0);

  Value center = mean(b, terms, axes, /*keepAxes=*/true);
  Value deviations = binary<SubOp>(b, terms, center);
  Value squares = binary<MulOp>(b, deviations, deviations);
  Value variance = binary<DivOp>(
      b, reduce(b, Combiner::Sum, squares, axes, keepsAxes), freedom);
  Results results{TakesRoot ? b.create<SqrtOp>(variance) : variance};
  if (node.getNumResults() == 2)
    results.push_back(keepsAxes ? center : squeeze(b, center, axes));
  return results;
}

/// `any` and `all`, for which an empty list of axes means none.
template <Combiner How>
static Results convertQuantifier(GraphBuilder &b, Node &node) {
  Value terms = castTo(b, node.getRanked("self"), b.getOpBuilder().getI1Type());
  SmallVector<int64_t> axes =
      node.has("dim") ? node.getInts("dim") : getAllAxes(terms);
  return {reduce(b, How, terms, axes, node.getFlag("keepdim"))};
}

static Value findExtreme(GraphBuilder &b, Node &node, Combiner combiner) {
  Value input = node.getRanked("self");
  SmallVector<int64_t> axes = getAxes(node, input);
  for (int64_t axis : axes)
    b.require(getDim(b, input, axis) != 0,
              "axis " + Twine(axis) + " is empty, and so has no extreme value");
  return reduce(b, combiner, input, axes, node.getFlag("keepdim"));
}

template <Combiner How>
static Results convertExtreme(GraphBuilder &b, Node &node) {
  return {findExtreme(b, node, How)};
}

static Results convertVectorNorm(GraphBuilder &b, Node &node) {
  double p = node.getConstant("ord");
  Value terms = b.create<AbsOp>(getTerms(b, node));
  auto combine = [&](Combiner how, Value x) {
    return reduce(b, how, x, getAxes(node, x), node.getFlag("keepdim"));
  };
  if (std::isinf(p))
    return {combine(p > 0 ? Combiner::Max : Combiner::Min, terms)};
  if (p == 0)
    terms =
        castTo(b, compare(b, Predicate::Ne, terms, 0), node.getComputeType());
  if (p == 0 || p == 1)
    return {combine(Combiner::Sum, terms)};
  if (p == 2)
    return {b.create<SqrtOp>(
        combine(Combiner::Sum, binary<MulOp>(b, terms, terms)))};
  return {binary<PowOp>(b, combine(Combiner::Sum, binary<PowOp>(b, terms, p)),
                        1 / p)};
}

template <Order Which>
static Results convertArgExtreme(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  bool keepsAxis = node.getFlag("keepdim");
  if (node.has("dim"))
    return {argReduce(b, Which, input, node.getInt("dim"),
                      {.keepAxis = keepsAxis})};
  Value position = argReduce(b, Which, flatten(b, input), 0);
  return {reshape(b, position, Shape(keepsAxis ? getRank(input) : 0, 1))};
}

/// Of two tensors, of all elements, or with positions along an axis.
template <Order Which, Combiner How, typename OpTy>
static Results convertMinOrMax(GraphBuilder &b, Node &node) {
  if (node.has("other")) {
    Value lhs = node.getOperand("self");
    return {binary<OpTy>(b, lhs, node.getOperand("other"))};
  }
  Results results{findExtreme(b, node, How)};
  if (node.has("dim"))
    results.append(convertArgExtreme<Which>(b, node));
  return results;
}

template <Combiner How>
static Results convertScan(GraphBuilder &b, Node &node) {
  Value terms = getTerms(b, node);
  return {b.create<ScanOp>(terms, How, node.getAxis("dim", terms))};
}

template <Value (*Function)(GraphBuilder &, Value, int64_t)>
static Results convertSoftmax(GraphBuilder &b, Node &node) {
  node.ignore({"half_to_float"});
  Value terms = getTerms(b, node);
  return {Function(b, terms, node.getInt("dim"))};
}

void torch::addReductionConverters(Converters &converters) {
  converters["aten.all"] = convertQuantifier<Combiner::Min>;
  converters["aten.amax"] = convertExtreme<Combiner::Max>;
  converters["aten.amin"] = convertExtreme<Combiner::Min>;
  converters["aten.any"] = convertQuantifier<Combiner::Max>;
  converters["aten.argmax"] = convertArgExtreme<Order::Largest>;
  converters["aten.argmin"] = convertArgExtreme<Order::Smallest>;
  converters["aten.cumprod"] = convertScan<Combiner::Prod>;
  converters["aten.cumsum"] = convertScan<Combiner::Sum>;
  converters["aten.linalg_vector_norm"] = convertVectorNorm;
  converters["aten.logsumexp"] = convertStatistic<logSumExp>;
  converters["aten.max"] =
      convertMinOrMax<Order::Largest, Combiner::Max, MaxOp>;
  converters["aten.mean"] = convertStatistic<mean>;
  converters["aten.min"] =
      convertMinOrMax<Order::Smallest, Combiner::Min, MinOp>;
  converters["aten.prod"] = convertAccumulation<Combiner::Prod>;
  converters["aten.sum"] = convertAccumulation<Combiner::Sum>;
  converters.add({"aten.std", "aten.std_mean"}, convertVariance<true>);
  converters.add({"aten.var", "aten.var_mean"}, convertVariance<false>);
  converters.add({"aten._log_softmax", "aten.log_softmax"},
                 convertSoftmax<logSoftmax>);
  converters.add({"aten._softmax", "aten.softmax"}, convertSoftmax<softmax>);
}
