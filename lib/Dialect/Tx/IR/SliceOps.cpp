// Shape rules and evaluation of `tx.strided_slice`, `tx.slice` and
// `tx.insert_slice`.

#include "Detail.h"
#include "OperandReader.h"
#include "Reference/Shape.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::checkList;

static LogicalResult checkSpec(SizeBuilder &b, StridedSliceOp::Adaptor op) {
  int64_t length = std::ssize(op.getStaticBegin());
  if (failed(checkList(b, "begin", op.getStaticBegin(), op.getBegin())) ||
      failed(checkList(b, "end", op.getStaticEnd(), op.getEnd(), length)) ||
      failed(checkList(b, "strides", op.getStaticStrides(), op.getStrides(),
                       length)))
    return failure();
  if (length > 63)
    return b.fail("has " + Twine(length) + " entries, but masks hold 63");

  const std::pair<StringRef, int64_t> masks[] = {
      {"begin_mask", op.getBeginMask()},
      {"end_mask", op.getEndMask()},
      {"ellipsis_mask", op.getEllipsisMask()},
      {"new_axis_mask", op.getNewAxisMask()},
      {"shrink_axis_mask", op.getShrinkAxisMask()}};
  for (auto [name, mask] : masks)
    if (mask >> length != 0)
      return b.fail(name + " " + Twine(mask) + " has a bit past the " +
                    Twine(length) + " entries");
  if (llvm::popcount(static_cast<uint64_t>(op.getEllipsisMask())) > 1)
    return b.fail("ellipsis_mask " + Twine(op.getEllipsisMask()) +
                  " has more than one ellipsis");
  return success();
}

static SliceRange normalizeIndex(SizeBuilder &b, Size index, Size stride,
                                 Size n, int64_t axis) {
  b.require(stride > 0, "stride {} of the index on axis {} is not positive",
            {stride, axis});
  b.require(index >= -n && index < n,
            "index {} is out of range for axis {} of size {}",
            {index, axis, n});
  // An index below -n stays as it is, so that a slice would report it too.
  return {index + select(index < 0 && index >= -n, n, 0), 1, 1};
}

FailureOr<NormalizedSlice> StridedSliceOp::normalize(SizeBuilder &b,
                                                     Adaptor op) {
  if (failed(checkSpec(b, op)))
    return failure();
  int64_t length = std::ssize(op.getStaticBegin());
  int64_t rank = getRank(op.getInput());
  int64_t taken = length - llvm::popcount(static_cast<uint64_t>(
                               op.getEllipsisMask() | op.getNewAxisMask()));
  if (taken > rank)
    return b.fail("has " + Twine(taken) +
                  " ranges and indices for an input of rank " + Twine(rank));

  Shape input = b.getShape(op.getInput());
  Shape begin = b.get(op.getStaticBegin(), op.getBegin());
  Shape end = b.get(op.getStaticEnd(), op.getEnd());
  Shape strides = b.get(op.getStaticStrides(), op.getStrides());

  NormalizedSlice slice;
  auto keepAxis = [&](const SliceRange &range) {
    slice.ranges.push_back(range);
    slice.shape.push_back(range.size);
  };
  auto takeEllipsis = [&] {
    for (Size n : ArrayRef(input).slice(slice.ranges.size(), rank - taken))
      keepAxis({0, n, 1});
  };
  for (int64_t k : llvm::seq(length)) {
    auto has = [k](int64_t mask) { return (mask >> k & 1) != 0; };
    auto bound = [&](Size value, int64_t openMask) {
      return has(openMask) ? std::nullopt : std::optional(value);
    };
    int64_t axis = std::ssize(slice.ranges);
    if (has(op.getEllipsisMask())) {
      takeEllipsis();
    } else if (has(op.getNewAxisMask())) {
      slice.shape.push_back(1);
    } else if (has(op.getShrinkAxisMask())) {
      slice.ranges.push_back(
          normalizeIndex(b, begin[k], strides[k], input[axis], axis));
    } else {
      b.require(strides[k] != 0, "stride of axis {} is 0", {axis});
      keepAxis(normalizeRange(input[axis], bound(begin[k], op.getBeginMask()),
                              bound(end[k], op.getEndMask()), strides[k]));
    }
  }
  if (op.getEllipsisMask() == 0)
    takeEllipsis();
  return slice;
}

FailureOr<Shape> StridedSliceOp::inferShape(SizeBuilder &b, Adaptor op) {
  FailureOr<NormalizedSlice> slice = normalize(b, op);
  if (failed(slice))
    return failure();
  return slice->shape;
}

llvm::Expected<Tensor> StridedSliceOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::stridedSlice(operands[0],
                           reader.getList(getStaticBegin(), getBegin()),
                           reader.getList(getStaticEnd(), getEnd()),
                           reader.getList(getStaticStrides(), getStrides()),
                           {.begin = getBeginMask(),
                            .end = getEndMask(),
                            .ellipsis = getEllipsisMask(),
                            .newAxis = getNewAxisMask(),
                            .shrinkAxis = getShrinkAxisMask()});
}

SmallVector<SliceRange> SliceOp::getRanges(SizeBuilder &b, Adaptor op) {
  SmallVector<SliceRange> ranges;
  for (auto [start, size, stride] :
       llvm::zip_equal(b.get(op.getStaticStarts(), op.getStarts()),
                       b.get(op.getStaticSizes(), op.getSizes()),
                       b.get(op.getStaticStrides(), op.getStrides())))
    ranges.push_back({start, size, stride});
  return ranges;
}

FailureOr<Shape> SliceOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t rank = getRank(op.getInput());
  if (failed(
          checkList(b, "starts", op.getStaticStarts(), op.getStarts(), rank)) ||
      failed(checkList(b, "sizes", op.getStaticSizes(), op.getSizes(), rank)) ||
      failed(checkList(b, "strides", op.getStaticStrides(), op.getStrides(),
                       rank)))
    return failure();
  Shape shape;
  for (const SliceRange &range : getRanges(b, op)) {
    int64_t axis = std::ssize(shape);
    requireInBounds(b, range, b.getDim(op.getInput(), axis), axis);
    shape.push_back(range.size);
  }
  return shape;
}

llvm::Expected<Tensor> SliceOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::slice(operands[0], reader.getList(getStaticStarts(), getStarts()),
                    reader.getList(getStaticSizes(), getSizes()),
                    reader.getList(getStaticStrides(), getStrides()));
}

SmallVector<SliceRange> InsertSliceOp::getRanges(SizeBuilder &b, Adaptor op) {
  SmallVector<SliceRange> ranges;
  for (auto [axis, start, stride] :
       llvm::enumerate(b.get(op.getStaticStarts(), op.getStarts()),
                       b.get(op.getStaticStrides(), op.getStrides())))
    ranges.push_back(
        {start, b.getDim(op.getUpdate(), static_cast<int64_t>(axis)), stride});
  return ranges;
}

FailureOr<Shape> InsertSliceOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t rank = getRank(op.getInput());
  if (getRank(op.getUpdate()) != rank)
    return b.fail("update has rank " + Twine(getRank(op.getUpdate())) +
                  ", but the input has rank " + Twine(rank));
  if (failed(
          checkList(b, "starts", op.getStaticStarts(), op.getStarts(), rank)) ||
      failed(checkList(b, "strides", op.getStaticStrides(), op.getStrides(),
                       rank)))
    return failure();
  Shape shape = b.getShape(op.getInput());
  SmallVector<SliceRange> ranges = getRanges(b, op);
  for (int64_t axis : llvm::seq(rank)) {
    Size stride = ranges[axis].stride;
    b.require(stride > 0, "stride {} of axis {} is not positive",
              {stride, axis});
    requireInBounds(b, ranges[axis], shape[axis], axis);
  }
  return shape;
}

llvm::Expected<Tensor> InsertSliceOp::evaluate(ArrayRef<Tensor> operands) {
  detail::OperandReader reader(operands);
  return ref::insertSlice(operands[0], operands[1],
                          reader.getList(getStaticStarts(), getStarts()),
                          reader.getList(getStaticStrides(), getStrides()));
}
