// Shape rules and evaluation of matrix products, convolutions and pools.

#include "Detail.h"
#include "Reference/Dense.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// One of the attributes that together give an op's slides.
struct SlideList {
  StringLiteral name;
  int64_t Slide::*field;
};
} // namespace

/// A pool lacks the last.
constexpr SlideList kSlideLists[] = {
    {"strides", &Slide::stride},
    {"dilations", &Slide::dilation},
    {"low", &Slide::low},
    {"high", &Slide::high},
    {"input_dilations", &Slide::inputDilation}};

/// The entries of each of `kSlideLists` that an op has.
using SlideEntries = SmallVector<ArrayRef<int64_t>, std::size(kSlideLists)>;

static SlideEntries getSlideEntries(PoolOp::Adaptor op) {
  return {op.getStrides(), op.getDilations(), op.getLow(), op.getHigh()};
}

static SlideEntries getSlideEntries(ConvOp::Adaptor op) {
  return {op.getStrides(), op.getDilations(), op.getLow(), op.getHigh(),
          op.getInputDilations()};
}

static SmallVector<Slide, 3> toSlides(const SlideEntries &all, size_t count) {
  SmallVector<Slide, 3> slides(count);
  for (auto [entries, list] : llvm::zip_first(all, kSlideLists))
    for (auto [entry, slide] : llvm::zip_first(entries, slides))
      slide.*list.field = entry;
  return slides;
}

/// Null if all entries are the default.
static DenseI64ArrayAttr toSlideAttr(Builder &builder, ArrayRef<Slide> slides,
                                     int64_t Slide::*field) {
  SmallVector<int64_t> entries = llvm::map_to_vector(
      slides, [&](const Slide &slide) { return slide.*field; });
  if (llvm::count(entries, Slide().*field) == std::ssize(entries))
    return {};
  return builder.getDenseI64ArrayAttr(entries);
}

static LogicalResult checkWindowList(SizeBuilder &b, StringRef name,
                                     ArrayRef<int64_t> entries, size_t count,
                                     int64_t least) {
  if (entries.size() != count)
    return b.fail(name + " has " + Twine(entries.size()) +
                  " entries, but the window has " + Twine(count) + " axes");
  for (int64_t entry : entries)
    if (entry < least || entry > kMaxWindowEntry)
      return b.fail(name + " must be from " + Twine(least) +
                    " to 2^30, but has " + Twine(entry));
  return success();
}

static FailureOr<SmallVector<Slide, 3>>
checkSlides(SizeBuilder &b, const SlideEntries &all, size_t count) {
  for (auto [entries, list] : llvm::zip_first(all, kSlideLists))
    if (!entries.empty() && failed(checkWindowList(b, list.name, entries, count,
                                                   Slide().*list.field)))
      return failure();
  return toSlides(all, count);
}

static Size countWindows(SizeBuilder &b, int64_t axis, Size n, Size taps,
                         const Slide &slide) {
  b.require(taps > 0, "the window has no taps on axis " + Twine(axis));
  for (auto [size, factor] :
       {std::pair(n, slide.inputDilation), std::pair(taps, slide.dilation)})
    if (factor > 1)
      b.require(size <= kMaxSize / factor,
                "dilated size of axis " + Twine(axis) + " exceeds 2^59");
  if (slide.inputDilation > 1)
    n = max((n - 1) * slide.inputDilation + 1, 0);
  Size span = (taps - 1) * slide.dilation + 1;
  Size extra = slide.low + slide.high + slide.stride - span;
  return ((extra >= 0).is(true) ? n + extra : max(n + extra, 0)) / slide.stride;
}

FailureOr<Shape> MatmulOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t rank = getRank(op.getLhs());
  if (rank < 2 || rank != getRank(op.getRhs()))
    return b.fail("operands have ranks " + Twine(rank) + " and " +
                  Twine(getRank(op.getRhs())) +
                  ", but need one rank of at least 2");
  Shape shape = b.getShape(op.getLhs());
  Shape rhs = b.getShape(op.getRhs());
  for (int64_t axis : llvm::seq(rank - 2))
    shape[axis] = b.requireEqual(
        shape[axis], rhs[axis],
        "operands have sizes {} and {} on batch axis " + Twine(axis));
  b.requireEqual(shape.back(), rhs[rank - 2],
                 "lhs has {} columns, but rhs has {} rows");
  shape.back() = rhs.back();
  return shape;
}

llvm::Expected<Tensor> MatmulOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::matmul(operands[0], operands[1]);
}

FailureOr<Shape> ConvOp::inferShape(SizeBuilder &b, Adaptor op) {
  int64_t rank = getRank(op.getInput());
  if (rank < 2 || rank != getRank(op.getWeights()))
    return b.fail("operands have ranks " + Twine(rank) + " and " +
                  Twine(getRank(op.getWeights())) +
                  ", but need one rank of at least 2");
  int64_t groups = op.getGroups();
  if (groups < 1 || groups > kMaxWindowEntry)
    return b.fail("groups must be from 1 to 2^30, but is " + Twine(groups));
  auto slides = checkSlides(b, getSlideEntries(op), rank - 2);
  if (failed(slides))
    return failure();

  Shape shape = b.getShape(op.getInput());
  Shape weights = b.getShape(op.getWeights());
  for (int64_t axis : llvm::seq<int64_t>(1, rank - 1))
    shape[axis] = countWindows(b, axis, shape[axis], weights[axis - 1],
                               (*slides)[axis - 1]);
  Size channels = shape.back();
  Size depth = weights[rank - 2];
  Condition isWhole = channels % groups == 0;
  b.require(isWhole && channels / groups == depth,
            "input has {} channels, but the weights take {} in each of " +
                Twine(groups) + " groups",
            {channels, depth});
  shape.back() = weights.back();
  b.require(shape.back() % groups == 0,
            "{} outputs do not make " + Twine(groups) + " groups",
            {shape.back()});
  return shape;
}

llvm::Expected<Tensor> ConvOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::conv(operands[0], operands[1], getSlides(), getGroups());
}

FailureOr<Shape> PoolOp::inferShape(SizeBuilder &b, Adaptor op) {
  if (op.getCombiner() == Combiner::Replace)
    return b.fail("combiner must be sum, prod, min or max, but is replace");
  ArrayRef<int64_t> axes = op.getAxes();
  if (failed(tx::detail::checkDistinctAxes(b, "axes", axes,
                                           getRank(op.getInput()))) ||
      failed(checkWindowList(b, "window", op.getWindow(), axes.size(), 1)))
    return failure();
  auto slides = checkSlides(b, getSlideEntries(op), axes.size());
  if (failed(slides))
    return failure();
  Shape shape = b.getShape(op.getInput());
  for (auto [axis, taps, slide] :
       llvm::zip_equal(axes, op.getWindow(), *slides))
    shape[axis] = countWindows(b, axis, shape[axis], taps, slide);
  return shape;
}

llvm::Expected<Tensor> PoolOp::evaluate(ArrayRef<Tensor> operands) {
  return ref::pool(operands[0], getCombiner(), getAxes(), getWindow(),
                   getSlides());
}

SmallVector<Slide, 3> ConvOp::getSlides() {
  return toSlides(getSlideEntries(Adaptor(*this)), getRank(getInput()) - 2);
}

SmallVector<Slide, 3> PoolOp::getSlides() {
  return toSlides(getSlideEntries(Adaptor(*this)), getAxes().size());
}

void ConvOp::build(OpBuilder &builder, OperationState &state, Value input,
                   Value weights, ArrayRef<Slide> slides, int64_t groups) {
  auto list = [&](int64_t Slide::*field) {
    return toSlideAttr(builder, slides, field);
  };
  tx::detail::buildInferred<ConvOp>(
      builder, state, input, weights, list(&Slide::stride),
      list(&Slide::dilation), list(&Slide::low), list(&Slide::high),
      list(&Slide::inputDilation),
      groups == 1 ? IntegerAttr() : builder.getI64IntegerAttr(groups));
}

void PoolOp::build(OpBuilder &builder, OperationState &state, Value input,
                   Combiner combiner, ArrayRef<int64_t> axes,
                   ArrayRef<int64_t> window, ArrayRef<Slide> slides) {
  auto list = [&](int64_t Slide::*field) {
    return toSlideAttr(builder, slides, field);
  };
  tx::detail::buildInferred<PoolOp>(
      builder, state, input, builder.getAttr<CombinerAttr>(combiner),
      builder.getDenseI64ArrayAttr(axes), builder.getDenseI64ArrayAttr(window),
      list(&Slide::stride), list(&Slide::dilation), list(&Slide::low),
      list(&Slide::high));
}
