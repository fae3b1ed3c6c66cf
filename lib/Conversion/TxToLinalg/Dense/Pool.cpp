// The lowering of `tx.pool`.

#include "Conversion/TxToLinalg/Combine.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Conversion/TxToLinalg/Reduction/Reduce.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::tx;

/// A longer run of roundings needs `f64`, as in a reduction.
constexpr int64_t kMaxSingleTaps = 64;

namespace {
class Pool {
public:
  Pool(Lowering &l, PoolOp op);

  Value inGeneric(Window window);
  /// Gives a tensor of `type`.
  Value inKernels(Window window, Type type);

private:
  Scalar getIdentity(Type type) {
    return createIdentity(l.builder, combiner, type, hasUnsigned);
  }
  /// `element` as a total. Those of an earlier pass are totals already.
  Scalar getTerm(Scalar element) const;
  bool selects() const {
    return combiner == Combiner::Min || combiner == Combiner::Max;
  }
  Shape getResultShape(const Window &window);
  bool mayRepeatEdge(const WindowAxis &along) const;

  Lowering &l;
  Combiner combiner;
  bool hasUnsigned;
  Type totalType;
  /// Whether totals are the integer keys of floats.
  bool usesKeys = false;
};
} // namespace

static Size countTaps(ArrayRef<WindowAxis> axes) {
  return saturatingProduct(llvm::map_to_vector(
      axes, [](const WindowAxis &along) { return along.taps; }));
}

Pool::Pool(Lowering &l, PoolOp op)
    : l(l), combiner(op.getCombiner()),
      hasUnsigned(isUnsigned(op.getType().getElementType())),
      totalType(getComputeType(l.elementType)) {
  Size taps = saturatingProduct(llvm::to_vector_of<Size>(op.getWindow()));
  if (!isa<FloatType>(totalType))
    return;
  usesKeys = selects() && l.options.strategy == Strategy::Cpu;
  if (usesKeys)
    totalType = l.builder.getIntegerType(l.elementType.getIntOrFloatBitWidth());
  else if (!selects() && (taps > kMaxSingleTaps).is(true))
    totalType = l.builder.getF64Type();
}

Scalar Pool::getTerm(Scalar element) const {
  if (usesKeys && element.isFloat())
    return toKey(combiner, element);
  // Half floats go through `f32`, to which CPUs can convert them.
  return element.to(getComputeType(element.getType())).to(totalType);
}

Shape Pool::getResultShape(const Window &window) {
  Shape shape = l.sizes.getShape(window.input);
  for (const WindowAxis &along : window.axes)
    shape[along.axis] = l.shape[along.axis];
  return shape;
}

/// The form of upstream's named pools, whose second input has only a shape.
Value Pool::inGeneric(Window window) {
  window.storePadding(l, getIdentity(l.elementType));
  size_t rank = l.shape.size();
  size_t count = rank + window.axes.size();
  Reduction loops{
      l.shape, llvm::to_vector(llvm::seq<int64_t>(rank, count)), {}, {}};
  for (const WindowAxis &along : window.axes)
    loops.extents.push_back(along.taps);
  MLIRContext *context = l.builder.getContext();
  loops.inputs = {window.input,
                  l.createFill(ArrayRef(loops.extents).drop_front(rank),
                               getIdentity(l.elementType))};
  loops.maps = {
      AffineMap::get(count, 0, window.getIndexing(rank), context),
      AffineMap::getMinorIdentityMap(count, window.axes.size(), context)};
  auto read = [&](ArrayRef<Scalar> x, auto) { return Totals{getTerm(x[0])}; };
  auto merge = [&](ArrayRef<Scalar> lhs, ArrayRef<Scalar> rhs) {
    return Totals{combine(combiner, lhs[0], rhs[0], hasUnsigned)};
  };
  return reduceInGeneric(l, loops, {{getIdentity(totalType)}, read, merge},
                         l.elementType);
}

/// Whether a tap in the padding may read the nearest element: each window that
/// has such a tap also has that element, which changes nothing a second time.
bool Pool::mayRepeatEdge(const WindowAxis &along) const {
  const Slide &slide = along.slide;
  return selects() && slide.dilation == 1 &&
         (along.taps > std::max(slide.low, slide.high)).is(true);
}

/// Whether the windows overlap so much that two passes, of which the second is
/// along the last axis, take less time than one.
static bool isWorthSeparating(ArrayRef<WindowAxis> axes) {
  // Of an element of the tensor between the passes, in taps.
  constexpr double kStoreCost = 6;
  if (axes.size() < 2)
    return false;
  auto outer = static_cast<double>(*countTaps(axes.drop_back()).getConstant());
  auto inner = static_cast<double>(*axes.back().taps.getConstant());
  auto stride = static_cast<double>(axes.back().slide.stride);
  return (outer + kStoreCost) * stride + inner < outer * inner;
}

Value Pool::inKernels(Window window, Type type) {
  if (isWorthSeparating(window.axes)) {
    WindowAxis last = window.axes.pop_back_val();
    window = {inKernels(window, totalType), {last}};
  }
  if (window.hasPaddedLanes(l))
    window.storePadding(l, getIdentity(getElementTypeOrSelf(window.input)),
                        window.axes.size() - 1);
  return l.generate(getResultShape(window), type, [&](Indices position) {
    Scalar identity = getIdentity(totalType);
    Scalar total = identity;
    window.forEachTapInRows(l, position, total, [&](const Tap &tap) {
      Scalar term = getTerm(l.read(window.input, tap.source));
      if (!tap.isInside.is(true) && !mayRepeatEdge(window.axes.back()))
        term = choose(l.getScalar(l.sizes.materialize(tap.isInside)), term,
                      identity);
      total = combine(combiner, total, term, hasUnsigned);
    });
    if (usesKeys && type != totalType)
      return fromKey(combiner, total, cast<FloatType>(type));
    return total.to(type);
  });
}

static Value lowerPool(Lowering &l, PoolOp op, PoolOp::Adaptor adaptor) {
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  if (isKnownEmpty(l.sizes.getShape(adaptor.getInput())))
    return l.createFill(
        l.shape, createIdentity(l.builder, op.getCombiner(), l.elementType,
                                isUnsigned(op.getType().getElementType())));
  Window window{adaptor.getInput(), {}};
  for (auto [axis, taps, slide] :
       llvm::zip_equal(op.getAxes(), op.getWindow(), op.getSlides()))
    window.axes.push_back({axis, taps, slide});
  llvm::sort(window.axes, [](const WindowAxis &lhs, const WindowAxis &rhs) {
    return lhs.axis < rhs.axis;
  });
  Pool pool(l, op);
  if (l.options.strategy == Strategy::Portable && !window.axes.empty())
    return pool.inGeneric(window);
  return pool.inKernels(window, l.elementType);
}

void tx::addPoolLowering(LoweringPatterns &patterns) {
  patterns.add(lowerPool);
}
