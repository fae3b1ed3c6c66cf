#include "Sampler.h"

#include "Conversion/TxToLinalg/Loops.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMaxExactPixel = 1 << 24;

bool tx::isExactPixel(Size pixel) { return (pixel <= kMaxExactPixel).is(true); }

Scalar tx::roundPixelUp(Lowering &l, Size pixel, Type type) {
  // Half the distance between the floats around `kMaxSampledSize`.
  constexpr int64_t kMaxRounding = kMaxSampledSize / kMaxExactPixel;
  if (!type.isF64())
    pixel = select(pixel <= kMaxExactPixel, pixel, pixel + kMaxRounding);
  return l.getScalar(pixel).to(type);
}

Scalar tx::roundPixelDown(Lowering &l, Size pixel, Type type) {
  Scalar exact = l.getScalar(pixel).to(l.builder.getI32Type());
  Scalar nearest = exact.to(type);
  if (type.isF64() || isExactPixel(pixel))
    return nearest;
  Scalar isPast = nearest.to(exact.getType()) > exact;
  return choose(isPast, nearest * (1 - 0x1p-24), nearest);
}

AxisSampler::AxisSampler(Lowering &l, SamplerModes modes, Size n,
                         Type blendType, ArrayRef<Size> domain,
                         CoordinateFn getCoordinate)
    : l(l), modes(std::move(modes)), blendType(blendType), n(n),
      last(l.getScalar(n - 1).to(l.builder.getI32Type())),
      getCoordinate(std::move(getCoordinate)) {
  if (l.options.strategy == Strategy::Portable || domain.empty())
    return;
  SmallVector<Type> types(getPixelCount(), last.getType());
  types.append(getWeightCount(), blendType);
  if (this->modes.margin)
    types.push_back(last.getType());
  tables = l.generate(domain, types, [&](Indices position) {
    Taps taps = locate(this->getCoordinate(position));
    SmallVector<Value> entries(taps.pixels.begin(), taps.pixels.end());
    llvm::append_range(entries, taps.weights);
    if (taps.onAxis)
      entries.push_back(taps.onAxis);
    return entries;
  });
}

size_t AxisSampler::getPixelCount() const {
  return modes.kernel == Kernel::Cubic && modes.foldTap ? 4 : 1;
}

size_t AxisSampler::getWeightCount() const {
  if (modes.kernel == Kernel::Nearest)
    return 0;
  return modes.kernel == Kernel::Linear ? 1 : 4;
}

bool AxisSampler::staysOnAxis() const {
  return modes.kernel != Kernel::Cubic && !modes.zeroOutside;
}

AxisSampler::Taps AxisSampler::getTaps(Indices position) const {
  if (tables.empty())
    return locate(getCoordinate(position));
  SmallVector<Scalar> entries = llvm::map_to_vector(
      tables, [&](Value table) { return l.read(table, position); });
  Taps taps;
  llvm::append_range(taps.pixels,
                     ArrayRef(entries).take_front(getPixelCount()));
  llvm::append_range(
      taps.weights, ArrayRef(entries).slice(getPixelCount(), getWeightCount()));
  if (modes.margin)
    taps.onAxis = entries.back();
  return taps;
}

/// Compares the fraction, since `c + 0.5` could round across a tie.
static Scalar roundCoordinate(Scalar c, std::optional<Rounding> rounding) {
  if (!rounding)
    return roundEven(c);
  if (rounding == Rounding::Ceil)
    return c.create<math::CeilOp>(c);
  Scalar below = floor(c);
  if (rounding == Rounding::Floor)
    return below;
  Predicate up = rounding == Rounding::HalfUp ? Predicate::Ge : Predicate::Gt;
  return choose(compare(up, c - below, 0.5), below + 1.0, below);
}

AxisSampler::Taps AxisSampler::locate(Scalar coordinate) const {
  Taps taps;
  Type type = coordinate.getType();
  if (modes.margin) {
    Scalar isAbove = coordinate >= static_cast<double>(-*modes.margin);
    Scalar end = roundPixelDown(l, n + (*modes.margin - 1), type);
    Scalar isInside = isAbove & (coordinate <= end);
    taps.onAxis = choose(isInside, last.constant(1), 0.0);
  }

  // Clamping as a float makes the conversion to a pixel defined. Three pixels
  // past the edge, every tap of every kernel is outside.
  if (!staysOnAxis()) {
    if (!modes.foldTap)
      coordinate = clamp(coordinate, -3.0, roundPixelUp(l, n + 2, type));
  } else {
    coordinate = clamp(coordinate, 0.0, roundPixelUp(l, n - 1, type));
  }

  if (modes.kernel == Kernel::Nearest) {
    taps.pixels = {
        roundCoordinate(coordinate, modes.rounding).to(last.getType())};
  } else if (modes.kernel == Kernel::Linear) {
    Scalar below = floor(coordinate);
    Scalar pixel = below.to(last.getType());
    if (modes.isFolded && !isExactPixel(n - 1))
      pixel = pixel.create<arith::MinSIOp>(pixel, last);
    taps.pixels = {pixel};
    taps.weights = {(coordinate - below).to(blendType)};
  } else {
    locateCubic(coordinate, taps);
  }
  return taps;
}

void AxisSampler::locateCubic(Scalar coordinate, Taps &taps) const {
  Scalar below = floor(coordinate);
  if (modes.foldTap)
    for (double k : {-1.0, 0.0, 1.0, 2.0})
      taps.pixels.push_back(modes.foldTap(below + k).to(last.getType()));
  else
    taps.pixels = {below.to(last.getType()) - 1.0};

  Scalar t = coordinate - below;
  if (auto steps = static_cast<double>(modes.phaseSteps))
    t = roundEven(t * steps) / steps;
  t = t.to(blendType);

  double a = modes.cubicA;
  auto near = [&](Scalar x) { return (x * (a + 2) - (a + 3)) * x * x + 1.0; };
  auto far = [&](Scalar x) { return (((x - 5.0) * x + 8.0) * x - 4.0) * a; };
  taps.weights = {far(t + 1.0), near(t), near(1.0 - t), far(2.0 - t)};
  if (!modes.excludeOutside)
    return;

  Scalar total = t.constant(0);
  for (auto [k, weight] : llvm::enumerate(taps.weights)) {
    Scalar pixel = taps.pixels[0] + static_cast<double>(k);
    weight = choose((pixel >= 0.0) & (pixel <= last), weight, 0.0);
    total = total + weight;
  }
  total = choose(total == 0.0, 1.0, total);
  for (Scalar &weight : taps.weights)
    weight = weight / total;
}

Scalar tx::advance(Scalar pixel, Scalar distance) {
  return pixel.create<arith::AddIOp>(pixel, distance,
                                     arith::IntegerOverflowFlags::nsw);
}

Scalar AxisSampler::blend(const Taps &taps,
                          function_ref<Scalar(Size)> read) const {
  auto readPixel = [&](Scalar pixel) {
    Scalar bounded = staysOnAxis() ? pixel.create<arith::MinSIOp>(pixel, last)
                                   : clamp(pixel, 0.0, last);
    Scalar value = read(l.getSize(bounded));
    // A zero weight would turn an infinity on the edge into NaN.
    return modes.zeroOutside
               ? choose(compare(Predicate::Eq, bounded, pixel), value, 0.0)
               : value;
  };
  Scalar first = taps.pixels[0];
  Scalar low = readPixel(first);
  if (modes.kernel == Kernel::Nearest)
    return low;

  if (modes.kernel == Kernel::Linear) {
    Scalar t = taps.weights[0];
    if (modes.upperTap == UpperTap::Ceil) {
      Scalar high =
          readPixel(advance(first, choose(t > 0.0, first.constant(1), 0.0)));
      return fusableSum(low, fusableProduct(t, high - low));
    }
    Scalar high = readPixel(advance(first, first.constant(1)));
    Scalar lowPart = fusableProduct(1.0 - t, low);
    return fusableSum(lowPart, fusableProduct(t, high));
  }

  Scalar sum = fusableProduct(taps.weights[0], low);
  for (size_t k : {1, 2, 3}) {
    Scalar pixel = taps.pixels.size() > 1
                       ? taps.pixels[k]
                       : advance(first, first.constant(static_cast<double>(k)));
    sum = fusableSum(sum, fusableProduct(taps.weights[k], readPixel(pixel)));
  }
  return sum;
}

Scalar tx::blendAxes(ArrayRef<SampledAxis> axes, Shape source,
                     function_ref<Scalar(Indices)> read) {
  if (axes.empty())
    return read(source);
  const SampledAxis &outer = axes.front();
  return outer.sampler->blend(outer.taps, [&](Size pixel) {
    source[outer.number] = pixel;
    return blendAxes(axes.drop_front(), source, read);
  });
}

Scalar tx::accumulate(Lowering &l, Size count, int64_t maxUnrolled,
                      Scalar total, function_ref<Scalar(Size, Scalar)> step) {
  if (int64_t known = count.getConstant().value_or(INT64_MAX);
      known <= maxUnrolled) {
    for (int64_t k = 0; k < known; ++k)
      total = step(k, total);
    return total;
  }
  forRange(l, {0, count}, {&total}, [&](Size k) { total = step(k, total); });
  return total;
}

Size tx::toMessageValue(Lowering &l, Scalar number) {
  return l.getSize(number.create<arith::BitcastOp>(
      l.builder.getI64Type(), number.to(l.builder.getF64Type())));
}
