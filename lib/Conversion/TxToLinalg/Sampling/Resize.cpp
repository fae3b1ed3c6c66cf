// Lowering of `tx.resize`: one kernel for few taps, else a pass for each axis.

#include "Filter.h"
#include "Reference/SamplingModes.h"
#include "ResizeAxis.h"
#include "Sampler.h"

#include <deque>

using namespace mlir;
using namespace mlir::tx;

static AxisSampler createSampler(Lowering &l, const ResizeAxis &axis) {
  SamplerModes modes;
  modes.kernel = axis.modes.kernel;
  modes.rounding = axis.modes.rounding;
  modes.upperTap = axis.modes.upperTap;
  modes.cubicA = axis.modes.cubicA;
  modes.phaseSteps = axis.modes.phaseSteps;
  modes.excludeOutside = axis.modes.excludeOutside;
  return {l,
          modes,
          axis.inputSize,
          getComputeType(l.elementType),
          axis.tableSize,
          [&l, &axis](Indices position) {
            return axis.getCoordinate(
                l.getScalar(position[0]).to(axis.n.getType()));
          }};
}

/// One kernel that resamples `axes` of `input`, which gives `extents`. `finish`
/// gets each element in `type`, and its position.
static Value sample(Lowering &l, Value input, ArrayRef<ResizeAxis> axes,
                    ArrayRef<Size> extents, Type type, Type resultType,
                    function_ref<Scalar(Scalar, Indices)> finish) {
  std::deque<AxisSampler> samplers;
  for (const ResizeAxis &axis : axes)
    samplers.push_back(createSampler(l, axis));
  return l.generate(extents, resultType, [&](Indices position) {
    SmallVector<SampledAxis> sampled;
    for (auto [axis, sampler] : llvm::zip_equal(axes, samplers))
      sampled.push_back(
          {axis.number, &sampler, sampler.getTaps(position[axis.number])});
    auto read = [&](Indices at) { return l.read(input, at).to(type); };
    return finish(blendAxes(sampled, Shape(position), read), position);
  });
}

/// For each output of `axis`, whether it is read from the input, as `i32`.
static Value tabulateOnAxis(Lowering &l, const ResizeAxis &axis) {
  Type i32 = l.builder.getI32Type();
  return l.generate(axis.tableSize, i32, [&](Indices position) {
    Scalar isOnAxis =
        axis.isOnAxis(l.getScalar(position[0]).to(axis.n.getType()));
    return choose(isOnAxis, isOnAxis.constant(1, i32), 0.0);
  });
}

/// How many axes the last kernel has room to blend. A GPU reads eight taps
/// sooner than it stores a pass.
static size_t countLastAxes(Lowering &l, const ResizeModes &modes) {
  if (isFilter(modes))
    return 0;
  bool isGpu = l.options.strategy == Strategy::Gpu;
  return isGpu && modes.kernel == Kernel::Linear ? 3 : 1;
}

static Value lowerResize(Lowering &l, ResizeOp op, ResizeOp::Adaptor adaptor) {
  SmallVector<ResizeAxis, 2> axes;
  for (size_t k : llvm::seq(op.getAxes().size()))
    axes.emplace_back(l, op, adaptor, k);
  // Outer axes go first, so that a later pass reads single rows of the one
  // before, which can then stay in the cache.
  llvm::sort(axes, [](auto &a, auto &b) { return a.number < b.number; });
  ResizeModes modes = op.getModes();
  bool blends = modes.kernel != Kernel::Nearest;
  // But the pass along the rows costs most, so it goes where they are fewer.
  if (size_t last = axes.size() - 1;
      blends && !isFilter(modes) && axes.size() > 1 && axes[last].isAlongRows &&
      axes[last - 1].isEnlarged())
    std::swap(axes[last - 1], axes[last]);

  SmallVector<Value> onAxis;
  if (!op.getRoi().empty() || !op.getTranslations().empty())
    for (const ResizeAxis &axis : axes)
      onAxis.push_back(tabulateOnAxis(l, axis));

  Type type = blends ? getComputeType(l.elementType) : l.elementType;
  Value input = adaptor.getInput();
  Shape extents = l.sizes.getShape(input);
  ArrayRef<ResizeAxis> remaining = axes;
  size_t lastAxes = countLastAxes(l, modes);
  while (blends && remaining.size() > lastAxes) {
    const ResizeAxis &axis = remaining.consume_front();
    // A pass on the way to an empty result must not outrun its table.
    extents[axis.number] = axis.tableSize;
    if (remaining.empty())
      extents = l.shape;
    input = isFilter(modes)
                ? filterAxis(l, input, axis, extents)
                : sample(l, input, axis, extents, type, type,
                         [](Scalar value, Indices) { return value; });
  }
  if (remaining.empty() && onAxis.empty() && type == l.elementType)
    return input;

  auto finish = [&](Scalar value, Indices position) {
    value = value.to(l.elementType);
    if (onAxis.empty())
      return value;
    Type f32 = l.builder.getF32Type();
    Scalar outside = convert(value.constant(modes.extrapolation, f32), f32,
                             op.getType().getElementType());
    for (auto [axis, table] : llvm::zip_equal(axes, onAxis))
      value =
          choose(l.read(table, position[axis.number]) != 0.0, value, outside);
    return value;
  };
  return sample(l, input, remaining, l.shape, type, l.elementType, finish);
}

void tx::addResizeLowering(LoweringPatterns &patterns) {
  patterns.add(lowerResize);
}
