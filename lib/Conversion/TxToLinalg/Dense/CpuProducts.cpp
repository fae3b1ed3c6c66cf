// Chooses the products that a CPU computes in register tiles, and lowers them.

#include "CpuProducts.h"

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Dialect/Tx/IR/Blobs.h"
#include "Panels.h"
#include "Weights.h"

#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"

using namespace mlir;
using namespace mlir::tx;

static bool isAtMost(Size size, int64_t limit) {
  return (size <= limit).is(true);
}

/// Tiles take a task of their own, while a plain kernel fuses.
static bool isWorthTiling(Lowering &l, const WeightSizes &sizes,
                          ArrayRef<Size> shape) {
  constexpr int64_t kFewTerms = 4;
  constexpr int64_t kFewProducts = 1024;
  return l.options.strategy == Strategy::Cpu && isa<FloatType>(l.elementType) &&
         !isKnownEmpty(shape) &&
         !isAtMost(saturatingProduct(sizes.terms), kFewTerms) &&
         !isAtMost(saturatingProduct(join(shape, sizes.terms)), kFewProducts);
}

/// `tensor` with elements of `type`. A splat is copied too, since a read of it
/// would fold away.
static Value storeAs(Lowering &l, Value tensor, Type type) {
  SplatElementsAttr splat;
  if (getElementTypeOrSelf(tensor) == type &&
      !matchPattern(tensor, m_Constant(&splat)))
    return tensor;
  return l.generate(l.sizes.getShape(tensor), type, [&](Indices at) -> Value {
    return l.read(tensor, at).to(type);
  });
}

static bool isPadded(const Slide &slide) {
  return slide.low != 0 || slide.high != 0;
}

/// The element at `at`, where the axes before the last may leave the tensor as
/// far as `slides` pad them.
static Scalar readOrZero(Lowering &l, Value input, ArrayRef<Size> extents,
                         ArrayRef<Slide> slides, Indices at) {
  Condition isInside = true;
  for (auto [slide, index, n] :
       llvm::zip_equal(slides, at.drop_back().take_back(slides.size()),
                       extents.drop_back().take_back(slides.size())))
    if (isPadded(slide))
      isInside = isInside && index >= 0 && index < n;
  Scalar element = l.getScalar(arith::ConstantOp::create(
      l.builder, l.builder.getZeroAttr(getElementTypeOrSelf(input))));
  ifThen(l, isInside, {&element}, [&] { element = l.read(input, at); });
  return element;
}

/// The op that `kProductAttr` describes, between its conversions and packing.
static Value createProduct(Lowering &l, Value input, Value weights,
                           const WeightSizes &sizes, ArrayRef<Slide> slides,
                           ArrayRef<Size> shape) {
  Type type = getComputeType(l.elementType);
  int64_t width = getPanelWidth(l, sizes.columns);
  bool skipsPadding =
      llvm::any_of(slides, isPadded) && isFiniteConstant(weights);
  input = storeAs(l, input, type);
  weights = storeAs(l, packPanels(l, weights, sizes), type);
  Shape extents = l.sizes.getShape(input);
  Value sums = l.generate(shape, type, [&](Indices at) -> Value {
    Size group = sizes.groups == 1 ? 0 : at.back() / sizes.columns;
    Size column = at.back() - group * sizes.columns;
    Shape panel =
        join(at.take_front(sizes.sets.size()), {group, column / width});
    Scalar sum = l.getScalar(
        arith::ConstantOp::create(l.builder, l.builder.getZeroAttr(type)));
    forEachPosition(l, sizes.terms, {&sum}, [&](Indices term) {
      Shape source(at);
      source.back() = group * sizes.terms.back() + term.back();
      for (auto [slide, tap, index] :
           llvm::zip(slides, term,
                     MutableArrayRef(source).take_back(slides.size() + 1)))
        index = index * slide.stride + tap * slide.dilation - slide.low;
      Scalar element = readOrZero(l, input, extents, slides, source);
      Scalar weight =
          l.read(weights, join(join(panel, term), {column % width}));
      sum = sum + element * weight;
    });
    return sum;
  });
  Operation *product = sums.getDefiningOp();
  product->setAttr(kProductAttr, encodeSlides(l.builder, slides));
  if (skipsPadding)
    product->setAttr(kFiniteWeightsAttr, l.builder.getUnitAttr());
  return storeAs(l, sums, l.elementType);
}

/// The matrices that `rhs` repeats along its last batch axes, and how many
/// batch axes come before those. The repeats then count as rows.
static std::pair<Value, int64_t> findDistinctMatrices(Value rhs) {
  int64_t batchRank = cast<RankedTensorType>(rhs.getType()).getRank() - 2;
  auto broadcast = rhs.getDefiningOp<BroadcastOp>();
  if (!broadcast)
    return {rhs, batchRank};
  Value source = broadcast.getInput();
  SmallVector<SizeExpr, 4> before(batchRank + 2, 1);
  for (auto [axis, size] :
       llvm::zip_equal(broadcast.getAxes(), SizeExpr::getShape(source)))
    before[axis] = size;
  SmallVector<SizeExpr, 4> after = SizeExpr::getShape(rhs);
  int64_t sets = batchRank;
  for (; sets > 0 && before[sets - 1] == 1; --sets)
    after[sets - 1] = 1;
  if (before != after)
    return {rhs, batchRank};
  return {source, sets};
}

Value tx::multiplyInTiles(Lowering &l, MatmulOp op, MatmulOp::Adaptor adaptor) {
  // Packing at run time costs about as much as this many rows.
  constexpr int64_t kFewRows = 2;
  // A plain kernel unrolls both, and has its lanes along the rows.
  constexpr int64_t kUnrolledTerms = 16;
  constexpr int64_t kUnrolledColumns = 4;
  if (l.options.strategy != Strategy::Cpu)
    return {};
  auto [weights, setRank] = findDistinctMatrices(op.getRhs());
  if (weights == op.getRhs())
    weights = adaptor.getRhs();
  ArrayRef<Size> shape = l.shape;
  WeightSizes sizes{Shape(shape.take_front(setRank)),
                    {l.sizes.getDim(adaptor.getRhs(), std::ssize(shape) - 2)},
                    /*groups=*/1,
                    shape.back()};
  if (Size depth = l.sizes.getDim(adaptor.getLhs(), std::ssize(shape) - 1);
      depth.getConstant())
    sizes.terms = {depth};
  Size rows = saturatingProduct(shape.drop_front(setRank).drop_back());
  if (!isWorthTiling(l, sizes, shape) || sizes.columns.is(1) ||
      (isAtMost(sizes.terms.front(), kUnrolledTerms) &&
       isAtMost(sizes.columns, kUnrolledColumns)) ||
      (isAtMost(rows, kFewRows) && !viewConstant(weights)))
    return {};
  return createProduct(l, adaptor.getLhs(), weights, sizes, {}, shape);
}

/// Without padding between them, the taps of a row of the window are one run of
/// memory. That is worth a copy if the runs would be short otherwise.
static Value padLastAxis(Lowering &l, Value input, Slide &slide) {
  size_t rank = cast<RankedTensorType>(input.getType()).getRank();
  Shape low(rank, 0);
  Shape high(rank, 0);
  low[rank - 2] = std::exchange(slide.low, 0);
  high[rank - 2] = std::exchange(slide.high, 0);
  auto scalar = RankedTensorType::get({}, l.elementType);
  Value zero =
      arith::ConstantOp::create(l.builder, l.builder.getZeroAttr(scalar));
  return PadOp::create(l.builder, input, l.getMixed(low), l.getMixed(high),
                       PadMode::Constant, zero);
}

Value tx::convolveInTiles(Lowering &l, const Convolution &c) {
  constexpr int64_t kShortRun = 8;

  WeightSizes sizes{
      {}, join(c.taps, {c.depth}), c.groups, c.shape.back() / c.groups};
  if (!isWorthTiling(l, sizes, c.shape))
    return {};
  Value input = c.input;
  SmallVector<Slide, 3> slides = c.slides;
  if (!slides.empty() && c.groups == 1 && isAtMost(c.depth, kShortRun) &&
      !c.taps.back().is(1)) {
    Slide &last = slides.back();
    int64_t taps = c.taps.back().getConstant().value_or(kShortRun);
    if (last.dilation == 1 && isPadded(last) &&
        std::max(last.low, last.high) <= taps)
      input = padLastAxis(l, input, last);
  }
  return createProduct(l, input, c.weights, sizes, slides, c.shape);
}
