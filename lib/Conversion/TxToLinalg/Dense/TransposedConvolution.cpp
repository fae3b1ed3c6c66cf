// A transposed convolution as ordinary ones.
//
// Only every few taps of a window meet an element of a dilated input. The first
// that does is the window's *phase*, and the taps of one phase make an ordinary
// convolution. Phases with equally many taps share one, as further outputs of
// it, and a last kernel interleaves them. No inserted zero is multiplied.

#include "Conversion/TxToLinalg/Loops.h"
#include "Convolution.h"
#include "Weights.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Consecutive phases of an axis, each of `taps` taps.
struct PhaseRun {
  Size first;
  Size count;
  Size taps;
  Slide slide;
};

/// Where a window's sum is among the results of the ordinary convolutions.
struct PhasePlace {
  Size phase;
  Size index;
  Condition hasTaps;
};

class PhasedAxis {
public:
  /// The input has `n` elements on the axis, and the result `windows`.
  PhasedAxis(const Slide &slide, Size taps, Size n, Size windows);

  PhasePlace locate(Size window) const;

  /// From one tap of a phase to the next.
  int64_t period = 1;
  /// The early phases may have one more tap than the others.
  SmallVector<PhaseRun, 2> runs;
  /// Of the results of the ordinary convolutions.
  Size length;

private:
  Slide slide;
  Size taps;
  /// Whether some windows meet the input with none of their taps.
  bool hasGaps = false;
};
} // namespace

PhasedAxis::PhasedAxis(const Slide &slide, Size taps, Size n, Size windows)
    : runs{{0, 1, taps, slide}}, length(windows), slide(slide), taps(taps) {
  int64_t spread = slide.inputDilation;
  if (spread == 1)
    return;
  int64_t common = std::gcd(slide.dilation, spread);
  period = spread / common;
  hasGaps = common > 1 || !(taps >= period).is(true);

  Slide dense{1, slide.dilation / common, slide.low / spread,
              slide.high / spread};
  // The padding of an empty axis starts at 0, not after an element.
  if (!(n > 0).is(true))
    dense.high = llvm::divideCeilSigned(slide.high, spread);
  // A window without taps reads a sum too, so there has to be one.
  if (hasGaps)
    dense.high += 2;

  Size most = divideCeil(taps, period);
  Size early = taps - (most - 1) * period;
  Size late = min(taps, period) - early;
  runs = {{0, early, most, dense}};
  if (!late.is(0)) {
    // Its sums are read, and ignored, even if the run turns out to be empty.
    runs.push_back({early, max(late, 1), max(most - 1, 1), dense});
    runs.front().slide.high += dense.dilation;
  }
  length = max(n + (dense.low + dense.high) -
                   (runs.back().taps - 1) * dense.dilation,
               0);
}

/// The `x` below `modulus` with `x * factor % modulus == 1`, or 0 if that is 1.
static int64_t invertModulo(int64_t factor, int64_t modulus) {
  if (modulus == 1)
    return 0;
  factor %= modulus;
  return (1 + modulus * (factor - invertModulo(modulus, factor))) / factor %
         modulus;
}

PhasePlace PhasedAxis::locate(Size window) const {
  int64_t spread = slide.inputDilation;
  if (spread == 1)
    return {0, window, true};
  int64_t common = spread / period;
  // The first tap is `distance` before the place of element `next`, which
  // counts from the start of the ordinary convolution's padding.
  Size shifted = window * slide.stride + (spread - 1 - slide.low % spread);
  Size next = shifted / spread;
  Size distance = spread - 1 - shifted % spread;
  int64_t step = slide.dilation / common;
  if (step == 1 && !hasGaps)
    return {distance, next, true};

  Size phase = distance / common * invertModulo(step, period) % period;
  Size index = next + phase * step / period;
  if (!hasGaps)
    return {phase, index, true};
  Condition hasTaps = distance % common == 0;
  return {min(phase, taps - 1), min(index, length - 1),
          hasTaps && phase < taps};
}

/// The ordinary convolution of one run on each axis. The outputs of each of its
/// groups are `phases.. x width`.
static Value convolveRuns(Lowering &l, const Convolution &c,
                          ArrayRef<PhasedAxis> axes, ArrayRef<PhaseRun> runs) {
  Convolution dense = c;
  Shape strides;
  for (size_t k : llvm::seq(axes.size()))
    strides.push_back(multiplyAll(ArrayRef(c.taps).drop_front(k + 1)) *
                      c.depth * c.shape.back());
  Walk walk;
  for (auto [k, axis, run] : llvm::enumerate(axes, runs)) {
    dense.slides[k] = run.slide;
    dense.taps[k] = run.taps;
    dense.shape[k + 1] = axis.length;
    dense.shape.back() = dense.shape.back() * run.count;
    walk.first = walk.first + run.first * strides[k];
    walk.addLoop(run.taps, strides[k] * axis.period);
  }
  walk.addLoop(c.depth, c.shape.back());
  walk.addLoop(c.groups, c.getWidth());
  for (auto [run, stride] : llvm::zip_equal(runs, strides))
    walk.addLoop(run.count, stride);
  walk.addLoop(c.getWidth(), 1);
  dense.weights = rearrange(l, c.weights, walk,
                            join(dense.taps, {c.depth, dense.shape.back()}));
  return convolve(l, dense);
}

/// Each choice of one run on each axis, in row-major order.
static SmallVector<SmallVector<PhaseRun, 2>, 4>
combineRuns(ArrayRef<PhasedAxis> axes) {
  if (axes.empty())
    return {{}};
  SmallVector<SmallVector<PhaseRun, 2>, 4> choices;
  for (const SmallVector<PhaseRun, 2> &outer : combineRuns(axes.drop_back()))
    for (const PhaseRun &run : axes.back().runs)
      choices.emplace_back(outer).push_back(run);
  return choices;
}

Value tx::convolveByPhases(Lowering &l, const Convolution &c) {
  SmallVector<PhasedAxis, 2> axes;
  for (auto [k, slide, taps] : llvm::enumerate(c.slides, c.taps))
    axes.emplace_back(slide, taps,
                      l.sizes.getDim(c.input, static_cast<int64_t>(k) + 1),
                      c.shape[k + 1]);
  auto choices = combineRuns(axes);
  SmallVector<Value> sums =
      llvm::map_to_vector(choices, [&](ArrayRef<PhaseRun> runs) {
        return convolveRuns(l, c, axes, runs);
      });

  Size width = max(c.getWidth(), 1);
  return l.generate(c.shape, l.elementType, [&](Indices position) {
    SmallVector<PhasePlace> places;
    Shape source{position.front()};
    Condition hasTaps = true;
    for (auto [axis, window] : llvm::zip_first(axes, position.drop_front())) {
      places.push_back(axis.locate(window));
      source.push_back(places.back().index);
      hasTaps = hasTaps && places.back().hasTaps;
    }
    Size group = c.groups == 1 ? 0 : position.back() / width;
    Size output = c.groups == 1 ? position.back() : position.back() % width;

    // The last choice whose runs all begin at or before the phases holds them.
    Scalar element;
    for (auto [runs, tensor] : llvm::zip_equal(choices, sums)) {
      Size block = group;
      Condition hasBegun = true;
      for (auto [axis, run, place] : llvm::zip_equal(axes, runs, places)) {
        Size phase = place.phase - run.first;
        block = block * run.count +
                (axis.runs.size() == 1 ? phase : clampIndex(phase, run.count));
        if (!run.first.is(0))
          hasBegun = hasBegun && phase >= 0;
      }
      Scalar sum = l.read(tensor, join(source, block * width + output));
      element = element ? choose(l.getScalar(l.sizes.materialize(hasBegun)),
                                 sum, element)
                        : sum;
    }
    if (hasTaps.is(true))
      return element;
    return choose(l.getScalar(l.sizes.materialize(hasTaps)), element, 0.0);
  });
}
