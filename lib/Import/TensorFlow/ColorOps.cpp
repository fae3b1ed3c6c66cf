// The ops that change the colors of images, whose channels come last.

#include "Import/Common/Functions.h"
#include "Import/Common/Reductions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

namespace {
struct Color {
  /// In `[0, 1]`, from red through green and blue to red.
  Value hue;
  /// The largest channel less the smallest.
  Value chroma;
  /// The largest channel.
  Value value;
};
} // namespace

/// `x / divisor`, or 0 unless the divisor is positive.
static Value divideByPositive(GraphBuilder &b, Value x, Value divisor) {
  Value quotient = binary<DivOp>(b, x, divisor);
  Value zero = scalarLike(b, x, 0);
  return where(b, compare(b, Predicate::Gt, divisor, 0), quotient, zero);
}

static Color fromRgb(GraphBuilder &b, Value image) {
  Values rgb = unstack(b, image, -1, 3);
  Value value = reduce(b, Combiner::Max, image, -1);
  Value chroma = binary<SubOp>(b, value, reduce(b, Combiner::Min, image, -1));
  // The hue is measured from the first of the largest channels.
  Value sixths;
  for (int k : {2, 1, 0}) {
    Value lean = binary<SubOp>(b, rgb[(k + 1) % 3], rgb[(k + 2) % 3]);
    Value own = binary<AddOp>(b, divideByPositive(b, lean, chroma), 2 * k);
    sixths = k == 2 ? own
                    : where(b, compare(b, Predicate::Eq, rgb[k], value), own,
                            sixths);
  }
  return {binary<ModOp>(b, binary<DivOp>(b, sixths, 6), 1), chroma, value};
}

static Value toRgb(GraphBuilder &b, const Color &color) {
  Value sixths = binary<MulOp>(b, color.hue, 6);
  auto getDistance = [&](int from) {
    return b.create<AbsOp>(binary<SubOp>(b, sixths, from));
  };
  // How much of the chroma each channel lacks.
  Values lacks{binary<AddOp>(b, b.create<NegOp>(getDistance(3)), 2),
               binary<SubOp>(b, getDistance(2), 1),
               binary<SubOp>(b, getDistance(4), 1)};
  Values rgb = llvm::map_to_vector(lacks, [&](Value lack) {
    Value drop = binary<MulOp>(b, color.chroma, clamp(b, lack, 0.0, 1.0));
    return binary<SubOp>(b, color.value, drop);
  });
  return stack(b, rgb, -1);
}

static Value getSaturation(GraphBuilder &b, const Color &color) {
  return divideByPositive(b, color.chroma, color.value);
}

static Values convertRgbToHsv(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  Color color = fromRgb(b, node.getInput(0));
  return {stack(b, {color.hue, getSaturation(b, color), color.value}, -1)};
}

static Values convertHsvToRgb(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  Values hsv = unstack(b, node.getInput(0), -1, 3);
  return {toRgb(b, {hsv[0], binary<MulOp>(b, hsv[1], hsv[2]), hsv[2]})};
}

static void turnHue(GraphBuilder &b, Color &color, Value turns) {
  color.hue = binary<ModOp>(b, binary<AddOp>(b, color.hue, turns), 1);
}

static void scaleSaturation(GraphBuilder &b, Color &color, Value factor) {
  Value scaled = binary<MulOp>(b, getSaturation(b, color), factor);
  color.chroma = binary<MulOp>(b, clamp(b, scaled, 0.0, 1.0), color.value);
}

template <void (*adjust)(GraphBuilder &, Color &, Value)>
static Values convertAdjust(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2) || !requireRankFrom(b, node.getInput(0), 3))
    return {};
  return {computeWidened(b, node.getInput(0), [&](Value image) {
    Color color = fromRgb(b, image);
    adjust(b, color, node.getInput(1, 0));
    return toRgb(b, color);
  })};
}

static Values convertAdjustContrast(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value image = node.getInput(0);
  Value middle = mean(b, image, {-3, -2}, /*keepAxes=*/true);
  Value offset = binary<SubOp>(b, image, middle);
  Value factor = castTo(b, node.getInput(1, 0), getElementTypeOrSelf(image));
  return {binary<AddOp>(b, binary<MulOp>(b, offset, factor), middle)};
}

void tf::addColorConverters(Converters &converters) {
  converters["AdjustContrastv2"] = {convertAdjustContrast};
  converters["AdjustHue"] = {convertAdjust<turnHue>};
  converters["AdjustSaturation"] = {convertAdjust<scaleSaturation>};
  converters["HSVToRGB"] = {convertHsvToRgb};
  converters["RGBToHSV"] = {convertRgbToHsv};
}
