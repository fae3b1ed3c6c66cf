// Lowerings of the ops that take indices from a tensor.

#include "Lowering.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;

static Value lowerGather(Lowering &l, GatherOp op, GatherOp::Adaptor adaptor) {
  int64_t axis = op.getAxis();
  int64_t batchDims = op.getBatchDims();
  int64_t indexDims = op.getIndices().getType().getRank() - batchDims;
  Size n = l.sizes.getDim(adaptor.getInput(), axis);
  checkIndices(l, adaptor.getIndices(), op.getWrapNegative() ? -n : 0, n,
               "index {} is out of range for axis " + Twine(axis) +
                   " of size {}");

  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape position(indices.take_front(batchDims));
    llvm::append_range(position, indices.slice(axis, indexDims));
    Size index = l.getSize(l.read(adaptor.getIndices(), position));
    if (op.getWrapNegative())
      index = index + select(index < 0, n, 0);

    Shape source(indices.take_front(axis));
    source.push_back(clampIndex(index, n));
    llvm::append_range(source, indices.drop_front(axis + indexDims));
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
  auto scatter = [&](OpBuilder &, Location, Value step, ValueRange inverse) {
    Size position = n - 1 - l.sizes.get(step);
    Size target = clampIndex(l.getSize(l.read(input, position)), n);
    Value element = l.getScalar(position).to(l.elementType);
    Value updated = tensor::InsertOp::create(l.builder, element, inverse[0],
                                             l.sizes.materialize(target));
    scf::YieldOp::create(l.builder, updated);
  };
  Value init = l.createFill(l.shape, l.getScalar(Size(0)).to(l.elementType));
  Value zero = l.sizes.materialize(Size(0));
  Value one = l.sizes.materialize(Size(1));
  Value inverse = scf::ForOp::create(l.builder, zero, l.sizes.materialize(n),
                                     one, init, scatter)
                      .getResult(0);

  auto findFirst = [&](Scalar entry) {
    return l.getSize(l.read(inverse, clampIndex(l.getSize(entry), n)));
  };
  l.checkElements(
      input,
      [&](Scalar entry, Size position) {
        return l.getScalar(l.sizes.materialize(findFirst(entry) != position));
      },
      "value {} is repeated, at positions {} and {}",
      [&](Scalar entry, Size position) {
        return Shape{l.getSize(entry), findFirst(entry), position};
      });
  return inverse;
}

void tx::addIndexLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerGather);
  patterns.add(lowerInvertPermutation);
}
