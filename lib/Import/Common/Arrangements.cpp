// The compositions that drop, add, join, cut and shuffle axes.

#include "Compositions.h"
#include "Layers.h"

using namespace mlir;
using namespace mlir::tx;

Value tx::squeeze(GraphBuilder &b, Value input, ArrayRef<int64_t> axes) {
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> dropped = wrapAxes(b, axes, getRank(input));
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(b.getShape(input))) {
    if (llvm::is_contained(dropped, int64_t(axis)))
      b.require(size == 1,
                "cannot squeeze axis " + Twine(axis) + ", whose size is {}",
                {size});
    else
      shape.push_back(size);
  }
  return reshape(b, input, shape);
}

Value tx::squeezeAll(GraphBuilder &b, Value input) {
  if (b.hasFailed())
    return {};
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(b.getShape(input)))
    if (b.getConstantSize(size, "the size of axis " + Twine(axis)) != 1)
      shape.push_back(size);
  return reshape(b, input, shape);
}

Value tx::unsqueeze(GraphBuilder &b, Value input, ArrayRef<int64_t> axes) {
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> added =
      wrapAxes(b, axes, getRank(input) + std::ssize(axes));
  llvm::sort(added);
  Shape shape = b.getShape(input);
  for (int64_t axis : added)
    shape.insert(shape.begin() + axis, 1);
  return reshape(b, input, shape);
}

Value tx::flatten(GraphBuilder &b, Value input) {
  return b.hasFailed() ? Value()
                       : reshape(b, input, multiplyAll(b.getShape(input)));
}

Value tx::takeAt(GraphBuilder &b, Value input, int64_t axis, Size index) {
  return squeeze(b, sliceAxis(b, input, axis, index, 1), axis);
}

Value tx::concat(GraphBuilder &b, ArrayRef<Value> inputs, int64_t axis) {
  if (b.hasFailed())
    return {};
  if (inputs.empty())
    return b.fail("there is no tensor to join");
  axis = wrapAxis(b, axis, getRank(inputs.front()));
  if (inputs.size() == 1 && !b.hasFailed())
    return inputs.front();
  return b.create<ConcatOp>(ValueRange(inputs), axis);
}

Value tx::stack(GraphBuilder &b, ArrayRef<Value> inputs, int64_t axis) {
  return concat(b,
                llvm::map_to_vector(
                    inputs, [&](Value x) { return unsqueeze(b, x, axis); }),
                axis);
}

SmallVector<Value> tx::split(GraphBuilder &b, Value input, int64_t axis,
                             ArrayRef<Size> sizes) {
  if (!b.hasFailed())
    axis = wrapAxis(b, axis, getRank(input));
  if (!b.hasFailed()) {
    Size sum = llvm::accumulate(sizes, Size(0), std::plus());
    Size total = b.getShape(input)[axis];
    b.require(sum == total, "the parts add up to {}, but the axis has size {}",
              {sum, total});
  }
  SmallVector<Value> pieces;
  Size start = 0;
  for (Size size : sizes) {
    pieces.push_back(sliceAxis(b, input, axis, start, size));
    start = start + size;
  }
  return pieces;
}

SmallVector<Value> tx::unstack(GraphBuilder &b, Value input, int64_t axis,
                               int64_t count) {
  return llvm::map_to_vector(
      split(b, input, axis, Shape(count, 1)),
      [&](Value piece) { return squeeze(b, piece, axis); });
}

Value tx::flip(GraphBuilder &b, Value input, ArrayRef<int64_t> axes) {
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  Shape starts(shape.size(), 0);
  Shape strides(shape.size(), 1);
  for (int64_t axis : wrapAxes(b, axes, getRank(input))) {
    starts[axis] = shape[axis] - 1;
    strides[axis] = -1;
  }
  if (axes.empty())
    return input;
  return b.create<SliceOp>(input, b.getMixed(starts), b.getMixed(shape),
                           b.getMixed(strides));
}

Value tx::roll(GraphBuilder &b, Value input, int64_t axis, Size shift) {
  if (!b.hasFailed())
    axis = wrapAxis(b, axis, getRank(input));
  if (b.hasFailed())
    return {};
  Size n = b.getShape(input)[axis];
  Size period = max(n, 1);
  // The remainder is unsigned, and -1 - shift cannot overflow.
  Size backwards = period - 1 - (-1 - shift) % period;
  Size wrapped = select(shift < 0, backwards, shift % period);
  if (wrapped.is(0))
    return input;
  Size kept = n - wrapped;
  Value tail = sliceAxis(b, input, axis, kept, wrapped);
  return concat(b, {tail, sliceAxis(b, input, axis, 0, kept)}, axis);
}

Value tx::tile(GraphBuilder &b, Value input, ArrayRef<Size> repeats) {
  if (!b.hasFailed() && std::ssize(repeats) == getRank(input) &&
      llvm::all_of(repeats, [](Size count) { return count.is(1); }))
    return input;
  return b.create<TileOp>(input, b.getMixed(repeats));
}

Value tx::repeatHeads(GraphBuilder &b, Value input, Size heads) {
  if (!requireRankFrom(b, input, 3))
    return {};
  Shape shape = b.getShape(input);
  Size &own = shape[shape.size() - 3];
  if (b.getSizeTable().isSame(own, heads))
    return input;
  Size repeats = heads / max(own, 1);
  b.require(repeats * own == heads, "{} heads of queries cannot share {} heads",
            {heads, own});
  Shape spread = shape;
  spread.insert(spread.end() - 2, repeats);
  own = heads;
  return reshape(b, broadcastTo(b, unsqueeze(b, input, -3), spread), shape);
}

namespace {
/// The five axes into which blocks divide an image.
enum Part : uint8_t { Channel, Row, Column, InnerRow, InnerColumn };

/// The image's three axes, each as the parts that it is made of.
using Grouping = std::array<SmallVector<Part, 3>, 3>;
} // namespace

static Grouping getGrouping(BlockLayout layout, bool isDeep) {
  Grouping axes{{{Channel}, {Row, InnerRow}, {Column, InnerColumn}}};
  if (isDeep && layout.channelMajor)
    axes = {{{Channel, InnerRow, InnerColumn}, {Row}, {Column}}};
  else if (isDeep)
    axes = {{{InnerRow, InnerColumn, Channel}, {Row}, {Column}}};
  if (layout.channelsLast)
    std::rotate(axes.begin(), axes.begin() + 1, axes.end());
  return axes;
}

/// Moves the pixels of each block between the channels and the plane.
static Value regroup(GraphBuilder &b, Value input, Size block,
                     BlockLayout layout, bool toDepth) {
  if (b.hasFailed())
    return {};
  int64_t outer = getRank(input) - 3;
  if (outer < 0)
    return b.fail("needs an image, but has rank " + Twine(getRank(input)));
  b.require(block >= 1 && block <= kMaxSampledSize,
            "block size {} is not in [1, 2^30]", {block});
  if (b.hasFailed())
    return {};

  Shape shape = b.getShape(input);
  std::array<Size, 5> sizes{0, 0, 0, block, block};
  std::array<int64_t, 5> positions{};
  Shape divided(shape.begin(), shape.begin() + outer);
  for (auto [parts, size] : llvm::zip_equal(getGrouping(layout, !toDepth),
                                            ArrayRef(shape).take_back(3))) {
    Size inner = multiplyAll(Shape(parts.size() - 1, block));
    b.require(size % inner == 0, "size {} is no multiple of {}", {size, inner});
    sizes[*llvm::min_element(parts)] = size / inner;
    for (Part part : parts) {
      positions[part] = std::ssize(divided);
      divided.push_back(sizes[part]);
    }
  }

  SmallVector<int64_t> permutation = llvm::to_vector(llvm::seq(outer));
  shape.truncate(outer);
  for (ArrayRef<Part> parts : getGrouping(layout, toDepth)) {
    shape.push_back(1);
    for (Part part : parts) {
      permutation.push_back(positions[part]);
      shape.back() = shape.back() * sizes[part];
    }
  }
  return reshape(b, transpose(b, reshape(b, input, divided), permutation),
                 shape);
}

Value tx::depthToSpace(GraphBuilder &b, Value input, Size block,
                       BlockLayout layout) {
  return regroup(b, input, block, layout, /*toDepth=*/false);
}

Value tx::spaceToDepth(GraphBuilder &b, Value input, Size block,
                       BlockLayout layout) {
  return regroup(b, input, block, layout, /*toDepth=*/true);
}
