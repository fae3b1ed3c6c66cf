// A long reduction as kernels. The first gives partial totals: for blocks,
// which threads share, and for the lanes of a vector. The second merges them.

#include "Conversion/TxToLinalg/Loops.h"
#include "Reduce.h"

using namespace mlir;
using namespace mlir::tx;

/// More lanes hide the latency of a step, but take longer to merge.
constexpr int64_t kLanes = 8;
constexpr int64_t kLongRowLanes = 32;
constexpr int64_t kLongRowSteps = 4;
/// How many elements are worth merging that many lanes, for each bit of a
/// total.
constexpr int64_t kElementsPerBit = 16;
/// The elements of a block that is read in memory order.
constexpr int64_t kBlockElements = 16384;
/// The rows of a block that is read in columns. Their cache lines must last
/// until the next column.
constexpr int64_t kBlockRows = 64;

namespace {
class ReductionKernels {
public:
  ReductionKernels(Lowering &l, const Reduction &loops, const Reducer &reducer);

  Value build(Type type);

private:
  int64_t countLanes() const;
  void sweep(Totals &totals, ArrayRef<Steps> ranges,
             function_ref<Totals(Indices)> getTerm, Shape outer = {});
  Totals addElements(Totals totals, Indices position, ArrayRef<Steps> ranges,
                     Size lane = 0);
  Totals addBlock(Indices position, Size block, Size lane);
  Totals mergeBlocks(ValueRange partials, Indices position);

  Lowering &l;
  const Reduction &loops;
  const Reducer &reducer;
  /// Of each reduced loop.
  SmallVector<Steps> whole;
  /// More than 1 if the innermost loop is reduced and long.
  int64_t lanes = 1;
  /// Blocks divide the first reduced loop.
  Size blockLength;
  Size blocks = 1;
};
} // namespace

ReductionKernels::ReductionKernels(Lowering &l, const Reduction &loops,
                                   const Reducer &reducer)
    : l(l), loops(loops), reducer(reducer) {
  for (int64_t loop : loops.reduced)
    whole.push_back({0, loops.extents[loop]});
  // An empty tensor's other sizes may be too large to count through.
  Size &length = whole.front().end;
  length = select(isEmpty(loops.extents), 0, length);
  blockLength = length;

  ArrayRef<Size> inner =
      ArrayRef(loops.extents).drop_front(loops.reduced.back() + 1);
  if (llvm::all_of(inner, [](Size size) { return size.is(1); })) {
    if ((whole.back().end < 4 * kLanes).is(true))
      return;
    Size rest = 1;
    for (const Steps &range : llvm::drop_begin(whole))
      rest = rest * range.end;
    lanes = countLanes();
    blockLength = max(kBlockElements / max(rest, 1), 1);
  } else if (loops.inputs.size() == 1 && !(length <= 4 * kBlockRows).is(true)) {
    blockLength = kBlockRows;
  } else {
    return;
  }
  blocks = (length + blockLength - 1) / blockLength;
}

int64_t ReductionKernels::countLanes() const {
  int64_t bits = 8;
  for (Scalar total : reducer.identity)
    bits =
        std::max<int64_t>(bits, total.getType().isIndex()
                                    ? 64
                                    : total.getType().getIntOrFloatBitWidth());
  Size elements = 1;
  for (int64_t loop : loops.reduced)
    elements = elements * loops.extents[loop];
  Condition isLong = whole.back().end >= kLongRowSteps * kLongRowLanes;
  Condition isLarge = elements >= kElementsPerBit * bits;
  // With only one result, an unknown size is taken to be large.
  bool isLone = llvm::all_of(loops.getResultShape(),
                             [](Size size) { return size.is(1); });
  auto holds = [&](Condition test) {
    return isLone ? !test.is(false) : test.is(true);
  };
  return holds(isLong) && holds(isLarge) ? kLongRowLanes : kLanes;
}

/// Merges the terms at all points of `ranges` into `totals`.
void ReductionKernels::sweep(Totals &totals, ArrayRef<Steps> ranges,
                             function_ref<Totals(Indices)> getTerm,
                             Shape outer) {
  if (ranges.empty()) {
    totals = reducer.merge(totals, getTerm(outer));
    return;
  }
  SmallVector<Variable> variables(llvm::make_pointer_range(totals));
  forRange(l, ranges.front(), variables, [&](Size index) {
    outer.push_back(index);
    sweep(totals, ranges.drop_front(), getTerm, outer);
  });
}

Totals ReductionKernels::addElements(Totals totals, Indices position,
                                     ArrayRef<Steps> ranges, Size lane) {
  sweep(totals, ranges, [&](Indices point) {
    Shape shifted(point);
    shifted.back() = point.back() + lane;
    return readTerm(l, loops, reducer, position, shifted);
  });
  return totals;
}

/// Leaves out the end of each row that does not fill the lanes.
Totals ReductionKernels::addBlock(Indices position, Size block, Size lane) {
  SmallVector<Steps> ranges = whole;
  ranges.back() = {0, whole.back().end / lanes * lanes, lanes};
  if (!blocks.is(1)) {
    Steps &cut = ranges.front();
    cut.begin = block * blockLength;
    cut.end = min(cut.begin + blockLength, cut.end);
  }
  return addElements(reducer.identity, position, ranges, lane);
}

Totals ReductionKernels::mergeBlocks(ValueRange partials, Indices position) {
  Totals totals = reducer.identity;
  sweep(totals, {{0, blocks}, {0, lanes}}, [&](Indices point) {
    Shape at(point.take_front());
    llvm::append_range(at, position);
    if (lanes > 1)
      at.push_back(point.back());
    return llvm::map_to_vector<2>(
        partials, [&](Value partial) { return l.read(partial, at); });
  });
  SmallVector<Steps> ends = whole;
  Size left = ends.back().end % lanes;
  if (lanes == 1 || left.is(0))
    return totals;
  ends.back().begin = ends.back().end - left;
  return addElements(totals, position, ends);
}

Value ReductionKernels::build(Type type) {
  Shape shape = loops.getResultShape();
  if (lanes == 1 && blocks.is(1))
    return l.generate(shape, type, [&](Indices position) {
      return addElements(reducer.identity, position, whole).back().to(type);
    });

  Shape extents{blocks};
  llvm::append_range(extents, shape);
  if (lanes > 1)
    extents.push_back(lanes);
  SmallVector<Type> types = llvm::map_to_vector(
      reducer.identity, [](Scalar total) { return total.getType(); });
  ValueRange partials = l.generate(extents, types, [&](Indices at) {
    return llvm::to_vector_of<Value, 6>(addBlock(
        at.slice(1, shape.size()), at.front(), lanes > 1 ? at.back() : 0));
  });
  return l.generate(shape, type, [&](Indices position) {
    return mergeBlocks(partials, position).back().to(type);
  });
}

Value tx::reduceInKernels(Lowering &l, const Reduction &loops,
                          const Reducer &reducer, Type type) {
  return ReductionKernels(l, loops, reducer).build(type);
}
