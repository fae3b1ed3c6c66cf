// Depthwise convolutions on a CPU, and others whose groups are too narrow to
// fill a vector. Each lane takes a group, so no lane reads from another.

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Convolution.h"
#include "Weights.h"

using namespace mlir;
using namespace mlir::tx;

/// With fewer outputs than this, a group wastes the lanes of a product.
constexpr int64_t kMinProductWidth = 16;
constexpr int64_t kMinGroups = 8;

static bool isDepthwise(const Convolution &c) {
  return c.depth.is(1) && c.getWidth().is(1);
}

bool tx::hasNarrowGroups(const Convolution &c) {
  return isDepthwise(c) || (c.groups >= kMinGroups && !c.taps.empty() &&
                            (c.getWidth() < kMinProductWidth).is(true));
}

/// The sum of the window at `position`, with the weights that `getWeight`
/// gives.
static Value sumWindow(Lowering &l, const Window &window, Indices position,
                       function_ref<Scalar(Indices tap)> getWeight) {
  Scalar total = l.getScalar(arith::ConstantOp::create(
      l.builder, l.builder.getZeroAttr(getComputeType(l.elementType))));
  window.forEachTapInRows(l, position, total, [&](const Tap &tap) {
    Scalar element = l.read(window.input, tap.source).to(total.getType());
    if (!tap.isInside.is(true))
      element =
          choose(l.getScalar(l.sizes.materialize(tap.isInside)), element, 0.0);
    total = addProduct(total, element, getWeight(tap.position));
  });
  return total.to(l.elementType);
}

static Value convolveDepthwise(Lowering &l, const Convolution &c) {
  Window window = getSkippableWindow(l, c);
  if (window.hasPaddedLanes(l))
    window.storePadding(l,
                        arith::ConstantOp::create(
                            l.builder, l.builder.getZeroAttr(l.elementType)),
                        window.axes.size() - 1);
  return l.generate(c.shape, l.elementType, [&](Indices position) {
    return sumWindow(l, window, position, [&](Indices tap) {
      return l.read(c.weights, join(tap, {0, position.back()}));
    });
  });
}

/// Turns `input` into `batch x rows.. x depth x columns x groups`. The channels
/// of a group are then an axis of the window, and the last axis stays the one
/// that neighbours share.
static void moveGroupsLast(Lowering &l, const Convolution &c, Window &window) {
  Shape shape = l.sizes.getShape(window.input);
  int64_t place = std::ssize(shape) - 2;
  shape.back() = c.groups;
  shape.insert(shape.begin() + place, c.depth);
  Value input = window.input;
  window.input = l.generate(shape, l.elementType, [&](Indices at) {
    Shape source(at);
    source.erase(source.begin() + place);
    source.back() = at.back() * c.depth + at[place];
    return l.read(input, source);
  });
  if (!c.depth.is(1))
    window.input.getDefiningOp()->setAttr(kStoredAttr, l.builder.getUnitAttr());
  ++window.axes.back().axis;
  window.axes.insert(window.axes.end() - 1, {place, c.depth, {}});
}

/// As `taps.. x depth x width x groups`.
static Value moveWeightGroupsLast(Lowering &l, const Convolution &c) {
  Size width = c.getWidth();
  Walk walk;
  walk.addLoop(multiplyAll(c.taps) * c.depth, c.shape.back());
  walk.addLoop(width, 1);
  walk.addLoop(c.groups, width);
  return rearrange(l, c.weights, walk,
                   join(c.taps, {c.depth, width, c.groups}));
}

Value tx::convolveAcrossGroups(Lowering &l, const Convolution &c) {
  if (isDepthwise(c))
    return convolveDepthwise(l, c);
  Window window = getSkippableWindow(l, c);
  moveGroupsLast(l, c, window);
  Value weights = moveWeightGroupsLast(l, c);

  // The outputs of a group take the place of its channels.
  Size width = c.getWidth();
  int64_t place = std::ssize(c.shape) - 2;
  Shape shape = replaceAt(c.shape, place + 1, c.groups);
  shape.insert(shape.begin() + place, width);
  Value sums = l.generate(shape, l.elementType, [&](Indices at) {
    return sumWindow(l, window, replaceAt(at, place, 0), [&](Indices tap) {
      return l.read(weights, join(tap.drop_back(2), {tap.back(), tap.end()[-2],
                                                     at[place], at.back()}));
    });
  });
  // Fused, its pixels would no longer share their loads.
  sums.getDefiningOp()->setAttr(kStoredAttr, l.builder.getUnitAttr());
  Value result =
      l.generate(join(ArrayRef(c.shape).drop_back(), {c.groups, width}),
                 l.elementType, [&](Indices at) {
                   Shape source(at.drop_back());
                   source.insert(source.begin() + place, at.back());
                   return l.read(sums, source);
                 });
  return l.reshape(result, c.shape);
}
