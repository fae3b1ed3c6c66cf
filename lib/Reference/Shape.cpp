// What the ops that create or move elements compute.

#include "Shape.h"

#include "Elements.h"
#include "Error.h"
#include "Math.h"
#include "Strided.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <optional>

using llvm::Expected;

namespace mlir::tx::ref {

/// How many elements apart the neighbours on each axis are. All 0 if there are
/// none, since the other sizes may then have any product.
static SmallVector<int64_t> getSteps(const Tensor &tensor) {
  SmallVector<int64_t> steps(tensor.getRank());
  int64_t step = tensor.getNumElements() == 0 ? 0 : 1;
  for (size_t axis = steps.size(); axis-- > 0;)
    steps[axis] = std::exchange(step, step * tensor.getShape()[axis]);
  return steps;
}

Expected<Tensor> iota(ElementType type, ArrayRef<int64_t> sizes, int64_t axis) {
  Expected<Tensor> indices = computeElements<int64_t>(
      ElementType::I64, sizes, [&](Position at) { return at[axis]; });
  return indices ? cast(*indices, type) : indices.takeError();
}

Expected<Tensor> reshape(const Tensor &input, ArrayRef<int64_t> sizes) {
  Expected<int64_t> count = countElements(sizes);
  if (!count)
    return count.takeError();
  if (*count != input.getNumElements())
    return makeError("cannot reshape {} elements to {}", input.getNumElements(),
                     *count);
  return input.withShape(sizes);
}

Expected<Tensor> transpose(const Tensor &input, ArrayRef<int64_t> permutation) {
  SmallVector<int64_t> inputSteps = getSteps(input);
  SmallVector<int64_t> shape, steps;
  for (int64_t from : permutation) {
    shape.push_back(input.getShape()[from]);
    steps.push_back(inputSteps[from]);
  }
  return copyStrided(input.getElementType(), shape, input.getData(), steps);
}

Expected<Tensor> broadcast(const Tensor &input, ArrayRef<int64_t> sizes,
                           ArrayRef<int64_t> axes) {
  if (llvm::Error error = countElements(sizes).takeError())
    return error;
  for (auto [axis, size] : llvm::enumerate(input.getShape()))
    if (size != 1 && size != sizes[axes[axis]])
      return makeError("cannot broadcast axis {} of size {} to size {}", axis,
                       size, sizes[axes[axis]]);
  SmallVector<int64_t> steps(sizes.size(), 0);
  for (auto [axis, size, step] :
       llvm::zip_equal(axes, input.getShape(), getSteps(input)))
    steps[axis] = size == 1 ? 0 : step;
  return copyStrided(input.getElementType(), sizes, input.getData(), steps);
}

static llvm::Error checkRanges(const Tensor &input, ArrayRef<int64_t> starts,
                               ArrayRef<int64_t> sizes,
                               ArrayRef<int64_t> strides) {
  if (llvm::Error error = countElements(sizes).takeError())
    return error;
  for (auto [axis, n, start, size, stride] :
       llvm::enumerate(input.getShape(), starts, sizes, strides)) {
    if (stride == 0)
      return makeError("the stride of axis {} is 0", axis);
    if (size == 0)
      continue;
    std::optional<int64_t> last = llvm::checkedMulAdd(size - 1, stride, start);
    if (!last || std::min(start, *last) < 0 || std::max(start, *last) >= n)
      return makeError("start {}, size {} and stride {} are out of range for "
                       "axis {} of size {}",
                       start, size, stride, axis, n);
  }
  return llvm::Error::success();
}

Expected<Tensor> slice(const Tensor &input, ArrayRef<int64_t> starts,
                       ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides) {
  if (llvm::Error error = checkRanges(input, starts, sizes, strides))
    return error;
  if (llvm::is_contained(sizes, 0))
    return Tensor::allocate(input.getElementType(), sizes);
  SmallVector<int64_t> steps = getSteps(input);
  // A stride that is never taken may be of any size.
  for (auto [step, size, stride] : llvm::zip_equal(steps, sizes, strides))
    step *= size == 1 ? 0 : stride;
  return copyStrided(input.getElementType(), sizes, locate(input, starts),
                     steps);
}

llvm::Error overwriteSlice(const Tensor &target, const Tensor &update,
                           ArrayRef<int64_t> starts,
                           ArrayRef<int64_t> strides) {
  for (auto [axis, stride] : llvm::enumerate(strides))
    if (stride <= 0)
      return makeError("stride {} of axis {} is not positive", stride, axis);
  if (llvm::Error error =
          checkRanges(target, starts, update.getShape(), strides))
    return error;
  SmallVector<int64_t> to(target.getRank());
  forEachPosition(update.getShape(), [&](Position at) {
    for (size_t axis = 0; axis < to.size(); ++axis)
      to[axis] = starts[axis] + at[axis] * strides[axis];
    std::copy_n(locate(update, at), getByteWidth(target.getElementType()),
                locate(target, to));
  });
  return llvm::Error::success();
}

Expected<Tensor> insertSlice(const Tensor &input, const Tensor &update,
                             ArrayRef<int64_t> starts,
                             ArrayRef<int64_t> strides) {
  Expected<Tensor> result = duplicate(input);
  if (!result)
    return result;
  if (llvm::Error error = overwriteSlice(*result, update, starts, strides))
    return error;
  return result;
}

/// The first index and the length of Python's `begin:end:stride` on an axis of
/// size `n`.
static std::pair<int64_t, int64_t> resolveRange(std::optional<int64_t> begin,
                                                std::optional<int64_t> end,
                                                int64_t stride, int64_t n) {
  int64_t direction = stride > 0 ? 1 : -1;
  int64_t front = stride > 0 ? 0 : n - 1;
  int64_t pastBack = stride > 0 ? n : -1;
  auto resolve = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + n : bound, std::min(front, pastBack),
                      std::max(front, pastBack));
  };
  int64_t first = begin ? resolve(*begin) : front;
  int64_t last = (end ? resolve(*end) : pastBack) - direction;
  if ((last - first) * direction < 0)
    return {0, 0};
  return {first, (last - first) / stride + 1};
}

Expected<Tensor> stridedSlice(const Tensor &input, ArrayRef<int64_t> begin,
                              ArrayRef<int64_t> end, ArrayRef<int64_t> strides,
                              const SliceMasks &masks) {
  // An axis that no entry narrows is taken whole.
  SmallVector<int64_t> starts(input.getRank(), 0);
  SmallVector<int64_t> sizes(input.getShape());
  SmallVector<int64_t> steps(input.getRank(), 1);
  SmallVector<int64_t> resultShape;
  size_t axis = 0;
  for (size_t entry = 0; entry < begin.size(); ++entry) {
    auto isSet = [&](int64_t mask) { return ((mask >> entry) & 1) != 0; };
    if (isSet(masks.ellipsis)) {
      size_t laterEntries = begin.size() - entry - 1;
      size_t laterNewAxes =
          llvm::popcount(static_cast<uint64_t>(masks.newAxis) >> (entry + 1));
      while (axis + laterEntries - laterNewAxes < sizes.size())
        resultShape.push_back(sizes[axis++]);
      continue;
    }
    if (isSet(masks.newAxis)) {
      resultShape.push_back(1);
      continue;
    }
    int64_t n = input.getShape()[axis];
    if (isSet(masks.shrinkAxis)) {
      if (strides[entry] <= 0)
        return makeError("stride {} of the index in entry {} is not positive",
                         strides[entry], entry);
      if (begin[entry] < -n || begin[entry] >= n)
        return makeIndexError(begin[entry], axis, n);
      starts[axis] = begin[entry] < 0 ? begin[entry] + n : begin[entry];
      sizes[axis++] = 1;
      continue;
    }
    if (strides[entry] == 0)
      return makeError("the stride of entry {} is 0", entry);
    std::tie(starts[axis], sizes[axis]) = resolveRange(
        isSet(masks.begin) ? std::nullopt : std::optional(begin[entry]),
        isSet(masks.end) ? std::nullopt : std::optional(end[entry]),
        strides[entry], n);
    steps[axis] = strides[entry];
    resultShape.push_back(sizes[axis++]);
  }
  llvm::append_range(resultShape, llvm::drop_begin(sizes, axis));
  Expected<Tensor> sliced = slice(input, starts, sizes, steps);
  return sliced ? reshape(*sliced, resultShape) : sliced.takeError();
}

Expected<Tensor> concat(ArrayRef<Tensor> inputs, int64_t axis) {
  SmallVector<int64_t> shape(inputs.front().getShape());
  SmallVector<int64_t> offsets;
  shape[axis] = 0;
  for (auto [number, input] : llvm::enumerate(inputs)) {
    for (int64_t other = 0; other < input.getRank(); ++other)
      if (other != axis && input.getShape()[other] != shape[other])
        return makeError("input {} has size {} on axis {}, but input 0 has {}",
                         number, input.getShape()[other], other, shape[other]);
    offsets.push_back(shape[axis]);
    shape[axis] += input.getShape()[axis];
    if (llvm::Error error = countElements(shape).takeError())
      return error;
  }
  SmallVector<int64_t> from;
  return copyElements(inputs.front().getElementType(), shape, [&](Position at) {
    size_t number = llvm::upper_bound(offsets, at[axis]) - offsets.begin() - 1;
    from.assign(at);
    from[axis] -= offsets[number];
    return locate(inputs[number], from);
  });
}

/// The index in `[0, n)` that stands in for `j`, which is outside.
static int64_t mapOutsideIndex(PadMode mode, int64_t j, int64_t n) {
  auto phase = [&](int64_t period) { return (j % period + period) % period; };
  switch (mode) {
  case PadMode::Edge:
    return j < 0 ? 0 : n - 1;
  case PadMode::Reflect: {
    int64_t u = n == 1 ? 0 : phase(2 * n - 2);
    return u < n ? u : 2 * n - 2 - u;
  }
  case PadMode::Symmetric: {
    int64_t u = phase(2 * n);
    return u < n ? u : 2 * n - 1 - u;
  }
  case PadMode::Wrap:
    return phase(n);
  case PadMode::Constant:
    break;
  }
  llvm_unreachable("constant padding reads no element");
}

Expected<Tensor> pad(const Tensor &input, ArrayRef<int64_t> low,
                     ArrayRef<int64_t> high, PadMode mode,
                     const Tensor *value) {
  SmallVector<int64_t> shape;
  for (auto [axis, n] : llvm::enumerate(input.getShape())) {
    for (int64_t amount : {low[axis], high[axis]}) {
      if (amount < 0)
        return makeError("amount {} on axis {} is negative", amount, axis);
      if (amount > kMaxSize)
        return makeError("amount {} on axis {} exceeds 2^59", amount, axis);
      if (amount > 0 && n == 0 && mode != PadMode::Constant)
        return makeError("{} mode cannot extend the empty axis {} by {}",
                         stringifyPadMode(mode), axis, amount);
    }
    shape.push_back(low[axis] + n + high[axis]);
  }
  SmallVector<int64_t> from(shape.size());
  return copyElements(input.getElementType(), shape, [&](Position at) {
    for (size_t axis = 0; axis < from.size(); ++axis) {
      int64_t n = input.getShape()[axis];
      int64_t j = at[axis] - low[axis];
      bool inside = j >= 0 && j < n;
      if (!inside && mode == PadMode::Constant)
        return value->getData();
      from[axis] = inside ? j : mapOutsideIndex(mode, j, n);
    }
    return locate(input, from);
  });
}

Expected<Tensor> tile(const Tensor &input, ArrayRef<int64_t> multiples) {
  SmallVector<int64_t> shape;
  for (auto [axis, n, multiple] :
       llvm::enumerate(input.getShape(), multiples)) {
    if (multiple < 0)
      return makeError("multiple {} of axis {} is negative", multiple, axis);
    if (n > 0 && multiple > kMaxSize / n)
      return makeError("{} times size {} of axis {} exceeds 2^59", multiple, n,
                       axis);
    shape.push_back(n * multiple);
  }
  SmallVector<int64_t> from(shape.size());
  return copyElements(input.getElementType(), shape, [&](Position at) {
    for (size_t axis = 0; axis < from.size(); ++axis)
      from[axis] = at[axis] % input.getShape()[axis];
    return locate(input, from);
  });
}

} // namespace mlir::tx::ref
