// Lowerings of the gathers.

#include "Conversion/TxToLinalg/Lowering.h"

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

void tx::addGatherLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerGather);
  patterns.add(lowerGatherElements);
  patterns.add(lowerGatherNd);
}
