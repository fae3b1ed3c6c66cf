// Shape rules and evaluation of the ops that take indices from a tensor.

#include "Detail.h"
#include "Reference/Index.h"

using namespace mlir;
using namespace mlir::tx;

static LogicalResult checkBatchDims(SizeBuilder &b, int64_t batchDims,
                                    int64_t most) {
  if (batchDims >= 0 && batchDims <= most)
    return success();
  return b.fail("batch_dims " + Twine(batchDims) + " is not in [0, " +
                Twine(most) + "]");
}

/// Leaves the better known of each pair of batch sizes in both shapes.
static void requireEqualBatches(SizeBuilder &b, Shape &input, Shape &indices,
                                int64_t batchDims) {
  for (int64_t k : llvm::seq(batchDims))
    input[k] = indices[k] = b.requireEqual(
        input[k], indices[k],
        "batch axis " + Twine(k) + " has size {}, but {} in the indices");
}

FailureOr<Shape> GatherOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t axis = op.getAxis();
  int64_t batchDims = op.getBatchDims();
  if (failed(tx::detail::checkAxis(b, axis, getRank(op.getInput()))) ||
      failed(checkBatchDims(b, batchDims,
                            std::min(axis, getRank(op.getIndices())))))
    return failure();

  Shape input = b.getShape(op.getInput());
  Shape indices = b.getShape(op.getIndices());
  requireEqualBatches(b, input, indices, batchDims);
  Shape shape(input.begin(), input.begin() + axis);
  llvm::append_range(shape, ArrayRef(indices).drop_front(batchDims));
  llvm::append_range(shape, ArrayRef(input).drop_front(axis + 1));
  return shape;
}

llvm::Expected<Tensor> GatherOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gather(operands[0], operands[1], getAxis(), getBatchDims(),
                     getWrapNegative());
}

/// The sizes of the slices that the tuples in `indices` address, all together.
static FailureOr<Shape> inferSlices(SizeBuilder &b, Value input, Value indices,
                                    int64_t batchDims) {
  ArrayRef<int64_t> tuples = cast<ShapedType>(indices.getType()).getShape();
  if (tuples.empty())
    return b.fail("indices have rank 0, but need an axis for the depth");
  if (failed(checkBatchDims(b, batchDims,
                            std::min(getRank(input), getRank(indices) - 1))))
    return failure();
  int64_t depth = tuples.back();
  if (ShapedType::isDynamic(depth))
    return b.fail("the last size of the indices, the depth, must be static");
  if (int64_t most = getRank(input) - batchDims; depth > most)
    return b.fail("indices have depth " + Twine(depth) +
                  ", but the input has only " + Twine(most) + " axes to index");

  Shape sizes = b.getShape(input);
  Shape shape = b.getShape(indices);
  requireEqualBatches(b, sizes, shape, batchDims);
  shape.pop_back();
  llvm::append_range(shape, ArrayRef(sizes).drop_front(batchDims + depth));
  return shape;
}

/// The sizes of the elements that `indices` address along `axis`.
static FailureOr<Shape> inferElements(SizeBuilder &b, Value input,
                                      Value indices, int64_t axis) {
  int64_t rank = getRank(input);
  if (getRank(indices) != rank)
    return b.fail("indices have rank " + Twine(getRank(indices)) +
                  ", but the input has rank " + Twine(rank));
  if (failed(tx::detail::checkAxis(b, axis, rank)))
    return failure();
  Shape shape = b.getShape(indices);
  for (int64_t other : llvm::seq(rank)) {
    if (other == axis)
      continue;
    Size n = b.getDim(input, other);
    b.require(shape[other] <= n,
              "indices have size {} on axis {}, but the input only {}",
              {shape[other], other, n});
  }
  return shape;
}

/// The rule of a scatter whose indices address elements of sizes `addressed`.
static FailureOr<Shape> inferScatter(SizeBuilder &b, Value input, Value updates,
                                     const FailureOr<Shape> &addressed) {
  if (failed(addressed))
    return failure();
  if (getRank(updates) != std::ssize(*addressed))
    return b.fail("updates have rank " + Twine(getRank(updates)) +
                  ", but need rank " + Twine(addressed->size()));
  for (int64_t axis : llvm::seq(getRank(updates)))
    b.requireEqual(b.getDim(updates, axis), (*addressed)[axis],
                   "updates have size {} on axis " + Twine(axis) +
                       ", but need {}");
  return b.getShape(input);
}

FailureOr<Shape> GatherNdOp::inferShape(SizeBuilder &b, Adaptor op) {
  return inferSlices(b, op.getInput(), op.getIndices(), op.getBatchDims());
}

llvm::Expected<Tensor> GatherNdOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gatherNd(operands[0], operands[1], getBatchDims(),
                       getWrapNegative());
}

FailureOr<Shape> GatherElementsOp::inferShape(SizeBuilder &b, Adaptor op) {
  return inferElements(b, op.getInput(), op.getIndices(), op.getAxis());
}

llvm::Expected<Tensor> GatherElementsOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::gatherElements(operands[0], operands[1], getAxis(),
                             getWrapNegative());
}

FailureOr<Shape> ScatterNdOp::inferShape(SizeBuilder &b, Adaptor op) {
  return inferScatter(
      b, op.getInput(), op.getUpdates(),
      inferSlices(b, op.getInput(), op.getIndices(), /*batchDims=*/0));
}

llvm::Expected<Tensor> ScatterNdOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::scatterNd(operands[0], operands[1], operands[2], getCombiner(),
                        getWrapNegative());
}

FailureOr<Shape> ScatterElementsOp::inferShape(SizeBuilder &b, Adaptor op) {
  return inferScatter(
      b, op.getInput(), op.getUpdates(),
      inferElements(b, op.getInput(), op.getIndices(), op.getAxis()));
}

llvm::Expected<Tensor> ScatterElementsOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::scatterElements(operands[0], operands[1], operands[2],
                              getCombiner(), getAxis(), getWrapNegative());
}

FailureOr<Shape> InvertPermutationOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (int64_t rank = getRank(op.getInput()); rank != 1)
    return b.fail("input has rank " + Twine(rank) + ", but needs rank 1");
  return b.getShape(op.getInput());
}

llvm::Expected<Tensor>
InvertPermutationOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::invertPermutation(operands[0]);
}
