// One sampler for all sampling ops, which differ only in how they get a
// coordinate. It finds the taps of one axis, bounds them, and blends them.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_SAMPLER_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_SAMPLER_H

#include "Conversion/TxToLinalg/Lowering.h"

namespace mlir::tx {

/// Whether `f32` is known to hold every pixel up to this, as it does to 2^24.
bool isExactPixel(Size pixel);

/// These give `pixel` in `type`
/// where that is exact. Otherwise the first is past it, for a clamp that one of
/// the index follows, and the second is the last value before it.
Scalar roundPixelUp(Lowering &l, Size pixel, Type type);
Scalar roundPixelDown(Lowering &l, Size pixel, Type type);

struct SamplerModes {
  Kernel kernel = Kernel::Nearest;
  /// Absent for ties to even.
  std::optional<Rounding> rounding;
  UpperTap upperTap = UpperTap::Next;
  float cubicA = -0.75F;
  int64_t phaseSteps = 0;
  bool excludeOutside = false;
  /// A tap outside the axis counts as 0, not as the edge pixel.
  bool zeroOutside = false;
  /// Coordinates are on the axis, but for `roundPixelUp`.
  bool isFolded = false;
  /// If set, the caller wants to know whether a coordinate is at most so far
  /// from `[0, n-1]`.
  std::optional<int64_t> margin;
  /// Moves the coordinate of each cubic tap, if set.
  std::function<Scalar(Scalar)> foldTap;
};

class AxisSampler {
public:
  using CoordinateFn = std::function<Scalar(Indices)>;

  /// Samples an axis of size `n` at `getCoordinate` of each position in
  /// `domain`. The taps are tabulated right here, unless the strategy is
  /// portable or `domain` is omitted.
  AxisSampler(Lowering &l, SamplerModes modes, Size n, Type blendType,
              ArrayRef<Size> domain, CoordinateFn getCoordinate);

  /// The taps of one position.
  struct Taps {
    /// The pixel of each tap, or of the first alone if the rest follow it.
    /// They are not yet bounded.
    SmallVector<Scalar, 4> pixels;
    /// None for nearest, the upper tap's for linear, four for cubic.
    SmallVector<Scalar, 4> weights;
    /// Nonzero if the coordinate is within the `margin`, if there is one.
    Scalar onAxis;
  };
  Taps getTaps(Indices position) const;

  /// Blends what `read` gives for each tap. It only asks for indices on the
  /// axis.
  Scalar blend(const Taps &taps, function_ref<Scalar(Size)> read) const;

private:
  Taps locate(Scalar coordinate) const;
  void locateCubic(Scalar coordinate, Taps &taps) const;
  size_t getPixelCount() const;
  size_t getWeightCount() const;
  /// Whether coordinates are clamped to the axis, so that no tap is negative.
  bool staysOnAxis() const;

  Lowering &l;
  SamplerModes modes;
  Type blendType;
  Size n;
  /// `n - 1`, as `i32`.
  Scalar last;
  CoordinateFn getCoordinate;
  SmallVector<Value> tables;
};

/// An axis of a tensor, and the taps of one position on it.
struct SampledAxis {
  int64_t number;
  const AxisSampler *sampler;
  AxisSampler::Taps taps;
};

/// Blends along `axes`, the last one first. `source` gives the other indices.
Scalar blendAxes(ArrayRef<SampledAxis> axes, Shape source,
                 function_ref<Scalar(Indices)> read);

/// Ruling out overflow lets code generation see that taps are neighbours.
Scalar advance(Scalar pixel, Scalar distance);

/// Applies `step` to `total` for each `k` below `count`: in a loop, unless
/// `count` is a constant up to `maxUnrolled`.
Scalar accumulate(Lowering &l, Size count, int64_t maxUnrolled, Scalar total,
                  function_ref<Scalar(Size k, Scalar total)> step);

/// A float as the value of a message's `{}<f64>`.
Size toMessageValue(Lowering &l, Scalar number);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_SAMPLER_H
