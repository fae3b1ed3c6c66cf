// Steps that take indices from a tensor.

#include "Data.h"
#include "Elements.h"
#include "Operands.h"
#include "Steps.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static Dims join(ArrayRef<int64_t> first, ArrayRef<int64_t> second) {
  Dims both(first);
  llvm::append_range(both, second);
  return both;
}

static Value addGather(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (dims.empty())
    return {};
  int64_t axis = d.below(std::ssize(dims));
  int64_t batch = d.chance(30) ? d.between(0, axis) : 0;
  Dims picks = d.drawDims(d.among({0, 1, 1, 1, 2}));
  Dims others = dims;
  others.erase(others.begin() + axis);
  if (!d.fits(join(others, picks)))
    return {};
  bool wraps = d.flag();
  Value indices = addIndices(d, join(ArrayRef(dims).take_front(batch), picks),
                             dims[axis], wraps);
  return indices ? d.add<GatherOp>(x, indices, axis, batch, wraps) : Value();
}

/// Tuples of indices into axes of the sizes `limits`, or null.
static Value addTuples(Draft &d, ArrayRef<int64_t> dims,
                       ArrayRef<int64_t> limits, bool wraps) {
  Dims shape = join(dims, std::ssize(limits));
  if (!d.fits(shape) ||
      (llvm::is_contained(limits, 0) && !llvm::is_contained(dims, 0)))
    return {};
  return d.addData(drawIndices(d, shape, limits, wraps), dims.size());
}

static Value addGatherNd(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  int64_t rank = std::ssize(dims);
  int64_t batch = d.chance(30) ? d.between(0, rank) : 0;
  int64_t depth = d.between(batch < rank && d.chance(90), rank - batch);
  Dims outer =
      join(ArrayRef(dims).take_front(batch), d.drawDims(d.among({0, 1, 1, 2})));
  if (!d.fits(join(outer, ArrayRef(dims).drop_front(batch + depth))))
    return {};
  bool wraps = d.flag();
  Value tuples = addTuples(d, outer, ArrayRef(dims).slice(batch, depth), wraps);
  return tuples ? d.add<GatherNdOp>(x, tuples, batch, wraps) : Value();
}

static Value addScatterNd(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  int64_t depth = d.between(!dims.empty() && d.chance(90), std::ssize(dims));
  Dims outer = d.drawDims(d.among({0, 1, 1, 2}));
  Dims updated = join(outer, ArrayRef(dims).drop_front(depth));
  bool wraps = d.flag();
  Value tuples = addTuples(d, outer, ArrayRef(dims).take_front(depth), wraps);
  if (!tuples || !d.fits(updated))
    return {};
  Value updates = addOperand(d, d.getType(x), updated);
  return d.add<ScatterNdOp>(x, tuples, updates, drawCase<Combiner>(d), wraps);
}

/// An index for each element, along `axis` of `x`, or null.
static Value addElementIndices(Draft &d, Value x, int64_t axis, bool wraps) {
  Dims dims = d.getDims(x);
  int64_t n = dims[axis];
  for (int64_t &size : dims)
    if (d.chance(15) && size > 0)
      size = d.between(1, size);
  dims[axis] = d.among({n, d.drawSize()});
  return addIndices(d, dims, n, wraps);
}

static Value addGatherElements(Draft &d, Value x) {
  int64_t rank = std::ssize(d.getDims(x));
  if (rank == 0)
    return {};
  int64_t axis = d.below(rank);
  bool wraps = d.flag();
  Value indices = addElementIndices(d, x, axis, wraps);
  return indices ? d.add<GatherElementsOp>(x, indices, axis, wraps) : Value();
}

static Value addScatterElements(Draft &d, Value x) {
  int64_t rank = std::ssize(d.getDims(x));
  if (rank == 0)
    return {};
  int64_t axis = d.below(rank);
  bool wraps = d.flag();
  Value indices = addElementIndices(d, x, axis, wraps);
  if (!indices)
    return {};
  Value updates = addOperandLike(d, d.getType(x), indices);
  return d.add<ScatterElementsOp>(x, indices, updates, drawCase<Combiner>(d),
                                  axis, wraps);
}

/// Ranks the elements of `x`, or reorders one of its axes.
static Value addInvertPermutation(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (dims.empty() || d.chance(30))
    return d.add<InvertPermutationOp>(
        d.add<SortOp>(toRank(d, x, 1), Order::Smallest, 0));
  int64_t axis = d.below(std::ssize(dims));
  Dims order = d.split().permutation(dims[axis]);
  Value indices =
      d.addData(tabulate(d.among({ElementType::I32, ElementType::I64}),
                         dims[axis], [&](int64_t k) { return order[k]; }));
  if (d.chance(25))
    x = d.add<GatherOp>(x, indices, axis);
  return d.add<GatherOp>(x, d.add<InvertPermutationOp>(indices), axis);
}

ArrayRef<WeightedStep> test::getIndexSteps() {
  static constexpr WeightedStep kSteps[] = {
      {addGather, 8},          {addGatherNd, 4},
      {addScatterNd, 4},       {addGatherElements, 4},
      {addScatterElements, 4}, {addInvertPermutation, 2}};
  return kSteps;
}
