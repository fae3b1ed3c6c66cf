// Lowerings of the ops that combine elements along axes, matmul among them.

#include "Combine.h"
#include "Reduce.h"
#include "Sorter.h"

using namespace mlir;
using namespace mlir::tx;

/// A long run of roundings needs `f64`: in `f32`, ones stop adding up at 2^24.
static Type getTotalType(Lowering &l, Combiner combiner, bool isShort) {
  bool rounds = isa<FloatType>(l.elementType) &&
                (combiner == Combiner::Sum || combiner == Combiner::Prod);
  return rounds && !isShort ? l.builder.getF64Type()
                            : getComputeType(l.elementType);
}

/// Half floats go through `f32`, to which CPUs can convert them.
static Scalar widen(Scalar element, Type type) {
  return element.to(getComputeType(element.getType())).to(type);
}

static Value lowerReduce(Lowering &l, ReduceOp op, ReduceOp::Adaptor adaptor) {
  Combiner combiner = op.getCombiner();
  bool unsignedType = isUnsigned(op.getType().getElementType());
  Reduction loops = Reduction::along(l, adaptor.getInput(), op.getAxes());
  Type type = getTotalType(l, combiner, loops.isShort());
  return reduce(l, loops,
                {createIdentity(l.builder, combiner, type, unsignedType)},
                l.elementType, [&](Totals &totals, ArrayRef<Scalar> x, auto) {
                  totals[0] = combine(combiner, totals[0], widen(x[0], type),
                                      unsignedType);
                });
}

static Value lowerArgReduce(Lowering &l, ArgReduceOp op,
                            ArgReduceOp::Adaptor adaptor) {
  Ranking ranking(op.getInput(), op.getOrder(),
                  /*nanIsFirst=*/!op.getSkipNan());
  IntegerType keyType = ranking.getKeyType();
  Scalar zero = l.getScalar(Size(0)).to(l.elementType);
  Scalar worst =
      zero.to(keyType).constant(APInt::getSignedMaxValue(keyType.getWidth()));
  auto step = [&](Totals &best, ArrayRef<Scalar> x, auto getIndex) {
    Scalar key = ranking.getKey(x[0]);
    Scalar index = l.getScalar(getIndex(op.getAxis())).to(l.elementType);
    Scalar ties = compare(Predicate::Eq, key, best[0]);
    Scalar winsTie = ties & (op.getLast() ? index > best[1] : index < best[1]);
    Scalar wins = (key < best[0]) | winsTie;
    best = {choose(wins, key, best[0]), choose(wins, index, best[1])};
  };
  return reduce(l, Reduction::along(l, adaptor.getInput(), op.getAxis()),
                {worst, zero}, l.elementType, step);
}

/// Walks the input in memory order, with a total for each position on the axes
/// after the scanned one.
static Value lowerScan(Lowering &l, ScanOp op, ScanOp::Adaptor adaptor) {
  Value result = l.createEmpty(l.shape, l.elementType);
  if (isKnownEmpty(l.shape))
    return result;
  int64_t axis = op.getAxis();
  Combiner combiner = op.getCombiner();
  bool unsignedType = isUnsigned(op.getType().getElementType());
  Type type = getTotalType(l, combiner, /*isShort=*/false);
  Scalar identity = createIdentity(l.builder, combiner, type, unsignedType);

  Shape inner(ArrayRef(l.shape).drop_front(axis + 1));
  if (!inner.empty())
    inner[0] =
        select(isEmpty(ArrayRef(l.shape).take_front(axis + 1)), 0, inner[0]);
  Value totals = l.createEmpty(inner, type);
  forEachPosition(l, l.shape, {&result, &totals}, [&](Indices steps) {
    Size step = steps[axis];
    Shape at = replaceAt(steps, axis,
                         op.getReverse() ? l.shape[axis] - 1 - step : step);
    Indices lane = steps.drop_front(axis + 1);
    Scalar isFirst = l.getScalar(step) == 0.0;
    Scalar before = choose(isFirst, identity, l.read(totals, lane));
    Scalar element = widen(l.read(adaptor.getInput(), at), type);
    Scalar after = combine(combiner, before, element, unsignedType);
    write(l, totals, lane, after);
    write(l, result, at,
          (op.getExclusive() ? before : after).to(l.elementType));
  });
  return result;
}

/// The loops are batch, i, k, j, so that the innermost is contiguous.
static Value lowerMatmul(Lowering &l, MatmulOp, MatmulOp::Adaptor adaptor) {
  int64_t j = std::ssize(l.shape);
  int64_t k = j - 1;
  int64_t i = j - 2;
  AffineMap all = l.builder.getMultiDimIdentityMap(j + 1);
  Reduction loops{l.shape,
                  {k},
                  {adaptor.getLhs(), adaptor.getRhs()},
                  {all.dropResult(j), all.dropResult(i)}};
  Size columns = l.sizes.getDim(adaptor.getLhs(), k);
  loops.extents.insert(
      loops.extents.begin() + k,
      columns.getConstant() ? columns : l.sizes.getDim(adaptor.getRhs(), i));

  Type type = getTotalType(l, Combiner::Sum, loops.isShort());
  return reduce(
      l, loops,
      {createIdentity(l.builder, Combiner::Sum, type, /*isUnsigned=*/false)},
      l.elementType, [&](Totals &totals, ArrayRef<Scalar> x, auto) {
        Scalar lhs = widen(x[0], type);
        totals[0] = totals[0] + lhs * widen(x[1], type);
      });
}

void tx::addReductionLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerReduce);
  patterns.add(lowerArgReduce);
  patterns.add(lowerScan);
  patterns.add(lowerMatmul);
}
