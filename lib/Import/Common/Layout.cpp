// The compositions that move elements.

#include "Compositions.h"

using namespace mlir;
using namespace mlir::tx;

int64_t tx::wrapAxis(GraphBuilder &b, int64_t axis, int64_t rank) {
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  b.fail("axis " + Twine(axis) + " is out of range for rank " + Twine(rank));
  return 0;
}

SmallVector<int64_t> tx::wrapAxes(GraphBuilder &b, ArrayRef<int64_t> axes,
                                  int64_t rank) {
  if (std::ssize(axes) > kMaxRank)
    b.fail(Twine(axes.size()) + " axes exceed the limit on ranks of " +
           Twine(kMaxRank));
  SmallVector<int64_t> wrapped;
  for (int64_t given : axes) {
    int64_t axis = wrapAxis(b, given, rank);
    if (llvm::is_contained(wrapped, axis))
      b.fail("axis " + Twine(axis) + " is repeated");
    if (b.hasFailed())
      return {};
    wrapped.push_back(axis);
  }
  return wrapped;
}

bool tx::requireRank(GraphBuilder &b, Value tensor, int64_t rank) {
  if (!b.hasFailed() && getRank(tensor) != rank)
    b.fail("needs rank " + Twine(rank) + ", but has rank " +
           Twine(getRank(tensor)));
  return !b.hasFailed();
}

bool tx::requireRankFrom(GraphBuilder &b, Value tensor, int64_t least) {
  if (!b.hasFailed() && getRank(tensor) < least)
    b.fail("needs rank " + Twine(least) + " or more, but has rank " +
           Twine(getRank(tensor)));
  return !b.hasFailed();
}

static bool hasShape(GraphBuilder &b, Value tensor, ArrayRef<Size> shape) {
  return llvm::equal(b.getShape(tensor), shape, [&](Size lhs, Size rhs) {
    return b.getSizeTable().isSame(lhs, rhs);
  });
}

/// Op builders would take -2^63 for the mark of a dynamic size.
static void refuseNegative(GraphBuilder &b, ArrayRef<Size> shape) {
  for (Size size : shape)
    if (size.getConstant())
      b.require(size >= 0, "size {} is negative", {size});
}

Value tx::iota(GraphBuilder &b, Type elementType, ArrayRef<Size> shape,
               int64_t axis) {
  refuseNegative(b, shape);
  axis = wrapAxis(b, axis, std::ssize(shape));
  return b.create<IotaOp>(elementType, b.getMixed(shape), axis);
}

Value tx::reshape(GraphBuilder &b, Value input, ArrayRef<Size> shape) {
  refuseNegative(b, shape);
  if (b.hasFailed())
    return {};
  if (hasShape(b, input, shape))
    return input;
  return b.create<ReshapeOp>(input, b.getMixed(shape));
}

/// The size that makes `others` hold as many elements as `input`. Factors
/// cancel, so that `[n, 6]` to `[n, -1]` is static, even where `n` is 0.
static Size inferSize(GraphBuilder &b, ArrayRef<Size> input,
                      ArrayRef<Size> others, Condition isNeeded) {
  SizeTable &table = b.getSizeTable();
  Shape dividend = table.factorize(input);
  Shape divisor = table.factorize(others);
  for (Size &factor : llvm::drop_begin(divisor)) {
    auto *same = llvm::find_if(
        dividend, [&](Size other) { return isSameSize(factor, other); });
    if (same != dividend.end())
      *same = factor = 1;
  }
  if ((divisor.front() > 0 && dividend.front() % divisor.front() == 0)
          .is(true)) {
    dividend.front() = dividend.front() / divisor.front();
    divisor.front() = 1;
  }
  Size rest = multiplyAll(divisor);
  b.require(select(isNeeded, rest, 1) != 0,
            "cannot infer a size of -1 beside a size of 0");
  return multiplyAll(dividend) / max(rest, 1);
}

Value tx::reshapeInferring(GraphBuilder &b, Value input, ArrayRef<Size> shape) {
  if (b.hasFailed())
    return {};
  SmallVector<Condition> isInferred;
  Shape others;
  Size count = 0;
  for (Size size : shape) {
    isInferred.push_back(b.getSizeTable().isNonNegative(size) ? Condition(false)
                                                              : size == -1);
    others.push_back(select(isInferred.back(), 1, size));
    count = count + select(isInferred.back(), 1, 0);
  }
  if (count.is(0))
    return reshape(b, input, shape);
  b.require(count <= 1, "{} sizes are -1, but only one can be inferred",
            {count});
  Condition isNeeded =
      llvm::accumulate(isInferred, Condition(false),
                       [](Condition lhs, Condition rhs) { return lhs || rhs; });
  Size inferred = inferSize(b, b.getShape(input), others, isNeeded);
  Shape resolved;
  for (auto [condition, size] : llvm::zip_equal(isInferred, shape))
    resolved.push_back(select(condition, inferred, size));
  return reshape(b, input, resolved);
}

Value tx::transpose(GraphBuilder &b, Value input,
                    ArrayRef<int64_t> permutation) {
  if (!b.hasFailed() && llvm::equal(permutation, llvm::seq(getRank(input))))
    return input;
  return b.create<TransposeOp>(input, permutation);
}

static Value slice(GraphBuilder &b, Value input, ArrayRef<Size> starts,
                   ArrayRef<Size> sizes) {
  refuseNegative(b, sizes);
  if (llvm::all_of(starts, [](Size start) { return start.is(0); }) &&
      hasShape(b, input, sizes))
    return input;
  return b.create<SliceOp>(input, b.getMixed(starts), b.getMixed(sizes),
                           b.getMixed(Shape(sizes.size(), 1)));
}

Value tx::sliceAxis(GraphBuilder &b, Value input, int64_t axis, Size start,
                    Size size) {
  if (!b.hasFailed())
    axis = wrapAxis(b, axis, getRank(input));
  if (b.hasFailed())
    return {};
  Shape sizes = b.getShape(input);
  Shape starts(sizes.size(), 0);
  starts[axis] = start;
  sizes[axis] = size;
  return slice(b, input, starts, sizes);
}

Value tx::cropAndPad(GraphBuilder &b, Value input, ArrayRef<Size> low,
                     ArrayRef<Size> high, PadMode mode, Value value) {
  if (b.hasFailed())
    return {};
  SizeTable &table = b.getSizeTable();
  Shape sizes = b.getShape(input);
  Shape starts(sizes.size(), 0);
  Shape before(low);
  Shape after(high);
  auto getCrop = [](Size amount) { return -max(min(amount, 0), -kMaxSize); };
  for (auto [start, size, lo, hi] :
       llvm::zip_equal(starts, sizes, before, after)) {
    if (table.isNonNegative(lo) && table.isNonNegative(hi))
      continue;
    start = getCrop(lo);
    size = size - start - getCrop(hi);
    // A crop past the far end goes on into the constant padding there.
    Size excess = select(mode == PadMode::Constant && (lo > 0 || hi > 0),
                         min(size, 0), 0);
    size = size - excess;
    lo = select(lo > 0, lo + excess, 0);
    hi = select(hi > 0, hi + excess, 0);
  }
  Value cropped = slice(b, input, starts, sizes);
  if (llvm::all_of(llvm::concat<Size>(before, after),
                   [](Size amount) { return amount.is(0); }))
    return cropped;
  return b.create<PadOp>(cropped, b.getMixed(before), b.getMixed(after), mode,
                         value);
}

Value tx::padAxis(GraphBuilder &b, Value input, int64_t axis, Size low,
                  Size high, Value value) {
  if (!b.hasFailed())
    axis = wrapAxis(b, axis, getRank(input));
  if (b.hasFailed())
    return {};
  Shape before(getRank(input), 0);
  Shape after = before;
  before[axis] = low;
  after[axis] = high;
  return cropAndPad(b, input, before, after, PadMode::Constant, value);
}

Shape tx::broadcastShapes(GraphBuilder &b, ArrayRef<Size> lhs,
                          ArrayRef<Size> rhs) {
  Shape result(std::max(lhs.size(), rhs.size()), 1);
  llvm::copy(lhs, result.end() - lhs.size());
  for (auto [size, other] :
       llvm::zip(llvm::reverse(result), llvm::reverse(rhs))) {
    if (other.is(1) || b.getSizeTable().isSame(size, other))
      continue;
    if (size.is(1) || (other.getConstant() && !size.getConstant()))
      size = other;
    else if (other.getConstant())
      b.require(false, "sizes {} and {} do not broadcast", {size, other});
    else if (!size.getConstant())
      size = select(other == 1, size, other);
  }
  return result;
}

Value tx::broadcastTo(GraphBuilder &b, Value input, ArrayRef<Size> shape) {
  refuseNegative(b, shape);
  if (b.hasFailed())
    return {};
  if (hasShape(b, input, shape))
    return input;
  auto rank = static_cast<int64_t>(shape.size());
  if (getRank(input) > rank)
    return b.fail("rank " + Twine(getRank(input)) +
                  " does not broadcast to rank " + Twine(rank));
  SmallVector<int64_t> axes =
      llvm::to_vector(llvm::seq(rank - getRank(input), rank));
  return b.create<BroadcastOp>(input, b.getMixed(shape), axes);
}

void tx::broadcastTogether(GraphBuilder &b, MutableArrayRef<Value> operands) {
  if (b.hasFailed())
    return;
  Shape shape;
  for (Value operand : operands)
    shape = broadcastShapes(b, shape, b.getShape(operand));
  for (Value &operand : operands)
    operand = broadcastTo(b, operand, shape);
}
