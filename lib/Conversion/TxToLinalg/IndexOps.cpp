// Lowerings of the gathers, and of `tx.invert_permutation`.

#include "Loops.h"
#include "Reduce.h"

using namespace mlir;
using namespace mlir::tx;

Size IndexedAxes::read(Lowering &l, Indices position, size_t k) const {
  Size index = l.getSize(l.read(indices, position));
  if (wrapNegative)
    index = index + select(index < 0, sizes[k], 0);
  return clampIndex(index, sizes[k]);
}

Shape IndexedAxes::readTuple(Lowering &l, Indices position) const {
  Shape tuple;
  for (int64_t k : llvm::seq(std::ssize(sizes))) {
    Shape entry(position);
    entry.push_back(k);
    tuple.push_back(read(l, entry, k));
  }
  return tuple;
}

/// The axis of a gather that has one.
template <typename Adaptor>
static IndexedAxes checkAxis(Lowering &l, Adaptor op) {
  IndexedAxes indexed{op.getIndices(),
                      op.getAxis(),
                      {l.sizes.getDim(op.getInput(), op.getAxis())},
                      op.getWrapNegative()};
  indexed.check(l);
  return indexed;
}

static Value lowerGather(Lowering &l, GatherOp op, GatherOp::Adaptor adaptor) {
  int64_t axis = op.getAxis();
  int64_t batchDims = op.getBatchDims();
  int64_t indexDims = op.getIndices().getType().getRank() - batchDims;
  IndexedAxes indexed = checkAxis(l, adaptor);
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape position(indices.take_front(batchDims));
    llvm::append_range(position, indices.slice(axis, indexDims));
    Shape source(indices.take_front(axis));
    source.push_back(indexed.read(l, position));
    llvm::append_range(source, indices.drop_front(axis + indexDims));
    return l.read(adaptor.getInput(), source);
  });
}

static Value lowerGatherNd(Lowering &l, GatherNdOp op,
                           GatherNdOp::Adaptor adaptor) {
  int64_t batchDims = op.getBatchDims();
  ArrayRef<int64_t> tuples = op.getIndices().getType().getShape();
  Shape input = l.sizes.getShape(adaptor.getInput());
  IndexedAxes indexed{adaptor.getIndices(), batchDims,
                      Shape(ArrayRef(input).slice(batchDims, tuples.back())),
                      op.getWrapNegative()};
  indexed.check(l);
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape source(indices.take_front(batchDims));
    source.append(indexed.readTuple(l, indices.take_front(tuples.size() - 1)));
    llvm::append_range(source, indices.drop_front(tuples.size() - 1));
    return l.read(adaptor.getInput(), source);
  });
}

static Value lowerGatherElements(Lowering &l, GatherElementsOp op,
                                 GatherElementsOp::Adaptor adaptor) {
  IndexedAxes indexed = checkAxis(l, adaptor);
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape source(indices);
    source[op.getAxis()] = indexed.read(l, indices);
    return l.read(adaptor.getInput(), source);
  });
}

static Value lowerInvertPermutation(Lowering &l, InvertPermutationOp,
                                    InvertPermutationOp::Adaptor adaptor) {
  Value input = adaptor.getInput();
  Size n = l.shape[0];
  checkIndices(l, input, 0, n,
               "value {} is out of range for a permutation of size {}");

  // Backwards, so that the first of equal entries wins. Then a repeat is an
  // entry that does not find itself in the inverse.
  Value inverse =
      l.createFill(l.shape, l.getScalar(Size(-1)).to(l.elementType));
  forRange(l, {0, n}, {&inverse}, [&](Size step) {
    Size position = n - 1 - step;
    Size target = clampIndex(l.getSize(l.read(input, position)), n);
    write(l, inverse, target, l.getScalar(position).to(l.elementType));
  });

  if (l.options.checks == Checks::Clamp)
    return inverse;
  auto findFirst = [&](Scalar entry) {
    return l.getSize(l.read(inverse, clampIndex(l.getSize(entry), n)));
  };
  // A repeat leaves a gap, and gaps can be looked for in order of memory.
  Reducer findGap =
      getLeastReducer(l.getScalar(Size(0)).to(l.elementType),
                      [](ArrayRef<Scalar> x, auto) { return Totals{x[0]}; });
  Value least =
      reduce(l, Reduction::along(l, inverse, 0), findGap, l.elementType);
  ifThen(l, toCondition(l, l.read(least, {}) < 0.0), {}, [&] {
    l.checkElements(
        input,
        [&](Scalar entry, Size position) {
          return l.getScalar(l.sizes.materialize(findFirst(entry) != position));
        },
        "value {} is repeated, at positions {} and {}",
        [&](Scalar entry, Size position) {
          return Shape{l.getSize(entry), findFirst(entry), position};
        });
  });
  return inverse;
}

void tx::addIndexLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerGather);
  patterns.add(lowerGatherElements);
  patterns.add(lowerGatherNd);
  patterns.add(lowerInvertPermutation);
}
