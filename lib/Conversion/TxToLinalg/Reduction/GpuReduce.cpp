// A long reduction for a GPU. Each result has lanes, which are threads that
// take turns through its elements. If that leaves most threads idle, the
// elements are first dealt into parts, and a second kernel merges the parts'
// totals.

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Reduce.h"

#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::tx;

/// So many threads keep a large GPU busy.
constexpr int64_t kBusyThreads = 1 << 18;
/// Neighbouring threads should read so many neighbouring elements.
constexpr int64_t kWarpThreads = 32;
/// One thread merges the lanes, so more of them would take too long.
constexpr int64_t kMaxLanes = 128;
constexpr int64_t kColumnLanes = 8;
/// The steps of one thread: the fewest that pay for a lane and for a part, the
/// fewest that pay for a second kernel, and the most that drivers put up with.
constexpr int64_t kLaneSteps = 4;
constexpr int64_t kPartSteps = 16;
constexpr int64_t kSplitSteps = 64;
constexpr int64_t kMaxSteps = 8192;

namespace {
class LaneReduction {
public:
  LaneReduction(Lowering &l, const Reduction &loops, const Reducer &reducer);

  Value buildWhole(Type type);
  Value build(Type type);

private:
  int64_t countLanes() const;
  Size countParts() const;
  /// The totals of the elements from `begin` to `end`, in row-major order.
  Totals addRange(Indices position, Size begin, Size end);

  Lowering &l;
  const Reduction &loops;
  const Reducer &reducer;
  Shape shape;
  /// The sizes of the reduced loops, and their product.
  Shape reduced;
  Size length;
  /// How many results lie side by side in the input.
  Size columns;
  int64_t lanes;
};
} // namespace

LaneReduction::LaneReduction(Lowering &l, const Reduction &loops,
                             const Reducer &reducer)
    : l(l), loops(loops), reducer(reducer), shape(loops.getResultShape()) {
  for (int64_t loop : loops.reduced)
    reduced.push_back(loops.extents[loop]);
  length = multiplyAll(reduced);
  length = select(isEmpty(shape), 0, length);
  columns = saturatingProduct(
      ArrayRef(loops.extents).drop_front(loops.reduced.back() + 1));
  lanes = countLanes();
}

int64_t LaneReduction::countLanes() const {
  int64_t width = columns.getConstant().value_or(kWarpThreads);
  // Where the columns are too few to fill a warp, the lanes do.
  int64_t wanted = kWarpThreads / width;
  std::optional<int64_t> results = saturatingProduct(shape).getConstant();
  if (!results)
    wanted = std::max(wanted, kColumnLanes);
  else
    wanted =
        std::max(wanted, std::min(kBusyThreads / *results,
                                  std::max(kMaxLanes / width, kColumnLanes)));
  if (std::optional<int64_t> known = saturatingProduct(reduced).getConstant())
    wanted = std::min(wanted, *known / kLaneSteps);
  return static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(wanted, 1)));
}

Size LaneReduction::countParts() const {
  // An empty result at run time must not hide a static length.
  Size steps = divideCeil(saturatingProduct(reduced), lanes);
  if ((steps <= kSplitSteps).is(true))
    return 1;
  Size idle = kBusyThreads / lanes / max(saturatingProduct(shape), 1);
  Size parts = min(idle, steps / kPartSteps);
  return max(max(parts, divideCeil(steps, kMaxSteps)), 1);
}

Totals LaneReduction::addRange(Indices position, Size begin, Size end) {
  auto sweep = [&](const Steps &range, function_ref<Totals(Size)> getTerm) {
    Totals totals = reducer.identity;
    SmallVector<Variable> variables(llvm::make_pointer_range(totals));
    forRange(l, range, variables, [&](Size index) {
      totals = reducer.merge(totals, getTerm(index));
    });
    return totals;
  };
  auto addLane = [&](Size lane) {
    return sweep({begin + lane, end, lanes}, [&](Size index) {
      return readTerm(l, loops, reducer, position, unflatten(index, reduced));
    });
  };
  if (lanes == 1)
    return addLane(0);
  Totals totals = sweep({0, lanes}, addLane);
  Value(totals.front())
      .getDefiningOp()
      ->setAttr(kLanesAttr, l.builder.getUnitAttr());
  return totals;
}

Value LaneReduction::buildWhole(Type type) {
  return l.generate(shape, type, [&](Indices position) {
    return addRange(position, 0, length).back().to(type);
  });
}

Value LaneReduction::build(Type type) {
  Size parts = countParts();
  if (parts.is(1))
    return buildWhole(type);
  Size partLength = divideCeil(length, parts * lanes) * lanes;

  // The parts lie in memory as the elements did: along rows, or across them.
  int64_t axis = columns.is(1) ? std::ssize(shape) : 0;
  Reduction rest{shape, {axis}, {}, {}};
  rest.extents.insert(rest.extents.begin() + axis, parts);
  SmallVector<Type> types = llvm::map_to_vector(
      reducer.identity, [](Scalar total) { return total.getType(); });
  rest.inputs = l.generate(rest.extents, types, [&](Indices at) {
    Shape position(at);
    position.erase(position.begin() + axis);
    Size begin = at[axis] * partLength;
    return llvm::to_vector_of<Value, 6>(
        addRange(position, begin, min(begin + partLength, length)));
  });
  rest.maps.assign(types.size(),
                   l.builder.getMultiDimIdentityMap(rest.extents.size()));
  Reducer merger{reducer.identity,
                 [](ArrayRef<Scalar> totals, auto) { return Totals(totals); },
                 reducer.merge};
  return LaneReduction(l, rest, merger).buildWhole(type);
}

Value tx::reduceInLanes(Lowering &l, const Reduction &loops,
                        const Reducer &reducer, Type type) {
  return LaneReduction(l, loops, reducer).build(type);
}
