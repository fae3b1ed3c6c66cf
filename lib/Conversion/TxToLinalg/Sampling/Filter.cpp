// A filter tabulates each output's first pixel and equally many weights, so
// that its pass is a sum of products without a branch.

#include "Filter.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Reference/SamplingModes.h"
#include "Sampler.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace mlir::tx;

/// With more taps than this, or an unknown number, a pass has a loop.
constexpr int64_t kMaxTapsAtOnce = 24;
/// Along a row, so many neighbouring taps make one load.
constexpr int64_t kTapsInRun = 4;

namespace {
/// The pixels that one output reads. Pixels are `i64`.
struct Span {
  Scalar first;
  Scalar last;
  std::function<Scalar(Scalar)> weigh;
};

struct Filter {
  /// No span is longer.
  Size taps;
  std::function<Span(Size)> getSpan;
  bool normalizes = false;
  /// No span leaves the axis.
  bool staysOnAxis = false;
};

struct TapTable {
  /// The first pixel of each output, as `i32`.
  Value starts;
  /// Taps by outputs, so that neighbouring outputs fill a vector.
  Value weights;
};
} // namespace

/// `K(x)`, for `x` below the radius.
static Scalar evaluateKernel(Scalar x, const ResizeModes &modes) {
  switch (modes.kernel) {
  case Kernel::Linear:
    return 1.0 - x;
  case Kernel::Cubic:
  case Kernel::Mitchell: {
    bool isKeys = modes.kernel == Kernel::Cubic;
    double a = modes.cubicA;
    Scalar near = isKeys ? (x * (a + 2) - (a + 3)) * x * x + 1.0
                         : (x * (7.0 / 6) - 2.0) * x * x + 8.0 / 9;
    Scalar rest = x - 2.0;
    Scalar slope = isKeys ? (x - 1.0) * a : (8.0 - x * 7.0) / 18.0;
    Scalar far = slope * rest * rest;
    return choose(x < 1.0, near, far);
  }
  case Kernel::Lanczos1:
  case Kernel::Lanczos3:
  case Kernel::Lanczos5: {
    double radius = getRadius(modes.kernel);
    Scalar angle = x * std::numbers::pi;
    Scalar wave = x.create<math::SinOp>(angle) * radius;
    wave = wave * x.create<math::SinOp>(angle / radius);
    wave = wave / (angle * angle);
    return choose(x <= 0.001, 1.0, wave);
  }
  case Kernel::Gaussian:
    return x.create<math::ExpOp>(x * -2.0 * x);
  case Kernel::Box: {
    Scalar outside = choose(x == 0.5, x, 0.0);
    return choose(x < 0.5, 1.0, outside);
  }
  default:
    llvm_unreachable("the kernel is no function of a distance");
  }
}

/// `floor(length) + more` taps, where rounding may have shortened `length`.
static Size countTaps(Lowering &l, Scalar length, int64_t more) {
  Scalar bounded = clamp(length + 0.25, 0.0, double(kMaxSampledSize));
  return l.getSize(bounded.to(l.builder.getI64Type())) + more;
}

static Filter getKernelFilter(Lowering &l, const ResizeAxis &axis, Type type) {
  bool excludes = axis.modes.excludeOutside;
  Scalar width = axis.n.constant(1);
  if (axis.modes.antialias) {
    Scalar widest =
        excludes ? width.constant(std::numeric_limits<double>::infinity())
                 : clamp(axis.n * 4.0, 1.0, kMaxFilterWidth);
    width = clamp(axis.scale(width), 1.0, widest);
  }
  double radius = getRadius(axis.modes.kernel);
  Scalar reach = width * radius;
  Scalar inverse = width.constant(1) / width;
  Size taps = countTaps(l, reach * 2.0, 1);

  auto getSpan = [=, &l, &axis](Size i) {
    Scalar u = axis.getCentre(l.getScalar(i).to(width.getType()));
    if (!excludes) {
      Scalar margin = width * 6.0;
      Scalar lowest = 0.0 - margin;
      u = clamp(u, lowest, axis.n + margin);
    }
    Scalar first = u.create<math::CeilOp>(u - reach - 0.5);
    Scalar last = floor(u + reach - 0.5);
    Type i64 = l.builder.getI64Type();
    if (excludes) {
      first = clamp(first, 0.0, axis.n);
      last = clamp(last, -1.0, double(kMaxSampledSize)).to(i64);
      last = clamp(last, -1.0, l.getScalar(axis.inputSize - 1).to(i64));
    }
    auto weigh = [=, &axis](Scalar j) {
      Scalar distance = (j.to(u.getType()) + 0.5 - u) * inverse;
      Scalar x = u.create<math::AbsFOp>(distance).to(type);
      Scalar weight = evaluateKernel(x, axis.modes);
      return choose(x < radius, weight, 0.0);
    };
    return Span{first.to(i64), last.to(i64), weigh};
  };
  return {excludes ? min(taps, axis.inputSize) : taps, getSpan,
          /*normalizes=*/true, /*staysOnAxis=*/excludes};
}

static Filter getAreaFilter(Lowering &l, const ResizeAxis &axis, Type type) {
  Size corner = 0;
  if (axis.modes.coord == CoordMode::AlignCorners)
    corner = select(min(axis.inputSize, axis.outputSize) > 1, 1, 0);
  Size n = axis.inputSize - corner;
  Size m = max(axis.outputSize - corner, 1);
  Scalar r = l.getScalar(n).to(axis.n.getType());
  r = r / l.getScalar(m).to(r.getType());
  // Whole pixels, as long as `f32` holds their positions.
  Condition isWhole = n % m == 0;
  isWhole = isWhole && n < 1 << 23;
  Size taps = countTaps(l, r, 2);

  auto getSpan = [=, &l](Size i) {
    Scalar begin = l.getScalar(i).to(r.getType()) * r;
    Scalar end = l.getScalar(i + 1).to(r.getType()) * r;
    Type i64 = l.builder.getI64Type();
    Scalar first = begin.to(i64);
    Scalar past = end.create<math::CeilOp>(end);
    Scalar last = past.to(i64) - 1.0;
    Scalar before = (begin - floor(begin)).to(type);
    Scalar upTo = (end - (past - 1.0)).to(type);
    auto weigh = [=](Scalar j) {
      Scalar from = choose(j <= first, before, 0.0);
      Scalar to = choose(j >= last, upTo, 1.0);
      Scalar share = to - from;
      share = share / r.to(type);
      Scalar holdsBoth = from > 0.0;
      return choose(holdsBoth & (to < 1.0), 1.0, share);
    };
    return Span{first, last, weigh};
  };
  return {select(isWhole, n / m, taps), getSpan};
}

static Filter getAverageFilter(Lowering &l, const ResizeAxis &axis, Type type) {
  Size n = axis.inputSize;
  Size m = max(axis.outputSize, 1);
  auto getSpan = [=, &l](Size i) {
    Type i64 = l.builder.getI64Type();
    Scalar first = l.getScalar(i * n / m).to(i64);
    Scalar last = l.getScalar(((i + 1) * n - 1) / m).to(i64);
    Scalar count = (last - first + 1.0).to(type);
    return Span{first, last, [=](Scalar) { return count.constant(1) / count; }};
  };
  Size partial = select(n % m == 0, 0, 2);
  return {n / m + partial, getSpan, /*normalizes=*/false, /*staysOnAxis=*/true};
}

/// Each output gets `taps` weights, of which those outside its span are 0. No
/// tap reaches the pixel `end`.
static TapTable tabulate(Lowering &l, const Filter &filter, Size outputs,
                         Size end, Type type) {
  Size taps = filter.taps;
  Type i64 = l.builder.getI64Type();
  Scalar latest = l.getScalar(end - taps).to(i64);
  Value starts = l.generate(outputs, l.builder.getI32Type(), [&](Indices at) {
    return clamp(filter.getSpan(at[0]).first, double(INT32_MIN), latest)
        .to(l.builder.getI32Type());
  });
  Value weights = l.generate({taps, outputs}, type, [&](Indices at) {
    Span span = filter.getSpan(at[1]);
    Scalar j = l.read(starts, at[1]).to(i64);
    j = j + l.getScalar(at[0]).to(i64);
    Scalar weight = span.weigh(j);
    Scalar isInSpan = j >= span.first;
    return choose(isInSpan & (j <= span.last), weight, 0.0);
  });
  if (!filter.normalizes)
    return {starts, weights};

  Value totals = l.generate(outputs, type, [&](Indices at) {
    Scalar total = accumulate(
        l, taps, /*maxUnrolled=*/1, latest.constant(0, type),
        [&](Size k, Scalar sum) { return sum + l.read(weights, {k, at[0]}); });
    return choose(total == 0.0, 1.0, total);
  });
  return {starts, l.generate({taps, outputs}, type, [&](Indices at) {
            Scalar weight = l.read(weights, at);
            return weight / l.read(totals, at[1]);
          })};
}

/// How many taps one step of the pass takes.
static int64_t chooseTapsInStep(Lowering &l, Size taps,
                                const ResizeAxis &axis) {
  if (!axis.isAlongRows || l.options.strategy == Strategy::Gpu)
    return 1;
  int64_t known = taps.getConstant().value_or(INT64_MAX);
  return known < 2 * kTapsInRun ? std::max<int64_t>(known, 1) : kTapsInRun;
}

Value tx::filterAxis(Lowering &l, Value input, const ResizeAxis &axis,
                     ArrayRef<Size> extents) {
  Type type = getComputeType(l.elementType);
  auto *getFilter = getKernelFilter;
  if (axis.modes.kernel == Kernel::Area)
    getFilter = getAreaFilter;
  else if (axis.modes.kernel == Kernel::Average)
    getFilter = getAverageFilter;
  Filter filter = getFilter(l, axis, type);
  int64_t tapsInStep = chooseTapsInStep(l, filter.taps, axis);
  Size steps = (filter.taps + (tapsInStep - 1)) / tapsInStep;
  filter.taps = steps * tapsInStep;
  // Taps that all fit on the axis need no clamp. Others only need 32 bits.
  bool fits = filter.staysOnAxis && (filter.taps <= axis.inputSize).is(true);
  TapTable table = tabulate(l, filter, axis.tableSize,
                            fits ? axis.inputSize : INT32_MAX, type);

  Type i32 = l.builder.getI32Type();
  Scalar lastPixel = l.getScalar(axis.inputSize - 1).to(i32);
  Scalar zero = lastPixel.constant(0, type);
  return l.generate(extents, type, [&](Indices position) {
    Size i = position[axis.number];
    Scalar start = l.read(table.starts, i);
    auto addTaps = [&](Size step, Scalar sum) {
      Size firstTap = step * tapsInStep;
      Scalar first = advance(start, l.getScalar(firstTap).to(i32));
      for (int64_t k : llvm::seq(tapsInStep)) {
        Scalar pixel = advance(first, first.constant(static_cast<double>(k)));
        Size source = l.getSize(fits ? pixel : clamp(pixel, 0.0, lastPixel));
        Scalar value =
            l.read(input, replaceAt(position, axis.number, source)).to(type);
        Scalar weight = l.read(table.weights, {firstTap + k, i});
        value = choose(weight != 0.0, value, zero);
        sum = fusableSum(sum, fusableProduct(weight, value));
      }
      return sum;
    };
    return accumulate(l, steps, tapsInStep > 1 ? 1 : kMaxTapsAtOnce, zero,
                      addTaps);
  });
}
