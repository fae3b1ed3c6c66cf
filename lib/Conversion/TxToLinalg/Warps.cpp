// Lowerings of `tx.affine_grid` and `tx.grid_sample`.

#include "Sampler.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <deque>

using namespace mlir;
using namespace mlir::tx;

/// `base(i)` of the op's description, on an axis of size `m`.
static Scalar getBase(Lowering &l, AffineGridOp op, Size i, Size m, Type type) {
  Scalar steps = l.getScalar(m - 1).to(type);
  Scalar step = steps.constant(2) / steps;
  // Each half counts from its own end.
  Condition isLow = i < m / 2;
  Scalar count = l.getScalar(select(isLow, i, i - m + 1)).to(type);
  Scalar end =
      choose(l.getScalar(l.sizes.materialize(isLow)), steps.constant(-1), 1.0);
  Scalar base = step.create<math::FmaOp>(count, step, end);
  if (!op.getAlignCorners()) {
    base = base * steps;
    base = base / l.getScalar(m).to(type);
  }
  return choose(steps > 0.0, base,
                op.getAlignCorners() ? static_cast<double>(op.getUnitBase())
                                     : 0.0);
}

static Value lowerAffineGrid(Lowering &l, AffineGridOp op,
                             AffineGridOp::Adaptor adaptor) {
  Type type = getComputeType(l.elementType);
  int64_t k = std::ssize(op.getStaticSizes());
  // By column of theta, which starts with `x`.
  SmallVector<Value> bases;
  for (int64_t axis = k; axis > 0; --axis)
    bases.push_back(l.generate(l.shape[axis], type, [&](Indices i) {
      return getBase(l, op, i[0], l.shape[axis], type);
    }));
  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Scalar sum;
    for (int64_t column = 0; column <= k; ++column) {
      Scalar term = l.read(adaptor.getTheta(),
                           {position.front(), position.back(), column})
                        .to(type);
      if (column < k)
        term = term * l.read(bases[column], position[k - column]);
      sum = sum ? sum + term : term;
    }
    return sum.to(l.elementType);
  });
}

/// `fold(c)` of the op's description, on an axis of size `n`.
static Scalar foldCoordinate(Scalar c, Scalar n, GridPadding padding,
                             bool alignCorners) {
  if (padding == GridPadding::Zeros)
    return c;
  Scalar edge = n - 1.0;
  if (padding == GridPadding::Reflection) {
    // An axis of one pixel may have period 0; the clamp takes that NaN to 0.
    double low = alignCorners ? 0 : -0.5;
    Scalar period = (alignCorners ? edge : n) * 2.0;
    Scalar distance = c.create<math::AbsFOp>(c - low);
    Scalar rest =
        distance - c.create<math::TruncOp>(distance / period) * period;
    Scalar mirrored = period - rest;
    c = choose(rest < mirrored, rest, mirrored) + low;
  }
  return clamp(c, 0.0, edge);
}

/// The batch index and the entries on `axes` of a position or shape.
static Shape getGridPoint(Indices position, ArrayRef<int64_t> axes) {
  Shape point{position[0]};
  for (int64_t axis : axes)
    point.push_back(position[axis]);
  return point;
}

/// The sampler of entry `k` of the op's axes, over the points of the grid.
static AxisSampler createGridSampler(Lowering &l, GridSampleOp op,
                                     GridSampleOp::Adaptor adaptor, int64_t k) {
  ArrayRef<int64_t> axes = op.getAxes();
  Size size = l.sizes.getDim(adaptor.getInput(), axes[k]);
  Scalar n =
      l.getScalar(size).to(getComputeType(getElementTypeOrSelf(op.getGrid())));
  auto fold = [n, padding = op.getPadding(),
               alignCorners = op.getAlignCorners()](Scalar c) {
    return foldCoordinate(c, n, padding, alignCorners);
  };
  auto getCoordinate = [&l, op, grid = adaptor.getGrid(), k, n,
                        fold](Indices point) mutable {
    Shape entry(point);
    entry.push_back(std::ssize(op.getAxes()) - 1 - k);
    Scalar g = l.read(grid, entry);
    Scalar shifted = g.to(n.getType()) + 1.0;
    Scalar c = op.getAlignCorners() ? shifted * 0.5 * (n - 1.0)
                                    : (shifted * n - 1.0) * 0.5;
    c = clamp(c, -double(kMaxSampledSize), double(kMaxSampledSize));
    if (op.getKernel() == Kernel::Nearest && op.getRoundBeforeFold())
      c = roundEven(c);
    return op.getKernel() == Kernel::Cubic ? c : fold(c);
  };

  SamplerModes modes;
  modes.kernel = op.getKernel();
  // After a fold, only the upper tap of a linear blend can be outside.
  bool folds = op.getPadding() != GridPadding::Zeros;
  modes.zeroOutside = !folds || op.getKernel() == Kernel::Linear;
  if (folds && op.getKernel() == Kernel::Cubic)
    modes.foldTap = fold;
  return {l,
          modes,
          size,
          getComputeType(l.elementType),
          getGridPoint(l.shape, axes),
          getCoordinate};
}

static Value lowerGridSample(Lowering &l, GridSampleOp op,
                             GridSampleOp::Adaptor adaptor) {
  ArrayRef<int64_t> axes = op.getAxes();
  std::deque<AxisSampler> samplers;
  for (int64_t k : llvm::seq(std::ssize(axes)))
    samplers.push_back(createGridSampler(l, op, adaptor, k));
  Type type = op.getKernel() == Kernel::Nearest ? l.elementType
                                                : getComputeType(l.elementType);
  return l.generate(l.shape, l.elementType, [&](Indices position) {
    Shape point = getGridPoint(position, axes);
    SmallVector<SampledAxis, 3> sampled;
    for (auto [axis, sampler] : llvm::zip_equal(axes, samplers))
      sampled.push_back({axis, &sampler, sampler.getTaps(point)});
    auto read = [&](Indices at) {
      return l.read(adaptor.getInput(), at).to(type);
    };
    return blendAxes(sampled, Shape(position), read).to(l.elementType);
  });
}

void tx::addWarpLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerAffineGrid);
  patterns.add(lowerGridSample);
}
