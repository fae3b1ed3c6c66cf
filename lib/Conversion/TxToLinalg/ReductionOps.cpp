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

/// Combines what `getTerm` makes of each step's elements, in `type`.
static Reducer getReducer(Lowering &l, Combiner combiner, Type type,
                          bool unsignedType,
                          std::function<Scalar(ArrayRef<Scalar>)> getTerm) {
  return {{createIdentity(l.builder, combiner, type, unsignedType)},
          [getTerm = std::move(getTerm)](ArrayRef<Scalar> x, auto) {
            return Totals{getTerm(x)};
          },
          [=](ArrayRef<Scalar> lhs, ArrayRef<Scalar> rhs) {
            return Totals{combine(combiner, lhs[0], rhs[0], unsignedType)};
          }};
}

static Value lowerReduce(Lowering &l, ReduceOp op, ReduceOp::Adaptor adaptor) {
  Combiner combiner = op.getCombiner();
  bool unsignedType = isUnsigned(op.getType().getElementType());
  Reduction loops = Reduction::along(l, adaptor.getInput(), op.getAxes());
  Type type = getTotalType(l, combiner, loops.isShort());
  auto getTerm = [&](ArrayRef<Scalar> x) { return widen(x[0], type); };
  return reduce(l, loops, getReducer(l, combiner, type, unsignedType, getTerm),
                l.elementType);
}

static Value lowerArgReduce(Lowering &l, ArgReduceOp op,
                            ArgReduceOp::Adaptor adaptor) {
  Ranking ranking(op.getInput(), op.getOrder(),
                  /*nanIsFirst=*/!op.getSkipNan());
  IntegerType keyType = ranking.getKeyType();
  Scalar zero = l.getScalar(Size(0)).to(l.elementType);
  Scalar worst =
      zero.to(keyType).constant(APInt::getSignedMaxValue(keyType.getWidth()));
  auto getTerm = [&](ArrayRef<Scalar> x, auto getIndex) {
    return Totals{ranking.getKey(x[0]),
                  l.getScalar(getIndex(op.getAxis())).to(l.elementType)};
  };
  auto merge = [&](ArrayRef<Scalar> best, ArrayRef<Scalar> other) {
    Scalar key = other[0];
    Scalar index = other[1];
    Scalar ties = compare(Predicate::Eq, key, best[0]);
    Scalar winsTie = ties & (op.getLast() ? index > best[1] : index < best[1]);
    Scalar wins = (key < best[0]) | winsTie;
    return Totals{choose(wins, key, best[0]), choose(wins, index, best[1])};
  };
  return reduce(l, Reduction::along(l, adaptor.getInput(), op.getAxis()),
                {{worst, zero}, getTerm, merge}, l.elementType);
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
  auto multiply = [&](ArrayRef<Scalar> x) {
    Scalar lhs = widen(x[0], type);
    return lhs * widen(x[1], type);
  };
  return reduce(
      l, loops,
      getReducer(l, Combiner::Sum, type, /*unsignedType=*/false, multiply),
      l.elementType);
}

void tx::addReductionLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerReduce);
  patterns.add(lowerArgReduce);
  patterns.add(lowerScan);
  patterns.add(lowerMatmul);
}
