// Lowerings of nonzero and nms, whose numbers of rows depend on the data.

#include "Reduce.h"
#include "Sorter.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <array>

using namespace mlir;
using namespace mlir::tx;

static void appendRow(Lowering &l, Value &rows, Size &count, Indices row) {
  for (int64_t column : llvm::seq(std::ssize(row)))
    write(l, rows, {count, column}, row[column]);
  count = count + 1;
}

/// Counts first, so that the result is allocated once, at its size.
static Value lowerNonzero(Lowering &l, NonzeroOp op,
                          NonzeroOp::Adaptor adaptor) {
  Value mask = adaptor.getInput();
  int64_t rank = op.getInput().getType().getRank();
  Reduction loops = Reduction::along(l, mask, llvm::to_vector(llvm::seq(rank)));
  if (isKnownEmpty(loops.extents))
    return l.createEmpty({0, rank}, l.elementType);
  Reducer counter{{l.getScalar(Size(0)).to(l.elementType)},
                  [&](ArrayRef<Scalar> x, auto) {
                    return Totals{
                        x[0].create<arith::ExtUIOp>(l.elementType, x[0])};
                  },
                  [](ArrayRef<Scalar> lhs, ArrayRef<Scalar> rhs) {
                    return Totals{lhs[0] + rhs[0]};
                  }};
  Value total = reduce(l, loops, counter, l.elementType);

  Value rows =
      l.createEmpty({l.getSize(l.read(total, {})), rank}, l.elementType);
  Size count = 0;
  forEachPosition(l, loops.extents, {&rows, &count}, [&](Indices at) {
    ifThen(l, toCondition(l, l.read(mask, at)), {&rows, &count},
           [&] { appendRow(l, rows, count, at); });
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

namespace {
/// Suppresses the boxes of one class after another.
class NmsBuilder {
public:
  /// `extents` are the numbers of batch entries, classes and boxes.
  NmsBuilder(Lowering &l, NmsOp::Adaptor op, ArrayRef<Size> extents);

  Value build();

private:
  Size sortCandidates(Size batch, Size label);
  void keepBoxes(Size batch, Size label, Size candidates);
  Box readBox(Size batch, Size index);
  Condition isClear(const Box &box, Size numKept);

  Lowering &l;
  NmsOp::Adaptor op;
  Shape classes;
  Size n;
  Size limit;
  Ranking ranking;
  Sorter sorter;
  Type computeType;
  /// A row for each entry of a `Box`, and a column for each kept box.
  Value kept;
  Value rows;
  Size numRows = 0;
};
} // namespace

NmsBuilder::NmsBuilder(Lowering &l, NmsOp::Adaptor op, ArrayRef<Size> extents)
    : l(l), op(op), n(select(isEmpty(extents.drop_back()), 0, extents.back())),
      limit(clampIndex(l.sizes.get(op.getLimit()), n + 1)),
      ranking(op.getScores(), Order::Largest), sorter(l, ranking, n),
      computeType(getComputeType(getElementTypeOrSelf(op.getBoxes()))),
      kept(l.createEmpty({kArea + 1, limit}, computeType)),
      rows(l.createEmpty({extents[0] * extents[1] * limit, 3}, l.elementType)) {
  classes = {select(limit == 0, 0, extents[0]), extents[1]};
}

/// Sorts the boxes whose scores pass the threshold, and returns their number.
Size NmsBuilder::sortCandidates(Size batch, Size label) {
  Size count = 0;
  forRange(l, {0, n}, sorter.with({&count}), [&](Size i) {
    Scalar score = l.read(op.getScores(), {batch, label, i});
    Condition passes = true;
    if (Value threshold = op.getScoreThreshold())
      passes =
          toCondition(l, convert(score, score.getType(), threshold.getType()) >
                             l.getScalar(threshold));
    ifThen(l, passes, sorter.with({&count}), [&] {
      sorter.setKey(count, ranking.getKey(score));
      sorter.setPosition(count, i);
      count = count + 1;
    });
  });
  sorter.sort(count);
  return count;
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
Condition NmsBuilder::isClear(const Box &box, Size numKept) {
  Scalar threshold = l.getScalar(op.getIouThreshold());
  Scalar suppressed = l.getScalar(l.sizes.materialize(Condition(false)));
  Size next = 0;
  auto isUndecided = [&] {
    Condition isClearSoFar = toCondition(l, suppressed == 0.0);
    return isClearSoFar && next < numKept;
  };
  whileLoop(l, {&next, &suppressed}, isUndecided, [&] {
    Box other;
    for (int64_t k : llvm::seq(kArea + 1))
      other[k] = l.read(kept, {k, next});
    suppressed = getIou(other, box).to(threshold.getType()) > threshold;
    next = next + 1;
  });
  return toCondition(l, suppressed == 0.0);
}

void NmsBuilder::keepBoxes(Size batch, Size label, Size candidates) {
  Size next = 0;
  Size numKept = 0;
  auto mayKeepMore = [&] {
    Condition hasRoom = numKept < limit;
    return hasRoom && next < candidates;
  };
  whileLoop(l, {&kept, &rows, &numRows, &numKept, &next}, mayKeepMore, [&] {
    Size index = sorter.getPosition(next);
    Box box = readBox(batch, index);
    ifThen(l, isClear(box, numKept), {&kept, &rows, &numRows, &numKept}, [&] {
      for (int64_t k : llvm::seq(kArea + 1))
        write(l, kept, {k, numKept}, box[k]);
      numKept = numKept + 1;
      appendRow(l, rows, numRows, {batch, label, index});
    });
    next = next + 1;
  });
}

Value NmsBuilder::build() {
  forEachPosition(l, classes, sorter.with({&kept, &rows, &numRows}),
                  [&](Indices at) {
                    keepBoxes(at[0], at[1], sortCandidates(at[0], at[1]));
                  });
  return tensor::ExtractSliceOp::create(l.builder, rows, l.getMixed({0, 0}),
                                        l.getMixed({numRows, 3}),
                                        l.getMixed({1, 1}));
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
