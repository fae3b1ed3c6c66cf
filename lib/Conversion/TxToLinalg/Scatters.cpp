// Lowerings of the ops that update part of a tensor. Each is a chain of
// insertions into its input, which bufferization performs in place unless the
// input is read later or is not ours to write.

#include "Combine.h"
#include "Lowering.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;

/// A slice of at most this many elements costs less one by one than as a
/// kernel.
constexpr int64_t kMaxScalarSlice = 32;

static SmallVector<Value> materialize(Lowering &l, ArrayRef<Size> sizes) {
  return llvm::map_to_vector(
      sizes, [&](Size size) { return l.sizes.materialize(size); });
}

/// Passes `tensor` through `update` for each position in `extents`, in
/// row-major order, which decides the outcome of repeated indices.
static Value updateInOrder(Lowering &l, Value tensor, ArrayRef<Size> extents,
                           function_ref<Value(Value, Indices)> update) {
  SmallVector<Value> zeros = materialize(l, Shape(extents.size(), 0));
  SmallVector<Value> ones = materialize(l, Shape(extents.size(), 1));
  auto buildBody = [&](OpBuilder &, Location, ValueRange position,
                       ValueRange carried) {
    return scf::ValueVector{
        update(carried[0], l.sizes.get(getAsOpFoldResult(position)))};
  };
  return scf::buildLoopNest(l.builder, l.builder.getLoc(), zeros,
                            materialize(l, extents), ones, tensor, buildBody)
      .results[0];
}

/// The sizes of `updates`, with 0 for the first if any is 0, so that no loop
/// runs along a huge axis of an empty tensor.
static Shape getTrips(Lowering &l, Value updates) {
  Shape trips = l.sizes.getShape(updates);
  for (Size size : llvm::drop_begin(trips, trips.empty() ? 0 : 1))
    trips[0] = select(size == 0, 0, trips[0]);
  return trips;
}

namespace {
/// What both scatters do with an update, once they know its target.
class Updater {
public:
  template <typename OpTy>
  Updater(Lowering &l, OpTy op, Value updates)
      : l(l), updates(updates), combiner(op.getCombiner()),
        isUnsigned(tx::isUnsigned(op.getType().getElementType())) {}

  /// The new element at `target` of `tensor`, for the update at `source`.
  Scalar getElement(Value tensor, Indices target, Indices source) const {
    Scalar update = l.read(updates, source);
    if (combiner == Combiner::Replace)
      return update;
    Type type = getComputeType(l.elementType);
    Scalar old = l.read(tensor, target).to(type);
    return combine(combiner, old, update.to(type), isUnsigned)
        .to(l.elementType);
  }

  Value insertElement(Value tensor, Indices target, Indices source) const {
    Value element = getElement(tensor, target, source);
    return tensor::InsertOp::create(l.builder, element, tensor,
                                    materialize(l, target));
  }

private:
  Lowering &l;
  Value updates;
  Combiner combiner;
  bool isUnsigned;
};
} // namespace

static Shape join(Indices outer, Indices inner) {
  Shape position(outer);
  llvm::append_range(position, inner);
  return position;
}

static Value lowerScatterNd(Lowering &l, ScatterNdOp op,
                            ScatterNdOp::Adaptor adaptor) {
  size_t depth = op.getIndices().getType().getShape().back();
  IndexedAxes indexed{adaptor.getIndices(), 0,
                      Shape(ArrayRef(l.shape).take_front(depth)),
                      op.getWrapNegative()};
  indexed.check(l);
  Shape tuples = getTrips(l, adaptor.getUpdates());
  tuples.truncate(op.getIndices().getType().getRank() - 1);
  if (isKnownEmpty(l.shape) || isKnownEmpty(tuples))
    return adaptor.getInput();

  Indices slice = ArrayRef(l.shape).drop_front(depth);
  SmallVector<int64_t> known = getStaticShape(slice);
  bool isShort = ShapedType::isStaticShape(known) &&
                 (saturatingProduct(slice) <= kMaxScalarSlice).is(true);
  Updater updater(l, op, adaptor.getUpdates());
  auto updateSlice = [&](Value tensor, Indices position) {
    Shape tuple = indexed.readTuple(l, position);
    if (isShort)
      return updateInOrder(l, tensor, slice, [&](Value carried, Indices at) {
        return updater.insertElement(carried, join(tuple, at),
                                     join(position, at));
      });
    Shape extents = join(Shape(depth, 1), slice);
    Value piece = l.generate(extents, l.elementType, [&](Indices indices) {
      Indices at = indices.drop_front(depth);
      return updater.getElement(tensor, join(tuple, at), join(position, at));
    });
    return l.insert(piece, tensor, join(tuple, Shape(slice.size(), 0)),
                    extents);
  };
  Type type = RankedTensorType::get(getStaticShape(l.shape), l.elementType);
  return updateInOrder(l, l.castTo(adaptor.getInput(), type), tuples,
                       updateSlice);
}

static Value lowerScatterElements(Lowering &l, ScatterElementsOp op,
                                  ScatterElementsOp::Adaptor adaptor) {
  int64_t axis = op.getAxis();
  IndexedAxes indexed{
      adaptor.getIndices(), axis, {l.shape[axis]}, op.getWrapNegative()};
  indexed.check(l);
  Updater updater(l, op, adaptor.getUpdates());
  return updateInOrder(l, adaptor.getInput(), getTrips(l, adaptor.getUpdates()),
                       [&](Value tensor, Indices position) {
                         Shape target(position);
                         target[axis] = indexed.read(l, position);
                         return updater.insertElement(tensor, target, position);
                       });
}

static Value lowerInsertSlice(Lowering &l, InsertSliceOp,
                              InsertSliceOp::Adaptor adaptor) {
  Shape offsets, extents, strides;
  for (const SliceRange &range : InsertSliceOp::getRanges(l.sizes, adaptor)) {
    // The start of an empty range may be anything, but upstream's may not.
    offsets.push_back(max(range.start, 0));
    extents.push_back(range.size);
    strides.push_back(range.size.is(1) ? 1 : range.stride);
  }
  return l.insert(adaptor.getUpdate(), adaptor.getInput(), offsets, extents,
                  strides);
}

void tx::addScatterLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerInsertSlice);
  patterns.add(lowerScatterElements);
  patterns.add(lowerScatterNd);
}
