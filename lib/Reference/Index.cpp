// What the ops that take indices from a tensor compute.

#include "Index.h"

#include "Combine.h"
#include "Elements.h"
#include "Error.h"
#include "Math.h"
#include "NativeType.h"

#include "llvm/ADT/STLExtras.h"

#include <utility>

using llvm::Expected;

namespace mlir::tx::ref {

/// The indices as `i64`, with negative ones wrapped. They address `depth` axes
/// of `input` in turn, from `firstAxis` on.
static Expected<Tensor> resolveIndices(const Tensor &input,
                                       const Tensor &indices, int64_t firstAxis,
                                       int64_t depth, bool wrapNegative) {
  Expected<Tensor> wide = cast(indices, ElementType::I64);
  Expected<Tensor> resolved = wide ? duplicate(*wide) : wide.takeError();
  if (!resolved)
    return resolved;
  for (auto [k, index] : llvm::enumerate(resolved->getElements<int64_t>())) {
    size_t axis = firstAxis + k % depth;
    int64_t n = input.getShape()[axis];
    if (index < (wrapNegative ? -n : 0) || index >= n)
      return makeIndexError(index, axis, n);
    if (index < 0)
      index += n;
  }
  return resolved;
}

static llvm::Error checkBatchSizes(const Tensor &input, const Tensor &indices,
                                   int64_t batchDims) {
  for (int64_t batch = 0; batch < batchDims; ++batch)
    if (input.getShape()[batch] != indices.getShape()[batch])
      return makeError("the input has size {} on batch axis {}, but the "
                       "indices have {}",
                       input.getShape()[batch], batch,
                       indices.getShape()[batch]);
  return llvm::Error::success();
}

/// `resolveIndices` for the ops that have an index for each element.
static Expected<Tensor> resolveElementIndices(const Tensor &input,
                                              const Tensor &indices,
                                              int64_t axis, bool wrapNegative) {
  for (auto [other, n, size] :
       llvm::enumerate(input.getShape(), indices.getShape()))
    if (std::cmp_not_equal(other, axis) && size > n)
      return makeError("indices have size {} on axis {}, but the input only {}",
                       size, other, n);
  return resolveIndices(input, indices, axis, 1, wrapNegative);
}

/// Appends the tuple at `position` of `indices`, whose last axis holds it.
static void appendTuple(SmallVectorImpl<int64_t> &to, const Tensor &indices,
                        Position position) {
  SmallVector<int64_t> entry(position);
  entry.push_back(0);
  for (; entry.back() < indices.getShape().back(); ++entry.back())
    to.push_back(elementAt<int64_t>(indices, entry));
}

Expected<Tensor> gather(const Tensor &input, const Tensor &indices,
                        int64_t axis, int64_t batchDims, bool wrapNegative) {
  if (llvm::Error error = checkBatchSizes(input, indices, batchDims))
    return error;
  Expected<Tensor> resolved =
      resolveIndices(input, indices, axis, 1, wrapNegative);
  if (!resolved)
    return resolved;

  ArrayRef<int64_t> inputShape = input.getShape();
  ArrayRef<int64_t> picked = indices.getShape().drop_front(batchDims);
  SmallVector<int64_t> shape(inputShape.take_front(axis));
  llvm::append_range(shape, picked);
  llvm::append_range(shape, inputShape.drop_front(axis + 1));

  SmallVector<int64_t> which;
  SmallVector<int64_t> from;
  return copyElements(input.getElementType(), shape, [&](Position at) {
    which.assign(at.take_front(batchDims));
    llvm::append_range(which, at.slice(axis, picked.size()));
    from.assign(at.take_front(axis));
    from.push_back(elementAt<int64_t>(*resolved, which));
    llvm::append_range(from, at.drop_front(axis + picked.size()));
    return locate(input, from);
  });
}

Expected<Tensor> gatherNd(const Tensor &input, const Tensor &indices,
                          int64_t batchDims, bool wrapNegative) {
  if (llvm::Error error = checkBatchSizes(input, indices, batchDims))
    return error;
  int64_t depth = indices.getShape().back();
  Expected<Tensor> resolved =
      resolveIndices(input, indices, batchDims, depth, wrapNegative);
  if (!resolved)
    return resolved;

  ArrayRef<int64_t> tuples = indices.getShape().drop_back();
  SmallVector<int64_t> shape(tuples);
  llvm::append_range(shape, input.getShape().drop_front(batchDims + depth));
  SmallVector<int64_t> from;
  return copyElements(input.getElementType(), shape, [&](Position at) {
    from.assign(at.take_front(batchDims));
    appendTuple(from, *resolved, at.take_front(tuples.size()));
    llvm::append_range(from, at.drop_front(tuples.size()));
    return locate(input, from);
  });
}

Expected<Tensor> gatherElements(const Tensor &input, const Tensor &indices,
                                int64_t axis, bool wrapNegative) {
  Expected<Tensor> resolved =
      resolveElementIndices(input, indices, axis, wrapNegative);
  if (!resolved)
    return resolved;
  SmallVector<int64_t> from;
  return copyElements(input.getElementType(), indices.getShape(),
                      [&](Position at) {
                        from.assign(at);
                        from[axis] = elementAt<int64_t>(*resolved, at);
                        return locate(input, from);
                      });
}

static llvm::Error checkUpdateSizes(const Tensor &updates,
                                    ArrayRef<int64_t> shape) {
  for (auto [axis, size, needed] : llvm::enumerate(updates.getShape(), shape))
    if (size != needed)
      return makeError("updates have size {} on axis {}, but need {}", size,
                       axis, needed);
  return llvm::Error::success();
}

/// A copy of `input`, with each update combined into the position that
/// `getTarget` gives for its own.
static Expected<Tensor> scatter(const Tensor &input, const Tensor &updates,
                                Combiner combiner,
                                function_ref<Position(Position)> getTarget) {
  Expected<Tensor> result = duplicate(input);
  if (!result)
    return result;
  auto applyUpdates = [&]<typename T>(T, auto step) -> Expected<Tensor> {
    forEachPosition(updates.getShape(), [&](Position at) {
      T &element = elementAt<T>(*result, getTarget(at));
      T update = elementAt<T>(updates, at);
      element = combiner == Combiner::Replace ? update : step(element, update);
    });
    return *result;
  };
  ElementType type = input.getElementType();
  if (isHalf(type))
    return applyUpdates(uint16_t(), [&](uint16_t a, uint16_t b) {
      return toHalf(combine(combiner, fromHalf(a, type), fromHalf(b, type)),
                    type);
    });
  if (type == ElementType::I1 && combiner == Combiner::Sum)
    combiner = Combiner::Max;
  return withNativeType(type, [&]<typename T>(T) {
    return applyUpdates(T(), [&](T a, T b) { return combine(combiner, a, b); });
  });
}

Expected<Tensor> scatterNd(const Tensor &input, const Tensor &indices,
                           const Tensor &updates, Combiner combiner,
                           bool wrapNegative) {
  int64_t depth = indices.getShape().back();
  ArrayRef<int64_t> tuples = indices.getShape().drop_back();
  SmallVector<int64_t> shape(tuples);
  llvm::append_range(shape, input.getShape().drop_front(depth));
  if (llvm::Error error = checkUpdateSizes(updates, shape))
    return error;
  Expected<Tensor> resolved =
      resolveIndices(input, indices, 0, depth, wrapNegative);
  if (!resolved)
    return resolved;
  SmallVector<int64_t> to;
  return scatter(input, updates, combiner, [&](Position at) {
    to.clear();
    appendTuple(to, *resolved, at.take_front(tuples.size()));
    llvm::append_range(to, at.drop_front(tuples.size()));
    return Position(to);
  });
}

Expected<Tensor> scatterElements(const Tensor &input, const Tensor &indices,
                                 const Tensor &updates, Combiner combiner,
                                 int64_t axis, bool wrapNegative) {
  if (llvm::Error error = checkUpdateSizes(updates, indices.getShape()))
    return error;
  Expected<Tensor> resolved =
      resolveElementIndices(input, indices, axis, wrapNegative);
  if (!resolved)
    return resolved;
  SmallVector<int64_t> to;
  return scatter(input, updates, combiner, [&](Position at) {
    to.assign(at);
    to[axis] = elementAt<int64_t>(*resolved, at);
    return Position(to);
  });
}

Expected<Tensor> invertPermutation(const Tensor &input) {
  constexpr int64_t kUnseen = -1;
  Expected<Tensor> wide = cast(input, ElementType::I64);
  if (!wide)
    return wide;
  Expected<Tensor> result = computeElements<int64_t>(
      ElementType::I64, input.getShape(), [](Position) { return kUnseen; });
  if (!result)
    return result;
  MutableArrayRef<int64_t> inverse = result->getElements<int64_t>();
  int64_t n = input.getNumElements();
  for (auto [position, value] : llvm::enumerate(wide->getElements<int64_t>())) {
    if (value < 0 || value >= n)
      return makeError("value {} is out of range for a permutation of size {}",
                       value, n);
    if (inverse[value] != kUnseen)
      return makeError("value {} is repeated, at positions {} and {}", value,
                       inverse[value], position);
    inverse[value] = static_cast<int64_t>(position);
  }
  return cast(*result, input.getElementType());
}

Expected<Tensor> extract(const Tensor &input, Position position) {
  for (auto [axis, index, n] : llvm::enumerate(position, input.getShape()))
    if (index < 0 || index >= n)
      return makeIndexError(index, axis, n);
  return copyElements(input.getElementType(), {},
                      [&](Position) { return locate(input, position); });
}

} // namespace mlir::tx::ref
