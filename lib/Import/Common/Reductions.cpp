// Reductions as the frameworks spell them.

#include "Reductions.h"

#include "Compositions.h"
#include "SmallTensors.h"
#include "Support/Message.h"

#include <limits>

using namespace mlir;
using namespace mlir::tx;

SmallVector<int64_t> tx::getAllAxes(Value tensor) {
  return llvm::to_vector(llvm::seq(tensor ? getRank(tensor) : 0));
}

/// `axes` of `input`, counted from the front and in order.
static SmallVector<int64_t> resolve(GraphBuilder &b, Value input,
                                    ArrayRef<int64_t> axes) {
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> resolved = wrapAxes(b, axes, getRank(input));
  llvm::sort(resolved);
  return resolved;
}

Value tx::reduce(GraphBuilder &b, Combiner combiner, Value input,
                 ArrayRef<int64_t> axes, bool keepAxes) {
  SmallVector<int64_t> reduced = resolve(b, input, axes);
  if (reduced.empty())
    return b.hasFailed() ? Value() : input;
  Value result = b.create<ReduceOp>(input, combiner, ArrayRef(reduced));
  return keepAxes ? unsqueeze(b, result, reduced) : result;
}

Value tx::mean(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
               bool keepAxes) {
  SmallVector<int64_t> reduced = resolve(b, input, axes);
  if (reduced.empty())
    return b.hasFailed() ? Value() : input;
  Shape shape = b.getShape(input);
  Size count = 1;
  for (int64_t axis : reduced)
    count = count * shape[axis];
  auto divideSum = [&](Value terms, Size divisor) {
    Type type = getElementTypeOrSelf(terms);
    Value sum = reduce(b, Combiner::Sum, terms, reduced, keepAxes);
    return binary<DivOp>(b, sum, castSize(b, divisor, type));
  };

  Type type = getElementTypeOrSelf(input);
  if (isa<FloatType>(type))
    return computeWidened(b, input,
                          [&](Value wide) { return divideSum(wide, count); });
  Type wide = type.isInteger(64) ? type : b.getOpBuilder().getI64Type();
  return castTo(b, divideSum(castTo(b, input, wide), max(count, 1)), type);
}

Value tx::logSumExp(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
                    bool keepAxes) {
  return computeWidened(b, input, [&](Value x) {
    // An infinite shift would turn the sum into NaN.
    Value peak = reduce(b, Combiner::Max, x, axes, /*keepAxes=*/true);
    Value isFinite = compare(b, Predicate::Lt, b.create<AbsOp>(peak),
                             std::numeric_limits<double>::infinity());
    Value shift = where(b, isFinite, peak, scalarLike(b, x, 0));
    Value terms = b.create<ExpOp>(binary<SubOp>(b, x, shift));
    Value sum = reduce(b, Combiner::Sum, terms, axes, /*keepAxes=*/true);
    Value result = binary<AddOp>(b, b.create<LogOp>(sum), shift);
    return keepAxes ? result : squeeze(b, result, axes);
  });
}

static Value subtractPeak(GraphBuilder &b, Value x, int64_t axis) {
  return binary<SubOp>(b, x,
                       reduce(b, Combiner::Max, x, axis, /*keepAxes=*/true));
}

Value tx::softmax(GraphBuilder &b, Value input, int64_t axis) {
  return computeWidened(b, input, [&](Value x) {
    Value terms = b.create<ExpOp>(subtractPeak(b, x, axis));
    return binary<DivOp>(
        b, terms, reduce(b, Combiner::Sum, terms, axis, /*keepAxes=*/true));
  });
}

Value tx::logSoftmax(GraphBuilder &b, Value input, int64_t axis) {
  return computeWidened(b, input, [&](Value x) {
    Value shifted = subtractPeak(b, x, axis);
    Value sum = reduce(b, Combiner::Sum, b.create<ExpOp>(shifted), axis,
                       /*keepAxes=*/true);
    return binary<SubOp>(b, shifted, b.create<LogOp>(sum));
  });
}

Value tx::argReduce(GraphBuilder &b, Order order, Value input, int64_t axis,
                    ArgReduceModes modes) {
  if (b.hasFailed())
    return {};
  axis = wrapAxis(b, axis, getRank(input));
  Value result =
      b.create<ArgReduceOp>(input, order, axis, modes.last, modes.skipNaN);
  return modes.keepAxis ? unsqueeze(b, result, axis) : result;
}

void tx::assertAll(GraphBuilder &b, Value condition, StringRef message) {
  Value all = reduce(b, Combiner::Min, condition, getAllAxes(condition));
  Condition holds =
      getCondition(b, castTo(b, all, b.getOpBuilder().getI1Type()));
  if (!b.hasFailed())
    b.require(holds,
              fillPlaceholders(escape(message), [](size_t) { return "{ }"; }));
}
