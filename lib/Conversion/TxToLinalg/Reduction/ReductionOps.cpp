// Lowerings of the ops that combine elements along axes.

#include "Conversion/TxToLinalg/Combine.h"
#include "Conversion/TxToLinalg/Lanes.h"
#include "Conversion/TxToLinalg/Parallel/Parallel.h"
#include "Conversion/TxToLinalg/Selection/Sorter.h"
#include "Reduce.h"

using namespace mlir;
using namespace mlir::tx;

/// The least or greatest float, found among its keys.
static Value reduceByBits(Lowering &l, const Reduction &loops,
                          Combiner combiner) {
  auto type = cast<FloatType>(l.elementType);
  Type bitsType = l.builder.getIntegerType(type.getWidth());
  auto getKey = [&](ArrayRef<Scalar> x) { return toKey(combiner, x[0]); };
  Value keys = reduce(
      l, loops,
      getCombinerReducer(l, combiner, bitsType, /*unsignedType=*/false, getKey),
      bitsType);
  return l.generate(l.shape, type, [&](Indices position) {
    return fromKey(combiner, l.read(keys, position), type);
  });
}

static Value lowerReduce(Lowering &l, ReduceOp op, ReduceOp::Adaptor adaptor) {
  Combiner combiner = op.getCombiner();
  bool unsignedType = isUnsigned(op.getType().getElementType());
  Reduction loops = Reduction::along(l, adaptor.getInput(), op.getAxes());
  if (l.options.strategy == Strategy::Cpu && isa<FloatType>(l.elementType) &&
      (combiner == Combiner::Min || combiner == Combiner::Max))
    return reduceByBits(l, loops, combiner);
  Type type = getTotalType(l, combiner, loops.isShort());
  auto getTerm = [&](ArrayRef<Scalar> x) { return widenTerm(x[0], type); };
  return reduce(l, loops,
                getCombinerReducer(l, combiner, type, unsignedType, getTerm),
                l.elementType);
}

static Value lowerArgReduce(Lowering &l, ArgReduceOp op,
                            ArgReduceOp::Adaptor adaptor) {
  Ranking ranking(op.getInput(), op.getOrder(),
                  /*nanIsFirst=*/!op.getSkipNan());
  IntegerType keyType = ranking.getKeyType();
  Reduction loops = Reduction::along(l, adaptor.getInput(), op.getAxis());
  // Narrow positions fit twice as many in a vector.
  Type indexType = (loops.extents[op.getAxis()] <= INT32_MAX).is(true)
                       ? l.builder.getI32Type()
                       : l.elementType;
  Scalar zero = l.getScalar(Size(0)).to(indexType);
  Scalar worst =
      zero.to(keyType).constant(APInt::getSignedMaxValue(keyType.getWidth()));
  auto getTerm = [&](ArrayRef<Scalar> x, auto getIndex) {
    return Totals{ranking.getKey(x[0]),
                  l.getScalar(getIndex(op.getAxis())).to(indexType)};
  };
  auto merge = [&](ArrayRef<Scalar> best, ArrayRef<Scalar> other) {
    Scalar key = other[0];
    Scalar index = other[1];
    Scalar ties = compare(Predicate::Eq, key, best[0]);
    Scalar winsTie = ties & (op.getLast() ? index > best[1] : index < best[1]);
    Scalar wins = (key < best[0]) | winsTie;
    return Totals{choose(wins, key, best[0]), choose(wins, index, best[1])};
  };
  return reduce(l, loops, {{worst, zero}, getTerm, merge}, l.elementType);
}

/// A CPU sees the input as planes whose columns are scanned. Threads share the
/// strips of a plane, and a vector of totals runs down each.
static Value lowerScan(Lowering &l, ScanOp op, ScanOp::Adaptor adaptor) {
  constexpr int64_t kStripColumns = 256;
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  Combiner combiner = op.getCombiner();
  bool unsignedType = isUnsigned(op.getType().getElementType());
  Type type = getTotalType(l, combiner, /*isShort=*/false);
  Scalar identity = createIdentity(l.builder, combiner, type, unsignedType);
  int64_t axis = op.getAxis();
  if (l.options.strategy != Strategy::Cpu) {
    auto getTerm = [&](Indices at) {
      return widenTerm(l.read(adaptor.getInput(), at), type);
    };
    auto merge = [&](Scalar lhs, Scalar rhs) {
      return combine(combiner, lhs, rhs, unsignedType);
    };
    return scanInLevels(l,
                        {l.shape, axis, identity, getTerm, merge,
                         op.getExclusive(), op.getReverse()},
                        l.elementType);
  }

  ArrayRef<Size> shape = l.shape;
  Size planes = select(isEmpty(shape), 0, multiplyAll(shape.take_front(axis)));
  Size rows = shape[axis];
  Size columns = multiplyAll(shape.drop_front(axis + 1));
  Value input = l.reshape(adaptor.getInput(), {planes, rows, columns});
  Value result = l.createEmpty({planes, rows, columns}, l.elementType);

  auto scanColumns = [&](Size plane, Size column, int64_t lanes) {
    Scalar total = splat(identity, lanes);
    forRange(l, {0, rows}, {&result, &total}, [&](Size step) {
      Shape at{plane, op.getReverse() ? rows - 1 - step : step, column};
      Scalar before = total;
      Scalar element = widenTerm(readLanes(l, input, at, lanes), type);
      total = combine(combiner, before, element, unsignedType);
      writeLanes(l, result, at,
                 (op.getExclusive() ? before : total).to(l.elementType));
    });
  };
  Size strips = divideCeil(columns, kStripColumns);
  forEachIndependent(l, {planes, strips}, {&result}, [&](Indices item) {
    Steps strip{0, columns};
    if (!strips.is(1)) {
      strip.begin = item[1] * kStripColumns;
      strip.end = min(strip.begin + kStripColumns, columns);
    }
    if (l.elementType.isInteger(1))
      return forRange(l, strip, {&result},
                      [&](Size column) { scanColumns(item[0], column, 1); });
    forEachChunk(l, strip, {&result}, [&](Size column, int64_t lanes) {
      scanColumns(item[0], column, lanes);
    });
  });
  return l.reshape(result, shape);
}

void tx::addReductionLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerReduce);
  patterns.add(lowerArgReduce);
  patterns.add(lowerScan);
}
