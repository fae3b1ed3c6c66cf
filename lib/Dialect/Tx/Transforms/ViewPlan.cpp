// Turns a view map back into ops. The source is seen as a box in which every
// factor is a range of one axis; what is left is to order and repeat those.

#include "ViewMap.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// A factor, placed in the box.
struct Piece {
  SizeExpr size;
  /// Absent if the piece repeats.
  std::optional<int64_t> axis;
};

/// Finds the slice of a box that holds the elements of a map.
class BoxSlicer {
public:
  explicit BoxSlicer(ArrayRef<SizeExpr> box)
      : slice{ViewStep::Slice, SizeExprs(box.size(), 1),
              SmallVector<int64_t>(box.size(), 1), SizeExprs(box.size(), 0)},
        box(box), units(box.size(), 1) {
    for (size_t axis = box.size(); axis-- > 1;)
      units[axis - 1] = units[axis] * box[axis];
  }

  LogicalResult place(const Factor &factor);
  /// Runs after all factors are placed.
  LogicalResult placeOffsets(SizeExprs offsets);

  ViewStep slice;
  SmallVector<Piece> pieces;

private:
  std::optional<int64_t> countUnits(const SizeExpr &distance,
                                    int64_t axis) const {
    std::optional<SizeExpr> count = distance.divideExactly(units[axis]);
    return count ? count->getConstant() : std::nullopt;
  }

  ArrayRef<SizeExpr> box;
  SizeExprs units;
};
} // namespace

LogicalResult BoxSlicer::place(const Factor &factor) {
  if (factor.stride == 0) {
    pieces.push_back({factor.size, std::nullopt});
    return success();
  }
  for (int64_t axis : llvm::reverse(llvm::seq(std::ssize(box)))) {
    std::optional<int64_t> step = countUnits(factor.stride, axis);
    std::optional<int64_t> extent = box[axis].getConstant();
    if (!step || (extent && *step >= *extent))
      continue;
    if (slice.shape[axis] != 1)
      return failure();

    // What does not fit goes on in the axes before.
    SizeExpr size = factor.size;
    std::optional<int64_t> count = size.getConstant();
    if (size * *step != box[axis] &&
        !(count && extent && (*count - 1) * *step < *extent)) {
      std::optional<SizeExpr> inner = box[axis].divideExactly(*step);
      std::optional<SizeExpr> outer =
          inner ? size.divideExactly(*inner) : std::nullopt;
      if (!outer ||
          failed(place({*outer, factor.stride * *inner, factor.reversed})))
        return failure();
      size = *inner;
    }
    slice.shape[axis] = size;
    slice.numbers[axis] = factor.reversed ? -*step : *step;
    pieces.push_back({size, axis});
    return success();
  }
  return failure();
}

LogicalResult BoxSlicer::placeOffsets(SizeExprs offsets) {
  for (int64_t axis : llvm::reverse(llvm::seq(std::ssize(box)))) {
    int64_t digit = 0;
    llvm::erase_if(offsets, [&](const SizeExpr &offset) {
      std::optional<int64_t> count = countUnits(offset, axis);
      digit += count.value_or(0);
      return count.has_value();
    });
    if (std::optional<int64_t> extent = box[axis].getConstant();
        extent && digit >= *extent) {
      offsets.push_back(units[axis] * (digit - digit % *extent));
      digit %= *extent;
    }
    int64_t step = std::abs(slice.numbers[axis]);
    SizeExpr last = (slice.shape[axis] - 1) * step + digit;
    if ((box[axis] - 1 - last).getConstant().value_or(-1) < 0)
      return failure();
    slice.amounts[axis] = slice.numbers[axis] < 0 ? last : digit;
  }
  return success(offsets.empty());
}

static bool isUnit(const SizeExpr &size) { return size == 1; }

/// The axis of `shape` that each axis of the slice becomes, if the pieces are
/// the axes of `shape` and the slice's unit axes find room beside them. The
/// order is kept if it can be.
static std::optional<SmallVector<int64_t>>
matchAxes(ArrayRef<Piece> pieces, size_t rank, ArrayRef<SizeExpr> shape) {
  SmallVector<int64_t> targets(rank, -1);
  SmallVector<int64_t> vacant;
  for (auto [target, size] : llvm::enumerate(shape)) {
    std::optional<int64_t> axis;
    if (!isUnit(size)) {
      if (pieces.empty() || pieces.front().size != size)
        return std::nullopt;
      axis = pieces.consume_front().axis;
    }
    (axis ? targets[*axis] : vacant.emplace_back()) =
        static_cast<int64_t>(target);
  }
  if (!pieces.empty() || rank > shape.size())
    return std::nullopt;
  for (auto [axis, target] : llvm::enumerate(targets)) {
    if (target >= 0)
      continue;
    auto *slot = llvm::upper_bound(vacant, axis > 0 ? targets[axis - 1] : -1);
    slot = slot == vacant.end() ? vacant.begin() : slot;
    target = *slot;
    vacant.erase(slot);
  }
  return targets;
}

/// Appends the ops that take the axes of a tensor of `sizes` to `targets` in
/// `shape`.
static void appendArrangement(ViewChain &chain, ArrayRef<SizeExpr> sizes,
                              ArrayRef<int64_t> targets,
                              ArrayRef<SizeExpr> shape) {
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(std::ssize(targets)));
  llvm::sort(order,
             [&](int64_t a, int64_t b) { return targets[a] < targets[b]; });
  SizeExprs ordered = applyPermutation(sizes, order);
  SmallVector<int64_t> moved = llvm::filter_to_vector(
      order, [&](int64_t axis) { return !isUnit(sizes[axis]); });
  if (!llvm::is_sorted(moved))
    chain.push_back({ViewStep::Transpose, ordered, order});
  else if (ordered != sizes)
    chain.push_back({ViewStep::Reshape, ordered});
  if (multiplyAll(sizes) != multiplyAll(shape))
    chain.push_back({ViewStep::Broadcast, SizeExprs(shape),
                     applyPermutation(targets, order)});
}

static std::optional<ViewChain> planChain(const ViewMap &map,
                                          ArrayRef<Factor> factors,
                                          ArrayRef<SizeExpr> box) {
  BoxSlicer slicer(box);
  for (const Factor &factor : factors)
    if (failed(slicer.place(factor)))
      return std::nullopt;
  if (failed(slicer.placeOffsets(map.offsets)))
    return std::nullopt;

  ViewChain chain{{ViewStep::Reshape, SizeExprs(box)}};
  const SizeExprs &sizes = slicer.slice.shape;
  if (ArrayRef(sizes) != box ||
      llvm::any_of(slicer.slice.numbers, [](int64_t s) { return s < 0; }))
    chain.push_back(slicer.slice);
  SizeExprs shape = map.shape;
  std::optional<SmallVector<int64_t>> targets =
      matchAxes(slicer.pieces, box.size(), shape);
  if (!targets) {
    // The slice's unit axes stay, in front, until the last reshape.
    shape.assign(llvm::count_if(sizes, isUnit), 1);
    for (const Piece &piece : slicer.pieces)
      shape.push_back(piece.size);
    targets = matchAxes(slicer.pieces, box.size(), shape);
  }
  if (!targets)
    return std::nullopt;
  appendArrangement(chain, sizes, *targets, shape);
  chain.push_back({ViewStep::Reshape, map.shape});

  // Of neighbouring reshapes only the last counts, and only if it changes
  // sizes.
  ViewChain lean;
  for (auto [k, step] : llvm::enumerate(chain)) {
    bool isLastReshape =
        k + 1 == chain.size() || chain[k + 1].kind != ViewStep::Reshape;
    if (step.kind != ViewStep::Reshape ||
        (isLastReshape &&
         step.shape != (lean.empty() ? map.source : lean.back().shape)))
      lean.push_back(step);
  }
  return lean;
}

static bool isFinerStride(const SizeExpr &inner, const SizeExpr &outer) {
  if (inner.getConstant())
    return !outer.getConstant() || *inner.getConstant() < *outer.getConstant();
  return outer.divideExactly(inner).has_value();
}

/// A box with one axis for each factor that does not repeat.
static std::optional<SizeExprs> fitBox(const ViewMap &map,
                                       ArrayRef<Factor> factors) {
  SizeExprs strides;
  for (const Factor &factor : factors)
    if (factor.stride != 0)
      strides.insert(llvm::find_if(strides,
                                   [&](const SizeExpr &other) {
                                     return isFinerStride(other, factor.stride);
                                   }),
                     factor.stride);
  SizeExprs box;
  SizeExpr span = multiplyAll(map.source);
  if (strides.empty())
    return span == 1 ? box : SizeExprs{span};
  strides.back() = 1;
  for (SizeExpr unit : strides) {
    if (span.getConstant() && unit.getConstant())
      unit = std::gcd(*span.getConstant(), *unit.getConstant());
    std::optional<SizeExpr> extent = span.divideExactly(unit);
    if (!extent)
      return std::nullopt;
    box.push_back(*extent);
    span = unit;
  }
  return box;
}

/// Gives `box` the unit axes of `shape`, which saves the last reshape.
static SizeExprs addUnitAxes(SizeExprs box, ArrayRef<SizeExpr> shape) {
  for (auto [axis, size] : llvm::enumerate(shape))
    if (isUnit(size))
      box.insert(box.begin() + std::min(axis, box.size()), 1);
  return box;
}

static void addChains(const ViewMap &map, SmallVectorImpl<ViewChain> &chains) {
  // With the result's axes as factors there is no reshape at the end, and with
  // merged factors there may be none at the start.
  SmallVector<Factors, 2> choices{map.factors};
  if (std::optional<SmallVector<Factors>> groups = map.split(map.shape)) {
    Factors aligned;
    for (const Factors &group : *groups)
      llvm::append_range(aligned, group);
    if (aligned.size() > map.factors.size())
      choices.push_back(aligned);
  }
  for (const Factors &factors : choices) {
    SmallVector<SizeExprs, 2> boxes{map.source};
    if (std::optional<SizeExprs> box = fitBox(map, factors))
      boxes.push_back(addUnitAxes(*box, map.shape));
    for (const SizeExprs &box : boxes)
      if (std::optional<ViewChain> chain = planChain(map, factors, box))
        chains.push_back(std::move(*chain));
  }
}

/// The map before a final tile, and that tile, if some axis repeats as a whole.
static std::optional<std::pair<ViewMap, ViewStep>> peelTile(ViewMap map) {
  std::optional<SmallVector<Factors>> groups = map.split(map.shape);
  ViewStep tile{ViewStep::Tile, map.shape, {}, SizeExprs(map.shape.size(), 1)};
  bool repeats = false;
  for (auto [axis, group] :
       llvm::enumerate(groups.value_or(SmallVector<Factors>()))) {
    if (group.empty() || group.front().stride != 0)
      continue;
    repeats |= group.size() > 1;
    tile.amounts[axis] = std::exchange((*groups)[axis].front().size, 1);
    map.shape[axis] = 1;
    for (const Factor &factor : llvm::drop_begin(group))
      map.shape[axis] = map.shape[axis] * factor.size;
  }
  if (!repeats)
    return std::nullopt;
  map.join(*groups);
  return std::pair(map, tile);
}

SmallVector<ViewChain, 0> tx::planChains(const ViewMap &map) {
  SmallVector<ViewChain, 0> chains;
  if (auto peeled = peelTile(map)) {
    addChains(peeled->first, chains);
    for (ViewChain &chain : chains)
      chain.push_back(peeled->second);
  }
  addChains(map, chains);
  return chains;
}
