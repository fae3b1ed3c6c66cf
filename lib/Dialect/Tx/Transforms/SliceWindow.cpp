#include "SliceWindow.h"

#include "Dialect/Tx/IR/Folds.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::Progression;
using tx::detail::Recipe;
using tx::detail::Window;

std::optional<Progression> Progression::fit(ArrayRef<int64_t> indices) {
  if (indices.empty())
    return std::nullopt;
  int64_t stride = indices.size() > 1 ? indices[1] - indices[0] : 1;
  if (stride == 0 ||
      !llvm::all_of_zip(
          indices.drop_back(), indices.drop_front(),
          [&](int64_t index, int64_t next) { return next - index == stride; }))
    return std::nullopt;
  return Progression{indices.front(), std::ssize(indices), stride};
}

Progression Progression::mirror(const SizeExpr &n) const {
  return {n - 1 - start, size, 0 - stride};
}

bool Progression::isWhole(const SizeExpr &n) const {
  return start == 0 && size == n && (stride == 1 || (stride == -1 && n == 1));
}

/// `Progression::split` for a positive `step`.
static std::optional<std::vector<Progression>>
splitForward(Progression rest, int64_t step, ArrayRef<SizeExpr> segments) {
  std::vector<Progression> parts(segments.size());
  for (auto [k, n] : llvm::enumerate(segments)) {
    if (rest.size == 0)
      break;
    if (k + 1 == segments.size() || (n - 1 - rest.getLast()).isNonNegative()) {
      parts[k] = rest;
      break;
    }
    if (!(rest.start - n).isNonNegative()) {
      SizeExpr room = n - rest.start;
      if (!room.isNonNegative() || (step != 1 && !room.getConstant()))
        return std::nullopt;
      SizeExpr count =
          step == 1 ? room : llvm::divideCeilSigned(*room.getConstant(), step);
      parts[k] = {rest.start, count, step};
      rest = {rest.start + count * step, rest.size - count, step};
      if (!rest.size.isNonNegative())
        return std::nullopt;
    }
    rest.start = rest.start - n;
  }
  return parts;
}

std::optional<std::vector<Progression>>
Progression::split(ArrayRef<SizeExpr> segments) const {
  std::optional<int64_t> step = stride.getConstant();
  if (!step || *step == 0 || *step < -kMaxSize || *step > kMaxSize)
    return std::nullopt;
  if (*step > 0)
    return splitForward(*this, *step, segments);

  SizeExpr total;
  for (const SizeExpr &n : segments)
    total = total + n;
  auto parts = splitForward(mirror(total), -*step,
                            llvm::to_vector(llvm::reverse(segments)));
  if (!parts)
    return std::nullopt;
  std::ranges::reverse(*parts);
  for (auto [part, n] : llvm::zip_equal(*parts, segments))
    part = part.mirror(n);
  return parts;
}

Window tx::detail::getWindow(SliceOp op) {
  Window window;
  for (auto [start, size, stride] : llvm::zip_equal(
           op.getMixedStarts(), op.getMixedSizes(), op.getMixedStrides()))
    window.push_back(
        {SizeExpr::get(start), SizeExpr::get(size), SizeExpr::get(stride)});
  return window;
}

Window tx::detail::getWholeWindow(Value tensor) {
  return llvm::map_to_vector<4>(
      SizeExpr::getShape(tensor),
      [](const SizeExpr &n) { return Progression{0, n, 1}; });
}

SmallVector<SizeExpr> tx::detail::getSizes(const Window &window) {
  return llvm::map_to_vector(
      window, [](const Progression &range) { return range.size; });
}

Value tx::detail::createSlice(OpBuilder &builder, Location loc, Value tensor,
                              const Window &window) {
  SmallVector<OpFoldResult> starts, sizes, strides;
  for (const auto &[start, size, stride] : window) {
    starts.push_back(start.materialize(builder, loc));
    sizes.push_back(size.materialize(builder, loc));
    strides.push_back(stride.materialize(builder, loc));
  }
  return builder.createOrFold<SliceOp>(loc, tensor, starts, sizes, strides);
}

namespace {
enum class Bounds : uint8_t { Inside, Outside, Unknown };
} // namespace

static Bounds checkBounds(const Window &window, ArrayRef<SizeExpr> shape) {
  SizeBuilder b = SizeBuilder::forAnalysis();
  auto get = [&](const SizeExpr &size) {
    std::optional<int64_t> constant = size.getConstant();
    return constant ? Size(*constant) : Size(b, Value());
  };
  for (auto [axis, range, n] : llvm::enumerate(window, shape))
    requireInBounds(b, {get(range.start), get(range.size), get(range.stride)},
                    get(n), axis);
  if (b.getViolation())
    return Bounds::Outside;
  return b.hasUndecided() ? Bounds::Unknown : Bounds::Inside;
}

Recipe tx::detail::planSlice(Value tensor, const Window &window,
                             Savings &savings) {
  SmallVector<SizeExpr> shape = SizeExpr::getShape(tensor);
  auto isWhole = [&](int64_t axis) {
    return window[axis].isWhole(shape[axis]);
  };
  if (llvm::all_of(llvm::seq(std::ssize(shape)), isWhole)) {
    savings.keep(tensor);
    return [=](OpBuilder &, Location) { return tensor; };
  }
  Bounds bounds = checkBounds(window, shape);
  if (bounds == Bounds::Outside)
    return nullptr;

  if (auto broadcast = getValidProducer<BroadcastOp>(tensor)) {
    SmallVector<int64_t> axes = getDataAxes(broadcast);
    if (llvm::all_of(axes, isWhole))
      return planBroadcast(broadcast, getSizes(window), axes, savings);
  }
  if (bounds != Bounds::Inside || !isFoldableConstant(tensor))
    savings.create(getSizes(window), tensor);
  savings.keep(tensor);
  return [=](OpBuilder &builder, Location loc) {
    return createSlice(builder, loc, tensor, window);
  };
}
