// Lowerings of the ops that create tensors or are views.

#include "Conversion/TxToLinalg/Lowering.h"
#include "Dialect/Tx/IR/Blobs.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;

static Value getOnly(ArrayRef<Scalar> elements) { return elements.front(); }

static Value lowerConstant(Lowering &l, ConstantOp op, ConstantOp::Adaptor) {
  ShapedType type = op.getType().clone(l.elementType);
  ElementsAttr value = op.getValue();
  // Upstream cannot translate a resource of booleans.
  if (l.options.strategy == Strategy::Portable && l.elementType.isInteger(1) &&
      isa<DenseResourceElementsAttr>(value))
    if (std::optional<Tensor> bits = viewConstant(op))
      value = toElementsAttr(op.getContext(), *bits);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return arith::ConstantOp::create(
        l.builder,
        DenseResourceElementsAttr::get(type, resource.getRawHandle()));

  DenseElementsAttr dense =
      cast<DenseElementsAttr>(value).bitcast(l.elementType);
  Shape shape = l.sizes.get(type.getShape(), {});
  if (dense.empty())
    return l.createEmpty(shape, l.elementType);
  if (!dense.isSplat())
    return arith::ConstantOp::create(l.builder, dense);
  // A fill fuses into its readers, where a splat would be stored whole.
  return l.createFill(shape, arith::ConstantOp::create(
                                 l.builder, dense.getSplatValue<TypedAttr>()));
}

static Value lowerIota(Lowering &l, IotaOp op, IotaOp::Adaptor) {
  Type i64 = l.builder.getI64Type();
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    return convert(l.getScalar(indices[op.getAxis()]).to(i64), i64,
                   op.getType().getElementType());
  });
}

static Value lowerReshape(Lowering &l, ReshapeOp, ReshapeOp::Adaptor adaptor) {
  return l.reshape(adaptor.getInput(), l.shape);
}

static Value lowerTranspose(Lowering &l, TransposeOp op,
                            TransposeOp::Adaptor adaptor) {
  AffineMap map = l.shape.empty()
                      ? l.builder.getMultiDimIdentityMap(0)
                      : inversePermutation(AffineMap::getPermutationMap(
                            op.getPermutation(), op.getContext()));
  return l.map(adaptor.getInput(), map, getOnly);
}

static Value lowerBroadcast(Lowering &l, BroadcastOp op,
                            BroadcastOp::Adaptor adaptor) {
  Value input = adaptor.getInput();
  Shape steps;
  // The second test folds once the two sizes are found to be the same.
  for (auto [n, axis] : llvm::zip_equal(l.sizes.getShape(input), op.getAxes()))
    steps.push_back(
        select(n.getConstant() ? n != 1 : n == l.shape[axis], 1, 0));
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape source;
    for (auto [step, axis] : llvm::zip_equal(steps, op.getAxes()))
      source.push_back(indices[axis] * step);
    return l.read(input, source);
  });
}

/// The start of a slice that is not empty, which a clamp to the end of its axis
/// cannot have changed. Without that clamp, related slices show their distance.
static Size getUnclampedStart(Lowering &l, Size start, Size n) {
  auto clamp = start.getValue()
                   ? start.getValue().getDefiningOp<arith::MinSIOp>()
                   : nullptr;
  if (!clamp || !isSameSize(l.sizes.get(clamp.getLhs()), n))
    return start;
  return l.sizes.get(clamp.getRhs());
}

// Not an `extract_slice` or an indexing map: upstream mishandles reversal.
static Value createSlice(Lowering &l, Value input, ArrayRef<SliceRange> ranges,
                         ArrayRef<Size> extents) {
  Shape starts;
  for (auto [range, n] : llvm::zip_equal(ranges, l.sizes.getShape(input)))
    starts.push_back(getUnclampedStart(l, range.start, n));
  return l.generate(extents, l.elementType, [&](Indices indices) {
    Shape source;
    for (auto [start, range, index] : llvm::zip_equal(starts, ranges, indices))
      source.push_back(start + index * range.stride);
    return l.read(input, source);
  });
}

static Value lowerSlice(Lowering &l, SliceOp, SliceOp::Adaptor adaptor) {
  return createSlice(l, adaptor.getInput(),
                     SliceOp::getRanges(l.sizes, adaptor), l.shape);
}

static Value lowerStridedSlice(Lowering &l, StridedSliceOp op,
                               StridedSliceOp::Adaptor adaptor) {
  // The op is checked already.
  SizeBuilder unchecked(l.builder, op.getLoc());
  NormalizedSlice slice = *StridedSliceOp::normalize(unchecked, adaptor);
  Shape extents = llvm::map_to_vector<4>(
      slice.ranges, [](const SliceRange &range) { return range.size; });
  return l.reshape(createSlice(l, adaptor.getInput(), slice.ranges, extents),
                   slice.shape);
}

/// A broadcast along a new axis before each repeated one, so that no index
/// needs a remainder.
static Value lowerTile(Lowering &l, TileOp op, TileOp::Adaptor adaptor) {
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  Shape extents;
  SmallVector<ReassociationIndices> groups;
  for (auto [n, multiple] : llvm::zip_equal(
           l.sizes.getShape(adaptor.getInput()),
           l.sizes.get(op.getStaticMultiples(), adaptor.getMultiples()))) {
    int64_t first = std::ssize(extents);
    if (!multiple.is(1))
      extents.push_back(multiple);
    extents.push_back(n);
    groups.push_back(llvm::to_vector<2>(llvm::seq(first, std::ssize(extents))));
  }
  Value repeated = l.generate(extents, l.elementType, [&](Indices indices) {
    Shape source;
    for (const ReassociationIndices &group : groups)
      source.push_back(indices[group.back()]);
    return l.read(adaptor.getInput(), source);
  });
  if (groups.size() == extents.size())
    return repeated;
  return tensor::CollapseShapeOp::create(l.builder, repeated, groups);
}

static Value lowerAssert(Lowering &l, AssertOp op, AssertOp::Adaptor adaptor) {
  l.check(adaptor.getCondition(), op.getMessage(), adaptor.getValues());
  return {};
}

void tx::addShapeLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerAssert);
  patterns.add(lowerBroadcast);
  patterns.add(lowerConstant);
  patterns.add(lowerIota);
  patterns.add(lowerReshape);
  patterns.add(lowerSlice);
  patterns.add(lowerStridedSlice);
  patterns.add(lowerTile);
  patterns.add(lowerTranspose);
}
