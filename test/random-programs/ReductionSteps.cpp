// Steps that combine many elements into one: reductions, products and windows.

#include "Data.h"
#include "Operands.h"
#include "Steps.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// The terms of all sums of one op, which bounds the interpreter's time.
static constexpr int64_t kMaxTerms = 1 << 21;

static Combiner drawCombiner(Draft &d) {
  using enum Combiner;
  return d.among({Sum, Sum, Prod, Min, Max});
}

static Value addReduce(Draft &d, Value x) {
  Combiner combiner = drawCombiner(d);
  if (combiner != Combiner::Min && combiner != Combiner::Max)
    x = toNumber(d, x);
  int64_t rank = std::ssize(d.getDims(x));
  int64_t count = d.flag() ? std::min<int64_t>(rank, 1) : d.between(0, rank);
  return d.add<ReduceOp>(x, combiner, drawAxes(d, rank, count));
}

static Value addArgReduce(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (dims.empty())
    return {};
  int64_t axis = d.below(std::ssize(dims));
  if (dims[axis] == 0)
    return {};
  auto op = d.add<ArgReduceOp>(x, drawCase<Order>(d), axis);
  op.setLast(d.flag());
  op.setSkipNan(d.flag());
  return op;
}

static Value addScan(Draft &d, Value x) {
  int64_t rank = std::ssize(d.getDims(x));
  if (rank == 0)
    return {};
  x = toNumber(d, x);
  int64_t axis = d.below(rank);
  auto op = d.add<ScanOp>(x, drawCombiner(d), axis);
  op.setExclusive(d.flag());
  op.setReverse(d.flag());
  return op;
}

/// Follows a product, at times, with the scales and shifts of a batch norm.
static Value addEpilogue(Draft &d, Value y) {
  Dims dims = d.getDims(y);
  for (int64_t count = d.among({0, 0, 1, 2, 3}); count > 0; --count) {
    Value channels = d.addConstant(drawData(d, d.getType(y), dims.back()));
    Value spread = d.add<BroadcastOp>(channels, d.toList(d.getShape(y)),
                                      Dims{std::ssize(dims) - 1});
    y = d.flag() ? Value(d.add<AddOp>(y, spread)) : d.add<MulOp>(y, spread);
  }
  return y;
}

static Value addMatmul(Draft &d, Value x) {
  x = d.chance(70) ? toFloat(d, x) : toNumber(d, x);
  x = toRank(d, x, std::max<int64_t>(std::ssize(d.getDims(x)), 2));
  bool isLeft = d.chance(70);
  Dims dims = d.getDims(x), other = dims, result = dims;
  int64_t inner = std::ssize(dims) - (isLeft ? 1 : 2);
  int64_t outer = std::ssize(dims) - (isLeft ? 2 : 1);
  other[outer] = dims[inner];
  other[inner] = result[inner] = d.drawSize();
  if (!d.fits(other) || !d.fits(result) ||
      llvm::product_of(result) * dims[inner] > kMaxTerms)
    return {};
  Value y = addOperand(d, d.getType(x), other);
  return addEpilogue(d, isLeft ? d.add<MatmulOp>(x, y) : d.add<MatmulOp>(y, x));
}

static Slide drawSlide(Draft &d, int64_t taps) {
  Slide slide = {.stride = d.among({1, 1, 1, 2, 2, 3}),
                 .dilation = d.among({1, 1, 1, 1, 2, 3})};
  if (d.flag()) {
    slide.low = slide.high = taps / 2 * slide.dilation;
  } else if (d.flag()) {
    slide.low = d.below(4);
    slide.high = d.below(4);
  }
  return slide;
}

static Value addConv(Draft &d, Value x) {
  x = toFloat(d, x);
  int64_t rank = std::ssize(d.getDims(x));
  x = toRank(d, x, rank < 2 || rank > 5 || d.flag() ? 4 : rank);
  Dims dims = d.getDims(x), kernel;
  bool isTransposed = d.chance(20);
  SmallVector<Slide> slides;
  for (int64_t &size : MutableArrayRef(dims).drop_front().drop_back()) {
    kernel.push_back(d.among({1, 1, 2, 3, 3, 3, 4, 5}));
    Slide &slide = slides.emplace_back(drawSlide(d, kernel.back()));
    if (isTransposed) {
      slide.inputDilation = d.between(1, 3);
      slide.stride = d.chance(80) ? 1 : slide.stride;
    }
    size = (size * slide.inputDilation + slide.low + slide.high) / slide.stride;
  }
  int64_t channels = dims.back();
  int64_t groups =
      std::max<int64_t>(d.among<int64_t>({1, 1, 2, 3, channels}), 1);
  if (channels % groups != 0)
    groups = 1;
  int64_t width = d.drawSize();
  dims.back() = groups * (groups > 3 ? d.among({1, 1, 2}) : width);
  kernel.push_back(channels / groups);
  if (!d.fits(dims) ||
      llvm::product_of(dims) * llvm::product_of(kernel) > kMaxTerms)
    return {};
  kernel.push_back(dims.back());
  Value weights = d.flag() ? d.addConstant(drawData(d, d.getType(x), kernel))
                           : addOperand(d, d.getType(x), kernel);
  return addEpilogue(d, d.add<ConvOp>(x, weights, slides, groups));
}

static Value addPool(Draft &d, Value x) {
  x = toNumber(d, x);
  Dims dims = d.getDims(x);
  int64_t rank = std::ssize(dims);
  Dims axes = drawAxes(d, rank, std::min(d.between(1, 3), rank));
  if (rank == 4 && d.flag())
    axes = {1, 2};
  Dims window;
  SmallVector<Slide> slides;
  for (int64_t axis : axes) {
    window.push_back(d.among<int64_t>(
        {1, 2, 2, 3, 3, 5, 9, std::clamp<int64_t>(dims[axis], 1, 40)}));
    slides.push_back(drawSlide(d, window.back()));
    dims[axis] += slides.back().low + slides.back().high;
  }
  if (llvm::product_of(dims) * llvm::product_of(window) > kMaxTerms / 4)
    return {};
  return d.add<PoolOp>(x, drawCombiner(d), axes, window, slides);
}

ArrayRef<WeightedStep> test::getReductionSteps() {
  static constexpr WeightedStep kSteps[] = {{addReduce, 9}, {addArgReduce, 3},
                                            {addScan, 4},   {addMatmul, 6},
                                            {addConv, 7},   {addPool, 5}};
  return kSteps;
}
