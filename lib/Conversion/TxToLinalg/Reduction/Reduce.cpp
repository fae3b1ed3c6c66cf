// Chooses the form of a reduction, and builds the unrolled and portable ones.

#include "Reduce.h"
#include "Conversion/TxToLinalg/Combine.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMaxUnrolledSteps = 16;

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

static Shape project(AffineMap map, ArrayRef<Size> perLoop) {
  return llvm::map_to_vector<4>(
      llvm::seq(map.getNumResults()),
      [&](unsigned axis) { return perLoop[map.getDimPosition(axis)]; });
}

Shape Reduction::getResultShape() const {
  Shape shape = extents;
  for (int64_t loop : llvm::reverse(reduced))
    shape.erase(shape.begin() + loop);
  return shape;
}

Totals tx::readTerm(Lowering &l, const Reduction &loops, const Reducer &reducer,
                    Indices position, Indices point) {
  Shape indices(position);
  for (auto [loop, index] : llvm::zip_equal(loops.reduced, point))
    indices.insert(indices.begin() + loop, index);
  SmallVector<Scalar> elements;
  for (auto [input, map] : llvm::zip_equal(loops.inputs, loops.maps))
    elements.push_back(l.read(input, project(map, indices)));
  return reducer.getTerm(elements, [&](int64_t loop) { return indices[loop]; });
}

/// The totals at `position` in the result.
static Totals unroll(Lowering &l, const Reduction &loops, Indices position,
                     const Reducer &reducer) {
  SmallVector<int64_t> sizes = getReducedSizes(loops);
  Totals totals = reducer.identity;
  for (int64_t count : llvm::seq(llvm::product_of(sizes))) {
    Shape point =
        llvm::to_vector_of<Size, 4>(delinearize(count, computeStrides(sizes)));
    totals =
        reducer.merge(totals, readTerm(l, loops, reducer, position, point));
  }
  return totals;
}

/// A tensor for each of the totals.
static ValueRange createGeneric(Lowering &l, const Reduction &loops,
                                ArrayRef<Size> shape, const Reducer &reducer) {
  SmallVector<Value> inits =
      llvm::map_to_vector(reducer.identity, [&](Scalar total) {
        return l.createFill(shape, total);
      });
  SmallVector<AffineMap> maps = loops.maps;
  maps.append(inits.size(),
              l.builder.getMultiDimIdentityMap(loops.extents.size())
                  .dropResults(loops.reduced));
  SmallVector<utils::IteratorType> iterators(loops.extents.size(),
                                             utils::IteratorType::parallel);
  for (int64_t loop : loops.reduced)
    iterators[loop] = utils::IteratorType::reduction;

  auto buildBody = [&](OpBuilder &, Location, ValueRange arguments) {
    SmallVector<Scalar> scalars = llvm::map_to_vector(
        arguments, [&](Value value) { return l.getScalar(value); });
    Totals term = reducer.getTerm(
        ArrayRef(scalars).drop_back(inits.size()), [&](int64_t loop) {
          return l.sizes.get(
              linalg::IndexOp::create(l.builder, loop).getResult());
        });
    Totals totals =
        reducer.merge(ArrayRef(scalars).take_back(inits.size()), term);
    linalg::YieldOp::create(l.builder, llvm::to_vector_of<Value>(totals));
  };
  return linalg::GenericOp::create(l.builder, ValueRange(inits).getTypes(),
                                   loops.inputs, inits, maps, iterators,
                                   buildBody)
      .getResults();
}

Value tx::reduce(Lowering &l, const Reduction &loops, const Reducer &reducer,
                 Type type) {
  Shape shape = loops.getResultShape();
  if (isKnownEmpty(loops.extents))
    return l.createFill(shape, reducer.identity.back().to(type));
  if (loops.isShort())
    return l.generate(shape, type, [&](Indices position) {
      return unroll(l, loops, position, reducer).back().to(type);
    });
  if (l.options.strategy == Strategy::Cpu)
    return reduceInKernels(l, loops, reducer, type);
  if (l.options.strategy == Strategy::Gpu)
    return reduceInLanes(l, loops, reducer, type);
  return reduceInGeneric(l, loops, reducer, type);
}

Type tx::getTotalType(Lowering &l, Combiner combiner, bool isShort) {
  bool rounds = isa<FloatType>(l.elementType) &&
                (combiner == Combiner::Sum || combiner == Combiner::Prod);
  return rounds && !isShort ? l.builder.getF64Type()
                            : getComputeType(l.elementType);
}

Scalar tx::widenTerm(Scalar element, Type type) {
  return element.to(getComputeType(getElementTypeOrSelf(element.getType())))
      .to(type);
}

Reducer
tx::getCombinerReducer(Lowering &l, Combiner combiner, Type type,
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

Reducer tx::getLeastReducer(Scalar greatest,
                            decltype(Reducer::getTerm) getTerm) {
  return {{greatest},
          std::move(getTerm),
          [](ArrayRef<Scalar> lhs, ArrayRef<Scalar> rhs) {
            return Totals{lhs[0].create<arith::MinSIOp>(lhs[0], rhs[0])};
          }};
}

Value tx::reduceInGeneric(Lowering &l, const Reduction &loops,
                          const Reducer &reducer, Type type) {
  Shape shape = loops.getResultShape();
  Value totals = createGeneric(l, loops, shape, reducer).back();
  if (reducer.identity.back().getType() == type)
    return totals;
  return l.generate(shape, type, [&](Indices position) {
    return l.read(totals, position).to(type);
  });
}
