// Shape rules of the ops that take indices from a tensor.

#include "Detail.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::getRank;

FailureOr<Shape> GatherOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t axis = op.getAxis();
  int64_t batchDims = op.getBatchDims();
  if (failed(tx::detail::checkAxis(b, axis, getRank(op.getInput()))))
    return failure();
  int64_t most = std::min(axis, getRank(op.getIndices()));
  if (batchDims < 0 || batchDims > most)
    return b.fail("batch_dims " + Twine(batchDims) + " is not in [0, " +
                  Twine(most) + "]");

  Shape input = b.getShape(op.getInput());
  Shape indices = b.getShape(op.getIndices());
  for (int64_t k : llvm::seq(batchDims))
    input[k] = b.requireEqual(input[k], indices[k],
                              "batch axis " + Twine(k) +
                                  " has size {}, but {} in the indices");
  Shape shape(input.begin(), input.begin() + axis);
  llvm::append_range(shape, ArrayRef(indices).drop_front(batchDims));
  llvm::append_range(shape, ArrayRef(input).drop_front(axis + 1));
  return shape;
}

FailureOr<Shape> InvertPermutationOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (int64_t rank = getRank(op.getInput()); rank != 1)
    return b.fail("input has rank " + Twine(rank) + ", but needs rank 1");
  return b.getShape(op.getInput());
}
