// Lowerings of the ops that update part of a tensor. On a CPU, each is a chain
// of insertions into its input, which bufferization performs in place unless
// the input is read later or is not ours to write. The order of the updates
// decides the outcome of repeated indices, so threads divide the targets among
// them.

#include "Conversion/TxToLinalg/Combine.h"
#include "Conversion/TxToLinalg/Lanes.h"
#include "Conversion/TxToLinalg/Parallel/Parallel.h"

using namespace mlir;
using namespace mlir::tx;

/// Threads that took shorter pieces of a row would share cache lines.
constexpr int64_t kMinSharedLength = 32;

namespace {
/// What both scatters do with an update, once they know its target.
class Updater {
public:
  template <typename OpTy>
  Updater(Lowering &l, OpTy op, Value updates)
      : l(l), updates(updates), combiner(op.getCombiner()),
        isUnsigned(tx::isUnsigned(op.getType().getElementType())) {}

  /// Applies the updates from `source` on to the elements from `target` on.
  void update(Value &tensor, Indices target, Indices source,
              int64_t lanes = 1) const {
    writeLanes(l, tensor, target, combineAt(tensor, target, source, lanes));
  }

  /// The same for single updates, along `range` of the last axis of `updates`.
  void updateEach(Value &tensor, Indices line, const Steps &range,
                  function_ref<Shape(Indices)> getTarget) const;

  /// The same for whole slices, of which `target` and `source` are the leading
  /// indices.
  void updateByLoop(Value &tensor, Indices target, Indices source,
                    Indices slice) const;
  void updateByKernel(Value &tensor, Indices target, Indices source,
                      Indices slice) const;

  /// Applies all updates at once.
  Value updateAll(Value tensor, Indices targets, Indices sources,
                  function_ref<Shape(Indices)> getTarget) const;

private:
  Scalar merge(Scalar old, Scalar update) const {
    Type type = getComputeType(l.elementType);
    old = old.to(type);
    return combine(combiner, old, update.to(type), isUnsigned)
        .to(l.elementType);
  }
  Scalar combineAt(Value tensor, Indices target, Indices source,
                   int64_t lanes) const {
    Scalar update = readLanes(l, updates, source, lanes);
    if (combiner == Combiner::Replace)
      return update;
    return merge(readLanes(l, tensor, target, lanes), update);
  }

  Lowering &l;
  Value updates;
  Combiner combiner;
  bool isUnsigned;
};
} // namespace

void Updater::updateEach(Value &tensor, Indices line, const Steps &range,
                         function_ref<Shape(Indices)> getTarget) const {
  forEachBatch(l, range, {&tensor}, [&](Indices batch) {
    SmallVector<Shape> targets = llvm::map_to_vector(
        batch, [&](Size i) { return getTarget(join(line, i)); });
    for (auto [i, target] : llvm::zip_equal(batch, targets))
      update(tensor, target, join(line, i));
  });
}

Value Updater::updateAll(Value tensor, Indices targets, Indices sources,
                         function_ref<Shape(Indices)> getTarget) const {
  Scatter scatter{tensor,         updates,   Shape(targets),
                  Shape(sources), getTarget, {}};
  if (combiner != Combiner::Replace)
    scatter.merge = [&](Scalar old, Scalar update) {
      return merge(old, update);
    };
  return scatterByGathering(l, scatter);
}

static bool hasVectors(Lowering &l, Indices slice) {
  constexpr int64_t kMinRow = 8;
  return !l.elementType.isInteger(1) && !slice.empty() &&
         !(slice.back() < kMinRow).is(true);
}

void Updater::updateByLoop(Value &tensor, Indices target, Indices source,
                           Indices slice) const {
  if (!hasVectors(l, slice))
    return forEachPosition(l, slice, {&tensor}, [&](Indices at) {
      update(tensor, join(target, at), join(source, at));
    });
  forEachPosition(l, slice.drop_back(), {&tensor}, [&](Indices row) {
    forEachChunk(l, {0, slice.back()}, {&tensor},
                 [&](Size first, int64_t lanes) {
                   Shape at = join(row, first);
                   update(tensor, join(target, at), join(source, at), lanes);
                 });
  });
}

void Updater::updateByKernel(Value &tensor, Indices target, Indices source,
                             Indices slice) const {
  Shape extents = join(Shape(target.size(), 1), slice);
  Value piece = l.generate(extents, l.elementType, [&](Indices indices) {
    Indices at = indices.drop_front(target.size());
    return combineAt(tensor, join(target, at), join(source, at), 1);
  });
  tensor =
      l.insert(piece, tensor, join(target, Shape(slice.size(), 0)), extents);
}

/// Whether a slice is worth a kernel of its own. A loop with vectors loses only
/// to a kernel that threads share.
static bool prefersKernel(Lowering &l, Indices slice) {
  constexpr int64_t kMaxScalarSlice = 32;
  constexpr int64_t kMaxVectorSlice = 65536;
  Size length = saturatingProduct(slice);
  if (hasVectors(l, slice))
    return (length > kMaxVectorSlice).is(true);
  return !(length <= kMaxScalarSlice).is(true);
}

static Condition contains(const Steps &range, Size index) {
  Condition isPastBegin = index >= range.begin;
  return isPastBegin && index < range.end;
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

  Updater updater(l, op, adaptor.getUpdates());
  auto getTarget = [&](Indices at) { return indexed.readTuple(l, at); };
  if (l.options.strategy != Strategy::Cpu)
    return updater.updateAll(adaptor.getInput(), indexed.sizes, tuples,
                             getTarget);

  Indices slice = ArrayRef(l.shape).drop_front(depth);
  // Tuples of depth 0 take no memory, so there can be very many.
  if (!tuples.empty())
    tuples[0] = select(isEmpty(join(slice, tuples)), 0, tuples[0]);
  Value result =
      l.castTo(adaptor.getInput(),
               RankedTensorType::get(getStaticShape(l.shape), l.elementType));
  if (slice.empty() && !tuples.empty()) {
    forEachPosition(
        l, ArrayRef(tuples).drop_back(), {&result}, [&](Indices line) {
          updater.updateEach(result, line, {0, tuples.back()}, getTarget);
        });
    return result;
  }
  if (prefersKernel(l, slice)) {
    forEachPosition(l, tuples, {&result}, [&](Indices position) {
      updater.updateByKernel(result, getTarget(position), position, slice);
    });
    return result;
  }

  // Each thread reads all tuples, and updates its own part of the first axis.
  Size length = multiplyAll(slice);
  Size parts = 1;
  if (depth > 0)
    parts = countParts(
        l, select(length < kMinSharedLength, 0, multiplyAll(tuples) * length));
  forEachIndependent(l, parts, {&result}, [&](Indices part) {
    Steps own = getPart(part[0], parts, depth > 0 ? l.shape[0] : 0);
    forEachPosition(l, tuples, {&result}, [&](Indices position) {
      Shape tuple = getTarget(position);
      Condition isOwn = parts.is(1) ? Condition(true) : contains(own, tuple[0]);
      ifThen(l, isOwn, {&result},
             [&] { updater.updateByLoop(result, tuple, position, slice); });
    });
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
  auto getTarget = [&](Indices at) {
    return replaceAt(at, axis, indexed.read(l, at));
  };
  Shape extents = l.sizes.getShape(adaptor.getIndices());
  if (l.options.strategy != Strategy::Cpu)
    return updater.updateAll(result, l.shape, extents, getTarget);

  // Only positions along `axis` can meet. Threads share the axes before it, and
  // a long one after it.
  Indices outer = ArrayRef(extents).take_front(axis);
  Indices inner = ArrayRef(extents).drop_front(axis);
  Size parts = 1;
  if (axis == 0 && inner.size() > 1)
    parts = min(countParts(l, multiplyAll(inner)),
                max(inner.back() / kMinSharedLength, 1));
  // The long axes of an empty tensor must not be counted through.
  Shape shares =
      join(outer, extents.size() == 1 ? 1 : select(isEmpty(inner), 0, parts));
  forEachIndependent(l, shares, {&result}, [&](Indices share) {
    Steps own = getPart(share.back(), parts, inner.back());
    forEachPosition(l, inner.drop_back(), {&result}, [&](Indices middle) {
      updater.updateEach(result, join(share.drop_back(), middle), own,
                         getTarget);
    });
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
