// Composes views.

#include "ViewMap.h"

using namespace mlir;
using namespace mlir::tx;

ViewMap::ViewMap(ArrayRef<SizeExpr> source) : source(source), shape(source) {
  join(Factors{{multiplyAll(source), 1}});
}

void ViewMap::join(ArrayRef<Factors> groups) {
  Factors joined;
  for (const Factors &group : groups) {
    for (Factor factor : group) {
      if (factor.size == 1)
        continue;
      factor.reversed &= factor.stride != 0;
      if (!joined.empty() && joined.back().reversed == factor.reversed &&
          joined.back().stride == factor.stride * factor.size)
        factor.size = factor.size * joined.pop_back_val().size;
      joined.push_back(factor);
    }
  }
  factors = std::move(joined);
}

std::optional<SmallVector<Factors>>
ViewMap::split(ArrayRef<SizeExpr> sizes) const {
  Factors pending(llvm::reverse(factors));
  SmallVector<Factors> groups;
  for (SizeExpr missing : sizes) {
    Factors &group = groups.emplace_back();
    while (missing != 1) {
      if (pending.empty())
        return std::nullopt;
      Factor &next = pending.back();
      if (std::optional<SizeExpr> rest = missing.divideExactly(next.size)) {
        missing = *rest;
        group.push_back(pending.pop_back_val());
        continue;
      }
      std::optional<SizeExpr> inner = next.size.divideExactly(missing);
      if (!inner)
        return std::nullopt;
      group.push_back({missing, next.stride * *inner, next.reversed});
      next.size = *inner;
      missing = 1;
    }
  }
  return groups;
}

/// The factors before, of, and after the axes `[begin, end)`.
std::optional<SmallVector<Factors>> ViewMap::splitAround(size_t begin,
                                                         size_t end) const {
  ArrayRef<SizeExpr> sizes = shape;
  return split({multiplyAll(sizes.take_front(begin)),
                multiplyAll(sizes.slice(begin, end - begin)),
                multiplyAll(sizes.drop_front(end))});
}

LogicalResult ViewMap::transpose(ArrayRef<int64_t> permutation) {
  // Axes that stay neighbours move as one, so no factor need end between them.
  SmallVector<int64_t> previous(shape.size(), -1);
  SmallVector<int64_t> order = llvm::filter_to_vector(
      permutation, [&](int64_t axis) { return shape[axis] != 1; });
  for (auto [before, axis] :
       llvm::zip(order, llvm::drop_begin(order, !order.empty())))
    previous[axis] = before;

  SizeExprs runs;
  SmallVector<int64_t> runOf(shape.size(), -1);
  int64_t last = -1;
  for (int64_t axis : llvm::seq(std::ssize(shape))) {
    if (shape[axis] == 1)
      continue;
    if (last >= 0 && previous[axis] == last) {
      runs.back() = runs.back() * shape[axis];
    } else {
      runOf[axis] = std::ssize(runs);
      runs.push_back(shape[axis]);
    }
    last = axis;
  }
  std::optional<SmallVector<Factors>> groups = split(runs);
  if (!groups)
    return failure();
  SmallVector<Factors> moved;
  for (int64_t axis : order)
    if (runOf[axis] >= 0)
      moved.push_back((*groups)[runOf[axis]]);
  join(moved);
  return success();
}

void ViewMap::cut(Factor &factor, int64_t start, int64_t size, int64_t stride) {
  SizeExpr lowest =
      factor.reversed ? factor.size - 1 - (start + (size - 1) * stride) : start;
  if (SizeExpr offset = lowest * factor.stride; offset != 0)
    offsets.push_back(offset);
  factor.size = size;
  factor.stride = factor.stride * (size == 1 ? 1 : stride);
}

/// Takes a forward range of a static axis, digit by digit from the innermost.
LogicalResult ViewMap::cut(Factors &axis, int64_t start, int64_t size,
                           int64_t stride) {
  for (Factor &factor : llvm::reverse(axis)) {
    std::optional<int64_t> length = factor.size.getConstant();
    if (!length)
      return failure();
    int64_t digit = start % *length;
    start /= *length;
    if (digit + (size - 1) * stride < *length) {
      cut(factor, digit, std::exchange(size, 1), stride);
    } else if (stride % *length == 0) {
      cut(factor, digit, 1, 1);
      stride /= *length;
    } else if (int64_t each = *length / stride;
               *length % stride == 0 && digit < stride && size % each == 0) {
      cut(factor, digit, each, std::exchange(stride, 1));
      size /= each;
    } else {
      return failure();
    }
  }
  return success();
}

LogicalResult ViewMap::slice(const ViewStep &step) {
  auto isWhole = [&](size_t axis) { return step.shape[axis] == shape[axis]; };
  for (size_t axis = 0, end = 1; axis < shape.size(); axis = end++) {
    int64_t stride = step.numbers[axis];
    if (isWhole(axis) && stride > 0)
      continue;
    // Neighbouring flips are one flip.
    while (isWhole(axis) && end < shape.size() && isWhole(end) &&
           (step.numbers[end] < 0 || shape[end] == 1))
      ++end;
    std::optional<SmallVector<Factors>> groups = splitAround(axis, end);
    if (!groups)
      return failure();
    if (!isWhole(axis)) {
      int64_t size = *step.shape[axis].getConstant();
      int64_t lowest = *step.amounts[axis].getConstant() +
                       std::min<int64_t>(0, (size - 1) * stride);
      if (failed(cut((*groups)[1], lowest, size, std::abs(stride))))
        return failure();
      shape[axis] = size;
    }
    for (Factor &factor : (*groups)[1])
      factor.reversed ^= stride < 0;
    join(*groups);
  }
  return success();
}

LogicalResult ViewMap::repeat(size_t axis, const SizeExpr &count) {
  if (count == 1)
    return success();
  std::optional<SmallVector<Factors>> groups = splitAround(axis, axis);
  if (!groups)
    return failure();
  (*groups)[1] = {{count, 0}};
  join(*groups);
  shape[axis] = shape[axis] * count;
  return success();
}

LogicalResult ViewMap::apply(const ViewStep &step) {
  SizeExprs counts = step.amounts;
  if (step.kind == ViewStep::Broadcast) {
    // A tile, once the new axes are there with size 1.
    SizeExprs expanded(step.shape.size(), 1);
    counts = step.shape;
    for (auto [size, axis] : llvm::zip_equal(shape, step.numbers))
      if (size != 1)
        std::swap(expanded[axis], counts[axis]);
    shape = expanded;
  }
  if (step.kind == ViewStep::Broadcast || step.kind == ViewStep::Tile)
    for (auto [axis, count] : llvm::enumerate(counts))
      if (failed(repeat(axis, count)))
        return failure();
  if ((step.kind == ViewStep::Transpose && failed(transpose(step.numbers))) ||
      (step.kind == ViewStep::Slice && failed(slice(step))))
    return failure();
  shape = step.shape;
  return success();
}
