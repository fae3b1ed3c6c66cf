// A reduction as a `linalg.generic`.

#include "Reduce.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMaxUnrolledSteps = 8;

Reduction Reduction::along(Lowering &l, Value input, ArrayRef<int64_t> axes) {
  Reduction loops{l.sizes.getShape(input), llvm::to_vector(axes), {input}, {}};
  llvm::sort(loops.reduced);
  loops.maps.push_back(l.builder.getMultiDimIdentityMap(loops.extents.size()));
  return loops;
}

static SmallVector<int64_t> getReducedSizes(const Reduction &loops) {
  SmallVector<int64_t> sizes = getStaticShape(loops.extents);
  return llvm::map_to_vector(loops.reduced,
                             [&](int64_t loop) { return sizes[loop]; });
}

bool Reduction::isShort() const {
  SmallVector<int64_t> sizes = getReducedSizes(*this);
  return ShapedType::isStaticShape(sizes) &&
         (saturatingProduct(Shape(sizes.begin(), sizes.end())) <=
          kMaxUnrolledSteps)
             .is(true);
}

/// From the loops to the axes of the result.
static AffineMap getResultMap(Lowering &l, const Reduction &loops) {
  return l.builder.getMultiDimIdentityMap(loops.extents.size())
      .dropResults(loops.reduced);
}

static Shape project(AffineMap map, ArrayRef<Size> perLoop) {
  return llvm::map_to_vector<4>(
      llvm::seq(map.getNumResults()),
      [&](unsigned axis) { return perLoop[map.getDimPosition(axis)]; });
}

/// The totals at `position` in the result.
static Totals unroll(Lowering &l, const Reduction &loops, Indices position,
                     Totals totals, StepFn step) {
  Shape indices(position);
  for (int64_t loop : loops.reduced)
    indices.insert(indices.begin() + loop, Size(0));
  SmallVector<int64_t> sizes = getReducedSizes(loops);
  for (int64_t count : llvm::seq(llvm::product_of(sizes))) {
    for (auto [loop, index] : llvm::zip_equal(
             loops.reduced, delinearize(count, computeStrides(sizes))))
      indices[loop] = index;
    SmallVector<Scalar> elements;
    for (auto [input, map] : llvm::zip_equal(loops.inputs, loops.maps))
      elements.push_back(l.read(input, project(map, indices)));
    step(totals, elements, [&](int64_t loop) { return indices[loop]; });
  }
  return totals;
}

/// A tensor for each of the totals.
static ValueRange accumulate(Lowering &l, const Reduction &loops,
                             ArrayRef<Size> shape, const Totals &initial,
                             StepFn step) {
  SmallVector<Value> inits = llvm::map_to_vector(
      initial, [&](Scalar total) { return l.createFill(shape, total); });
  SmallVector<AffineMap> maps = loops.maps;
  maps.append(inits.size(), getResultMap(l, loops));
  SmallVector<utils::IteratorType> iterators(loops.extents.size(),
                                             utils::IteratorType::parallel);
  for (int64_t loop : loops.reduced)
    iterators[loop] = utils::IteratorType::reduction;

  auto buildBody = [&](OpBuilder &, Location, ValueRange arguments) {
    SmallVector<Scalar> scalars = llvm::map_to_vector(
        arguments, [&](Value value) { return l.getScalar(value); });
    Totals totals(ArrayRef(scalars).take_back(inits.size()));
    step(totals, ArrayRef(scalars).drop_back(inits.size()), [&](int64_t loop) {
      return l.sizes.get(linalg::IndexOp::create(l.builder, loop).getResult());
    });
    linalg::YieldOp::create(l.builder, llvm::to_vector_of<Value>(totals));
  };
  return linalg::GenericOp::create(l.builder, ValueRange(inits).getTypes(),
                                   loops.inputs, inits, maps, iterators,
                                   buildBody)
      .getResults();
}

Value tx::reduce(Lowering &l, const Reduction &loops, const Totals &initial,
                 Type type, StepFn step) {
  Shape shape = project(getResultMap(l, loops), loops.extents);
  if (isKnownEmpty(loops.extents))
    return l.createFill(shape, initial.back().to(type));
  if (loops.isShort())
    return l.generate(shape, type, [&](Indices position) {
      return unroll(l, loops, position, initial, step).back().to(type);
    });
  Value totals = accumulate(l, loops, shape, initial, step).back();
  if (initial.back().getType() == type)
    return totals;
  return l.generate(shape, type, [&](Indices position) {
    return l.read(totals, position).to(type);
  });
}
