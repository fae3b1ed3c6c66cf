// Steps that move elements without looking at them.

#include "Data.h"
#include "Operands.h"
#include "Steps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static Value addReshape(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  int64_t rank = std::ssize(dims);
  Shape shape;
  switch (d.below(5)) {
  case 0:
    shape = d.getShape(x);
    shape.insert(shape.begin() + d.between(0, rank), 1);
    break;
  case 1:
    for (int64_t axis : llvm::seq(rank))
      if (dims[axis] != 1)
        shape.push_back(d.getDim(x, axis));
    break;
  case 2:
    // As many elements, though the axes have nothing in common.
    for (int64_t axis : d.permutation(rank))
      shape.push_back(d.getDim(x, axis));
    break;
  default:
    return toRank(d, x, std::max<int64_t>(rank + d.among({-2, -1, 1, 2}), 1));
  }
  return d.add<ReshapeOp>(x, d.toList(shape));
}

static Value addTranspose(Draft &d, Value x) {
  return d.add<TransposeOp>(x, d.permutation(std::ssize(d.getDims(x))));
}

static Value addBroadcast(Draft &d, Value x) {
  Dims from = d.getDims(x);
  int64_t rank = std::ssize(from) + d.between(0, 2);
  Dims axes = drawAxes(d, rank, std::ssize(from));
  llvm::sort(axes);
  Dims dims;
  Shape shape;
  for (int64_t axis : llvm::seq(rank)) {
    int64_t source = llvm::find(axes, axis) - axes.begin();
    bool repeats =
        source == std::ssize(from) || (from[source] == 1 && d.flag());
    dims.push_back(repeats ? d.drawSize() : from[source]);
    shape.push_back(repeats ? d.addSize(dims.back()) : d.getDim(x, source));
  }
  return d.fits(dims) ? d.add<BroadcastOp>(x, d.toList(shape), axes) : Value();
}

static Value addStridedSlice(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  Dims begin, end, strides;
  SliceMasks masks;
  auto drawBound = [&](int64_t n, int64_t likely) {
    int64_t any = d.between(-n - 2, n + 2);
    return d.among<int64_t>(
        {any, any, likely, likely, likely, d.flag() ? INT64_MAX : -INT64_MAX});
  };
  for (int64_t axis = 0; axis < std::ssize(dims);) {
    // The entries after an ellipsis count from the last axis.
    if (d.chance(10) && masks.ellipsis == 0)
      break;
    int64_t bit = int64_t(1) << begin.size();
    int64_t n = dims[axis];
    auto stride = d.among<int64_t>({1, 1, 1, -1, -1, 2, -2, 3, INT64_MAX});
    begin.push_back(drawBound(n, stride > 0 ? 1 : -2));
    end.push_back(drawBound(n, stride > 0 ? -1 : 0));
    strides.push_back(stride);
    masks.begin |= d.chance(40) ? bit : 0;
    masks.end |= d.chance(40) ? bit : 0;
    int64_t kind = d.below(8);
    if (kind == 0 && masks.ellipsis == 0) {
      masks.ellipsis = bit;
      axis = d.between(axis, std::ssize(dims));
    } else if (kind == 1) {
      masks.newAxis |= bit;
    } else {
      ++axis;
      if (kind == 2 && n > 0) {
        masks.shrinkAxis |= bit;
        begin.back() = d.between(-n, n - 1);
        strides.back() = 1;
      }
    }
  }
  Shape lists[] = {d.addSizes(begin), d.addSizes(end), d.addSizes(strides)};
  return d.add<StridedSliceOp>(x, d.toList(lists[0]), d.toList(lists[1]),
                               d.toList(lists[2]), masks);
}

/// Returns the range, and its size on the inputs.
static std::pair<SliceRange, int64_t> drawRange(Draft &d, Value x, int64_t axis,
                                                bool mayReverse) {
  int64_t n = d.getDims(x)[axis];
  Size size = d.getDim(x, axis);
  int64_t kind = d.below(10);
  if (kind < 4 || n == 0)
    return {{0, size}, n};
  if (kind == 4 && mayReverse)
    return {{size - 1, size, -1}, n};
  if (kind == 5)
    return {{d.below(2), size - 1}, n - 1};
  int64_t step = d.among({1, 1, 1, 2, 2, 3, 4, 7});
  int64_t most = (n - 1) / step + 1;
  int64_t some = d.between(1, most);
  int64_t count = d.among({most, some, some});
  int64_t span = (count - 1) * step;
  int64_t first = d.below(n - span);
  bool reverses = d.chance(30) && mayReverse;
  return {{d.addSize(reverses ? first + span : first), d.addSize(count),
           d.addSize(reverses ? -step : step)},
          count};
}

static Value addSlice(Draft &d, Value x) {
  SmallVector<SliceRange> ranges;
  for (int64_t axis : llvm::seq(std::ssize(d.getDims(x))))
    ranges.push_back(drawRange(d, x, axis, /*mayReverse=*/true).first);
  return d.add<SliceOp>(x, ranges);
}

static Value addInsertSlice(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  Shape starts, strides;
  if (d.chance(30)) {
    Dims larger;
    for (int64_t n : dims) {
      int64_t start = d.below(3), stride = d.among({1, 1, 2});
      larger.push_back(start + n * stride + d.below(2));
      starts.push_back(d.addSize(start));
      strides.push_back(d.addSize(stride));
    }
    if (!d.fits(larger))
      return {};
    return d.add<InsertSliceOp>(addOperand(d, d.getType(x), larger), x,
                                d.toList(starts), d.toList(strides));
  }
  for (auto [axis, size] : llvm::enumerate(dims)) {
    auto [range, count] = drawRange(d, x, axis, /*mayReverse=*/false);
    starts.push_back(range.start);
    strides.push_back(range.stride);
    size = count;
  }
  return d.add<InsertSliceOp>(x, addOperand(d, d.getType(x), dims),
                              d.toList(starts), d.toList(strides));
}

static Value addConcat(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (dims.empty())
    return {};
  int64_t axis = d.below(std::ssize(dims));
  SmallVector<Value> pieces = {x};
  for (int64_t count = d.among({0, 1, 1, 1, 2, 2, 4}); count > 0; --count) {
    Value piece = d.among(d.nodes);
    Dims other = d.getDims(piece);
    if (other.size() == dims.size())
      dims[axis] = other[axis];
    if (other != dims || d.flag()) {
      dims[axis] = d.drawSize();
      if (!d.fits(dims))
        continue;
      piece = addOperand(d, d.getType(x), dims);
    }
    piece = toType(d, piece, d.getType(x));
    pieces.insert(pieces.begin() + d.between(0, std::ssize(pieces)), piece);
  }
  return d.add<ConcatOp>(pieces, axis);
}

static Value addPad(Draft &d, Value x) {
  auto mode = d.chance(25) ? PadMode::Constant : drawCase<PadMode>(d);
  Dims dims = d.getDims(x), low, high;
  for (int64_t &size : dims) {
    bool grows = d.chance(60) && (size > 0 || mode == PadMode::Constant);
    for (Dims *amounts : {&low, &high})
      amounts->push_back(grows ? d.among({0, 0, 1, 1, 2, 3, 9}) : 0);
    size += low.back() + high.back();
  }
  if (!d.fits(dims))
    return {};
  Value value =
      mode == PadMode::Constant ? addOperand(d, d.getType(x), {}) : Value();
  Shape before = d.addSizes(low), after = d.addSizes(high);
  return d.add<PadOp>(x, d.toList(before), d.toList(after), mode, value);
}

static Value addTile(Draft &d, Value x) {
  Dims dims = d.getDims(x), multiples;
  for (int64_t &size : dims) {
    multiples.push_back(d.chance(3) ? 0 : d.among({1, 1, 1, 2, 2, 3, 5}));
    size *= multiples.back();
  }
  return d.fits(dims) ? d.add<TileOp>(x, d.toList(d.addSizes(multiples)))
                      : Value();
}

static Value addTensorCast(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  for (int64_t &size : dims)
    if (d.flag())
      size = ShapedType::kDynamic;
  return toTensorType(d, x, cast<TensorType>(x.getType()).clone(dims));
}

static Value addAssert(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (dims.empty())
    return {};
  int64_t axis = d.below(std::ssize(dims));
  Size size = d.getDim(x, axis);
  Value holds = d.sizes.materialize(size <= d.addSize(2 * dims[axis] + 1));
  d.add<AssertOp>(holds, "size {} is too large", d.sizes.materialize(size));
  return x;
}

ArrayRef<WeightedStep> test::getShapeSteps() {
  static constexpr WeightedStep kSteps[] = {
      {addReshape, 14},     {addTranspose, 14}, {addBroadcast, 6},
      {addStridedSlice, 7}, {addSlice, 14},     {addInsertSlice, 5},
      {addConcat, 10},      {addPad, 9},        {addTile, 4},
      {addTensorCast, 2},   {addAssert, 1}};
  return kSteps;
}
