// Steps that choose or order elements by their values.

#include "Data.h"
#include "Operands.h"
#include "Steps.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// `tx.nms` and `tx.unique` take quadratic time in the interpreter.
static constexpr int64_t kMaxCompared = 600;

static Value addSortOrTopK(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (dims.empty())
    return {};
  int64_t axis = d.below(std::ssize(dims));
  auto order = drawCase<Order>(d);
  Value positions;
  if (d.flag()) {
    positions = d.add<SortOp>(x, order, axis);
  } else {
    Size k = d.addSize(std::min(d.drawSize(), dims[axis]));
    positions = d.add<TopKOp>(x, order, axis, d.toList(k).front());
  }
  return d.flag() ? positions : d.add<GatherElementsOp>(x, positions, axis);
}

static Value addUnique(Draft &d, Value x) {
  if (d.flag() || d.getDims(x).empty())
    x = toRank(d, x, 1);
  Dims dims = d.getDims(x);
  int64_t axis = d.below(std::ssize(dims));
  if (dims[axis] > kMaxCompared)
    return {};
  return d.add<UniqueOp>(x, axis, /*sorted=*/d.flag());
}

static Value addNonzero(Draft &d, Value x) {
  Value mask = d.flag() ? toType(d, x, ElementType::I1)
                        : addOperandLike(d, ElementType::I1, x);
  Value positions = d.add<NonzeroOp>(mask);
  return d.flag() ? positions : d.add<GatherNdOp>(x, positions);
}

static Value addNms(Draft &d, Value x) {
  Value scores = toRank(d, toFloat(d, x), 3);
  Dims dims = d.getDims(scores);
  if (dims[2] > kMaxCompared)
    return {};
  ElementType type = d.chance(80) ? d.getType(scores) : d.drawFloatType();
  Dims shape = {dims[0], dims[2], 4};
  Value boxes = d.chance(80) ? d.addData(drawCoordinates(d, type, shape, 0, 4))
                             : addOperand(d, type, shape);
  auto addThreshold = [&](std::initializer_list<double> options) {
    return d.addScalar(d.builder.getF64Type(),
                       Tensor::scalar(ElementType::F64, d.among(options)));
  };
  Value limit = d.sizes.materialize(d.addSize(d.among({0, 1, 3, 20, 1000})));
  Value overlap = addThreshold({0, 0.1, 0.25, 0.5, 1});
  Value least = d.flag() ? addThreshold({-1, 0, 0.3, 1}) : Value();
  return d.add<NmsOp>(boxes, scores, limit, overlap, least,
                      /*sort_corners=*/d.flag());
}

ArrayRef<WeightedStep> test::getSelectionSteps() {
  static constexpr WeightedStep kSteps[] = {
      {addSortOrTopK, 5}, {addUnique, 2}, {addNonzero, 3}, {addNms, 2}};
  return kSteps;
}
