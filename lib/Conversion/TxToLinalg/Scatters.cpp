// Lowerings of the ops that update part of a tensor. Each is a chain of
// insertions into its input, which bufferization performs in place unless the
// input is read later or is not ours to write. The loops are sequential, since
// their order decides the outcome of repeated indices.

#include "Combine.h"
#include "Loops.h"

using namespace mlir;
using namespace mlir::tx;

/// A slice of at most this many elements costs less one by one than as a
/// kernel.
constexpr int64_t kMaxScalarSlice = 32;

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
  Shape tuples = l.sizes.getShape(adaptor.getIndices());
  tuples.pop_back();
  if (isKnownEmpty(l.shape) || isKnownEmpty(tuples))
    return adaptor.getInput();

  Indices slice = ArrayRef(l.shape).drop_front(depth);
  // Tuples of depth 0 take no memory, so there can be very many.
  if (!tuples.empty())
    tuples[0] = select(isEmpty(slice), 0, tuples[0]);
  bool isShort = ShapedType::isStaticShape(getStaticShape(slice)) &&
                 (saturatingProduct(slice) <= kMaxScalarSlice).is(true);
  Updater updater(l, op, adaptor.getUpdates());
  Value result =
      l.castTo(adaptor.getInput(),
               RankedTensorType::get(getStaticShape(l.shape), l.elementType));
  forEachPosition(l, tuples, {&result}, [&](Indices position) {
    Shape tuple = indexed.readTuple(l, position);
    auto getElement = [&](Indices at) {
      return updater.getElement(result, join(tuple, at), join(position, at));
    };
    if (isShort)
      return forEachPosition(l, slice, {&result}, [&](Indices at) {
        write(l, result, join(tuple, at), Value(getElement(at)));
      });
    Shape extents = join(Shape(depth, 1), slice);
    Value piece = l.generate(extents, l.elementType, [&](Indices at) {
      return getElement(at.drop_front(depth));
    });
    result =
        l.insert(piece, result, join(tuple, Shape(slice.size(), 0)), extents);
  });
  return result;
}

static Value lowerScatterElements(Lowering &l, ScatterElementsOp op,
                                  ScatterElementsOp::Adaptor adaptor) {
  int64_t axis = op.getAxis();
  IndexedAxes indexed{
      adaptor.getIndices(), axis, {l.shape[axis]}, op.getWrapNegative()};
  indexed.check(l);
  Value result = adaptor.getInput();
  if (isKnownEmpty(l.shape))
    return result;
  Updater updater(l, op, adaptor.getUpdates());
  Shape extents = l.sizes.getShape(adaptor.getIndices());
  forEachPosition(l, extents, {&result}, [&](Indices at) {
    Shape target = replaceAt(at, axis, indexed.read(l, at));
    write(l, result, target, Value(updater.getElement(result, target, at)));
  });
  return result;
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
