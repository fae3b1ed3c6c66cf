// Lowerings of nonzero and nms, whose numbers of rows depend on the data. Both
// count them first, so that the result is allocated once, at its size.

#include "Conversion/TxToLinalg/Parallel/Parallel.h"
#include "Conversion/TxToLinalg/Reduction/Reduce.h"
#include "Sorter.h"

#include <array>

using namespace mlir;
using namespace mlir::tx;

static void writeRow(Lowering &l, Value &rows, Size row, Indices entries) {
  for (int64_t column : llvm::seq(std::ssize(entries)))
    write(l, rows, {row, column}, entries[column]);
}

/// The last of `n` counts, or 0. The host gets a copy, so that it need not
/// fetch them all.
static Size readLastCount(Lowering &l, Value counts, Size n) {
  Type type = getElementTypeOrSelf(counts);
  // After a branch on the host, IREE would allocate as if the count were 0.
  bool isPortable = l.options.strategy == Strategy::Portable;
  Size total = 0;
  ifThen(l, isPortable ? Condition(true) : n > 0, {&total}, [&] {
    Value last = l.generate({}, type, [&](Indices) {
      Scalar count = l.getScalar(Size(0)).to(type);
      ifThen(l, isPortable ? n > 0 : Condition(true), {&count},
             [&] { count = l.read(counts, n - 1); });
      return count;
    });
    total = l.getSize(l.read(last, {}));
  });
  // IREE misplaces a tensor that a loop carries if its size has no bound.
  return isPortable ? clampIndex(total, n + 1) : total;
}

/// Each row searches the running counts of `mask` for its own number.
static Value searchCounts(Lowering &l, Value mask, ArrayRef<Size> extents) {
  Size n = multiplyAll(extents);
  Value flat = l.reshape(mask, n);
  Type type = getCountType(l, n);
  auto count = [&](Indices at) {
    Scalar flag = l.read(flat, at);
    return flag.create<arith::ExtUIOp>(type, flag);
  };
  auto add = [](Scalar lhs, Scalar rhs) { return lhs + rhs; };
  Value counts = scanInLevels(
      l, {{n}, 0, l.getScalar(Size(0)).to(type), count, add}, type);
  Size total = readLastCount(l, counts, n);
  Shape shape{total, std::ssize(extents)};
  if (extents.empty())
    return l.createEmpty(shape, l.elementType);

  Size bits = countBits(l, n);
  Value found = l.generate(total, type, [&](Indices row) {
    Scalar before = l.getScalar(row[0]).to(type);
    auto isEarlier = [&](Size i) { return l.read(counts, i) <= before; };
    return l.getScalar(findPartition(l, n, bits, isEarlier)).to(type);
  });
  return l.generate(shape, l.elementType, [&](Indices at) {
    Shape position = unflatten(l.getSize(l.read(found, at[0])), extents);
    Size entry = position[0];
    for (int64_t axis : llvm::seq<int64_t>(1, std::ssize(extents)))
      entry = select(at[1] == axis, position[axis], entry);
    return l.getScalar(entry).to(l.elementType);
  });
}

static Value lowerNonzero(Lowering &l, NonzeroOp, NonzeroOp::Adaptor adaptor) {
  constexpr int64_t kBlockLength = 16384;
  Shape extents = l.sizes.getShape(adaptor.getInput());
  int64_t rank = std::ssize(extents);
  if (isKnownEmpty(extents))
    return l.createEmpty({0, rank}, l.elementType);
  if (l.options.strategy != Strategy::Cpu)
    return searchCounts(l, adaptor.getInput(), extents);
  // Vectors can load bytes, and the mask's producer can join this kernel.
  Type i8 = l.builder.getI8Type();
  Value bytes = l.generate(extents, i8, [&](Indices at) {
    Scalar flag = l.read(adaptor.getInput(), at);
    return flag.create<arith::ExtUIOp>(i8, flag);
  });
  Size n = multiplyAll(extents);
  bytes = l.reshape(bytes, n);
  auto isSet = [&](Size first, int64_t lanes) {
    return readLanes(l, bytes, first, lanes) != 0.0;
  };
  auto getBlock = [&](Size block) {
    Size begin = block * kBlockLength;
    return Steps{begin, min(begin + kBlockLength, n)};
  };

  Size blocks = divideCeil(n, kBlockLength);
  Value starts = createScratch(l, blocks, l.elementType);
  forEachIndependent(l, blocks, {&starts}, [&](Indices block) {
    write(l, starts, block, countWhere(l, getBlock(block[0]), isSet));
  });
  Size total = sumCounts(l, starts, blocks);
  Value rows = l.createEmpty({total, rank}, l.elementType);
  forEachIndependent(l, blocks, {&rows}, [&](Indices block) {
    Size row = l.getSize(l.read(starts, block));
    forEachWhere(l, getBlock(block[0]), {&rows, &row}, isSet, [&](Size i) {
      writeRow(l, rows, row, unflatten(i, extents));
      row = row + 1;
    });
  });
  return rows;
}

/// Two corners, and then the area.
using Box = std::array<Scalar, 5>;
constexpr int64_t kArea = 4;

static Scalar getIou(const Box &a, const Box &b) {
  auto overlap = [&](int side) {
    Scalar low = choose(a[side] < b[side], b[side], a[side]);
    Scalar high = choose(b[side + 2] < a[side + 2], b[side + 2], a[side + 2]);
    Scalar length = high - low;
    return choose(length > 0.0, length, 0.0);
  };
  Scalar height = overlap(0);
  Scalar inter = height * overlap(1);
  Scalar ratio = inter / (a[kArea] + b[kArea] - inter);
  return choose(inter > 0.0, ratio, 0.0);
}

/// `value > threshold`, exactly, for a threshold in `f64`. Rounding that down
/// to the value's type keeps the answer, and the vectors narrow.
static Scalar exceeds(Scalar value, Scalar threshold) {
  Type type = getElementTypeOrSelf(value.getType());
  Scalar nearest = threshold.to(type);
  if (type == threshold.getType())
    return value > nearest;
  Scalar bits = nearest.create<arith::BitcastOp>(
      IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth()),
      nearest);
  Scalar step = choose(bits < 0.0, bits.constant(1), -1.0);
  Scalar below = bits.create<arith::BitcastOp>(type, bits + step);
  Scalar isRoundedUp = nearest.to(threshold.getType()) > threshold;
  return value > choose(isRoundedUp, below, nearest);
}

namespace {
/// Suppresses the boxes of each class of each batch entry: a line of scores.
class NmsBuilder {
public:
  /// `extents` are the numbers of batch entries, classes and boxes.
  NmsBuilder(Lowering &l, NmsOp::Adaptor op, ArrayRef<Size> extents)
      : l(l), op(op), extents(extents),
        limit(clampIndex(l.sizes.get(op.getLimit()), extents.back() + 1)),
        ranking(op.getScores(), Order::Largest),
        computeType(getComputeType(getElementTypeOrSelf(op.getBoxes()))) {}

  Value build();

private:
  Scalar getKey(Scalar score);
  Size takeCandidates(Sorter &sorter, const KeyLine &line);
  Box readBox(Size batch, Size index);
  Condition isClear(const Box &box, Value kept, Size numKept);
  Size keepBoxes(const KeyLine &line, Value &picks);
  Value findBest(Value keys);
  Value suppressInRounds(Value keys);

  Lowering &l;
  NmsOp::Adaptor op;
  ArrayRef<Size> extents;
  Size limit;
  Ranking ranking;
  Type computeType;
};
} // namespace

/// A score that does not pass the threshold gets the last key.
Scalar NmsBuilder::getKey(Scalar score) {
  Scalar key = ranking.getKey(score);
  Value threshold = op.getScoreThreshold();
  if (!threshold)
    return key;
  Scalar passes = exceeds(score.to(getComputeType(score.getType())),
                          l.getScalar(threshold));
  return choose(passes, key, ranking.createLastKey(l));
}

Size NmsBuilder::takeCandidates(Sorter &sorter, const KeyLine &line) {
  if (op.getScoreThreshold())
    return sorter.takeWhere(line, [&](Scalar keys, Size) {
      return keys < ranking.createLastKey(l);
    });
  sorter.takeAll(line);
  return line.length;
}

Box NmsBuilder::readBox(Size batch, Size index) {
  Box box;
  for (int64_t k : llvm::seq(kArea))
    box[k] = l.read(op.getBoxes(), {batch, index, k}).to(computeType);
  if (op.getSortCorners()) {
    for (int side : {0, 1}) {
      Scalar first = box[side];
      Scalar second = box[side + 2];
      Scalar isFlipped = second < first;
      box[side] = choose(isFlipped, second, first);
      box[side + 2] = choose(isFlipped, first, second);
    }
  }
  Scalar height = box[2] - box[0];
  box[kArea] = height * (box[3] - box[1]);
  return box;
}

/// Whether none of the kept boxes suppresses `box`.
Condition NmsBuilder::isClear(const Box &box, Value kept, Size numKept) {
  Box own;
  for (int64_t k : llvm::seq(kArea + 1))
    own[k] = splat(box[k], kLoopLanes);
  Scalar suppressors = box[0].constant(0, l.builder.getI64Type());
  Size next = 0;
  auto isUndecided = [&] {
    Condition isClearSoFar = toCondition(l, suppressors == 0.0);
    return isClearSoFar && next < numKept;
  };
  whileLoop(l, {&next, &suppressors}, isUndecided, [&] {
    Box others;
    for (int64_t k : llvm::seq(kArea + 1))
      others[k] = readLanes(l, kept, {k, next}, kLoopLanes);
    suppressors =
        toBits(exceeds(getIou(others, own), l.getScalar(op.getIouThreshold())));
    next = next + kLoopLanes;
  });
  return toCondition(l, suppressors == 0.0);
}

/// Writes the positions of the kept boxes to their line of `picks`, and returns
/// their number.
Size NmsBuilder::keepBoxes(const KeyLine &line, Value &picks) {
  Sorter sorter(l, ranking, line.length);
  Size candidates = takeCandidates(sorter, line);
  sorter.sort(candidates);

  // A row for each entry of a `Box`. Copies of the last box fill its vector.
  Size columns = divideCeil(limit + (kLoopLanes - 1), kLoopLanes) * kLoopLanes;
  Value kept = createScratch(l, {kArea + 1, columns}, computeType);
  Size numKept = 0;
  Size next = 0;
  auto mayKeepMore = [&] {
    Condition hasRoom = numKept < limit;
    return hasRoom && next < candidates;
  };
  whileLoop(l, {&kept, &picks, &numKept, &next}, mayKeepMore, [&] {
    Size index = sorter.getPosition(next);
    Box box = readBox(line.position[0], index);
    ifThen(l, isClear(box, kept, numKept), {&kept, &picks, &numKept}, [&] {
      for (int64_t k : llvm::seq(kArea + 1))
        writeLanes(l, kept, {k, numKept}, splat(box[k], kLoopLanes));
      write(l, picks, join(line.position, numKept), index);
      numKept = numKept + 1;
    });
    next = next + 1;
  });
  return numKept;
}

/// For each line, the position of its first least key, or the line's length if
/// it has only last keys.
Value NmsBuilder::findBest(Value keys) {
  Reduction loops = Reduction::along(l, keys, 2);
  Scalar lastKey = ranking.createLastKey(l);
  auto getOwnKey = [](ArrayRef<Scalar> x, auto) { return Totals{x[0]}; };
  Value least = reduce(l, loops, getLeastReducer(lastKey, getOwnKey),
                       ranking.getKeyType());
  loops.inputs.push_back(least);
  loops.maps.push_back(loops.maps[0].dropResult(2));
  Scalar none = l.getScalar(extents.back()).to(l.elementType);
  auto getPosition = [&](ArrayRef<Scalar> x, auto getIndex) {
    Scalar isLeast = x[0] <= x[1];
    Scalar isBest = isLeast & (x[0] < lastKey);
    return Totals{
        choose(isBest, l.getScalar(getIndex(2)).to(l.elementType), none)};
  };
  return reduce(l, loops, getLeastReducer(none, getPosition), l.elementType);
}

/// The result, by kernels alone. In each round every line keeps its best box,
/// and gives the last key to that box and to those that it suppresses.
Value NmsBuilder::suppressInRounds(Value keys) {
  Size n = extents.back();
  Scalar none = l.getScalar(n).to(l.elementType);
  // As long as a line, so that a limit that is dynamic leaves it static.
  Value picks = l.createFill(extents, none);
  Size round = 0;
  Size leastPick = 0;
  auto mayKeepMore = [&] {
    Condition hasRoom = round < limit;
    return hasRoom && leastPick < n;
  };
  whileLoop(l, {&keys, &picks, &round, &leastPick}, mayKeepMore, [&] {
    Value best = findBest(keys);
    picks = l.generate(extents, l.elementType, [&](Indices at) {
      Scalar isNow = l.getScalar(l.sizes.materialize(at[2] == round));
      Scalar pick = l.read(best, at.drop_back());
      return choose(isNow, pick, l.read(picks, at));
    });
    keys = l.generate(extents, ranking.getKeyType(), [&](Indices at) {
      Size pick = min(l.getSize(l.read(best, at.drop_back())), n - 1);
      Box kept = readBox(at[0], pick);
      Scalar overlaps = exceeds(getIou(kept, readBox(at[0], at[2])),
                                l.getScalar(op.getIouThreshold()));
      Scalar isKept = l.getScalar(l.sizes.materialize(at[2] == pick));
      Scalar key = l.read(keys, at);
      Scalar isDone = overlaps | isKept;
      return choose(isDone, ranking.createLastKey(l), key);
    });
    auto getPick = [](ArrayRef<Scalar> x, auto) { return Totals{x[0]}; };
    leastPick =
        l.getSize(l.read(reduce(l, Reduction::along(l, best, {0, 1}),
                                getLeastReducer(none, getPick), l.elementType),
                         {}));
    round = round + 1;
  });

  Value isPick = l.generate(extents, l.builder.getI1Type(), [&](Indices at) {
    return l.read(picks, at) < none;
  });
  Value places = searchCounts(l, isPick, extents);
  return l.generate(l.sizes.getShape(places), l.elementType, [&](Indices at) {
    Shape place;
    for (int64_t column : {0, 1, 2})
      place.push_back(l.getSize(l.read(places, {at[0], column})));
    Scalar isBox = l.getScalar(l.sizes.materialize(at[1] == 2));
    Scalar box = l.read(picks, place);
    return choose(isBox, box, l.read(places, at));
  });
}

Value NmsBuilder::build() {
  Value keys = l.generate(extents, ranking.getKeyType(), [&](Indices at) {
    return getKey(l.read(op.getScores(), at));
  });
  if (l.options.strategy == Strategy::Portable)
    return suppressInRounds(keys);
  Shape lines{select(limit == 0, 0, extents[0]), extents[1]};
  Value picks = createScratch(l, join(lines, limit), l.elementType);
  Value counts = createScratch(l, lines, l.elementType);
  forEachIndependent(l, lines, {&picks, &counts}, [&](Indices line) {
    write(l, counts, line, keepBoxes({keys, line, extents.back()}, picks));
  });

  auto getCount = [&](Indices line) { return l.getSize(l.read(counts, line)); };
  Size total = 0;
  forEachPosition(l, lines, {&total},
                  [&](Indices line) { total = total + getCount(line); });
  Value rows = l.createEmpty({total, 3}, l.elementType);
  Size row = 0;
  forEachPosition(l, lines, {&rows, &row}, [&](Indices line) {
    forRange(l, {0, getCount(line)}, {&rows, &row}, [&](Size k) {
      Size index = l.getSize(l.read(picks, join(line, k)));
      writeRow(l, rows, row, join(line, index));
      row = row + 1;
    });
  });
  return rows;
}

static Value lowerNms(Lowering &l, NmsOp, NmsOp::Adaptor adaptor) {
  bool failsAlways = failed(NmsOp::inferRowLength(l.sizes, adaptor));
  Shape extents = l.sizes.getShape(adaptor.getScores());
  if (failsAlways || isKnownEmpty(extents) ||
      isKnownEmpty(l.sizes.getShape(adaptor.getBoxes())) ||
      isZeroInteger(adaptor.getLimit()))
    return l.createEmpty({0, 3}, l.elementType);
  return NmsBuilder(l, adaptor, extents).build();
}

void tx::addSearchLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerNonzero);
  patterns.add(lowerNms);
}
