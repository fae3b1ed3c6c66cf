// Lowerings of `tx.affine_grid` and `tx.grid_sample`.

#include "Cell.h"
#include "Repack.h"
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

/// The batch index and the entries on `axes` of a position or shape.
static Shape getGridPoint(Indices position, ArrayRef<int64_t> axes) {
  Shape point{position[0]};
  for (int64_t axis : axes)
    point.push_back(position[axis]);
  return point;
}

namespace {
/// One sampled axis of `tx.grid_sample`.
class GridAxis {
public:
  /// `k` is its entry in the op's axes.
  GridAxis(Lowering &l, GridSampleOp op, GridSampleOp::Adaptor adaptor,
           int64_t k)
      : size(l.sizes.getDim(adaptor.getInput(), op.getAxes()[k])), l(l), op(op),
        grid(adaptor.getGrid()), entry(std::ssize(op.getAxes()) - 1 - k),
        n(l.getScalar(size).to(getComputeType(getElementTypeOrSelf(grid)))),
        last(l.getScalar(size - 1).to(n.getType())) {}

  /// `fold(c)` of the op's description.
  Scalar fold(Scalar c);
  bool isFolded() { return op.getPadding() != GridPadding::Zeros; }
  /// It is folded, unless the taps are. It may be infinite or NaN.
  Scalar getCoordinate(Indices point);
  /// The same, within the range of `i32`.
  Scalar getBoundedCoordinate(Indices point) {
    Scalar c = getCoordinate(point);
    return isFolded() ? c : clamp(c, -2.0, double(kMaxSampledSize));
  }
  Type getType() const { return n.getType(); }

  Size size;

private:
  Lowering &l;
  GridSampleOp op;
  Value grid;
  int64_t entry;
  Scalar n;
  Scalar last;
};
} // namespace

Scalar GridAxis::fold(Scalar c) {
  if (!isFolded())
    return c;
  if (op.getPadding() == GridPadding::Reflection) {
    // An axis of one pixel may have period 0; the clamp takes that NaN to 0.
    double low = op.getAlignCorners() ? 0 : -0.5;
    Scalar period = (op.getAlignCorners() ? last : n) * 2.0;
    Scalar distance = c.create<math::AbsFOp>(c - low);
    Scalar rest =
        distance - c.create<math::TruncOp>(distance / period) * period;
    Scalar mirrored = period - rest;
    c = choose(rest < mirrored, rest, mirrored) + low;
  }
  return clamp(c, 0.0, roundPixelUp(l, size - 1, getType()));
}

Scalar GridAxis::getCoordinate(Indices point) {
  Shape position(point);
  position.push_back(entry);
  Scalar shifted = l.read(grid, position).to(n.getType()) + 1.0;
  Scalar c =
      op.getAlignCorners() ? shifted * 0.5 * last : (shifted * n - 1.0) * 0.5;
  // Otherwise a closer clamp follows.
  if (op.getPadding() == GridPadding::Reflection)
    c = clamp(c, -double(kMaxSampledSize), double(kMaxSampledSize));
  if (op.getKernel() == Kernel::Nearest && op.getRoundBeforeFold())
    c = roundEven(c);
  return op.getKernel() == Kernel::Cubic ? c : fold(c);
}

/// Whether one loop body can hold all the channels, which then share their
/// taps without a table.
static bool hasFewChannels(Lowering &l, ArrayRef<int64_t> axes) {
  constexpr int64_t kMaxSharingChannels = 4;
  for (auto [axis, size] : llvm::enumerate(l.shape))
    if (axis > 0 && !llvm::is_contained(axes, static_cast<int64_t>(axis)))
      return (size <= kMaxSharingChannels).is(true);
  return true;
}

/// A linear blend on a CPU.
static Value sampleCells(Lowering &l, Value image, ArrayRef<int64_t> axes,
                         MutableArrayRef<GridAxis> gridAxes) {
  Type type = getComputeType(l.elementType);
  Shape sizes = llvm::map_to_vector<4>(
      gridAxes, [](const GridAxis &axis) { return axis.size; });
  Shape domain = getGridPoint(l.shape, axes);
  auto getCoordinates = [&](Indices point) {
    return llvm::map_to_vector(gridAxes, [&](GridAxis &axis) {
      return axis.getBoundedCoordinate(point);
    });
  };

  auto locate = [&](ArrayRef<Scalar> coordinates) {
    return Cell::locate(l, coordinates, sizes, type, gridAxes[0].isFolded());
  };

  // Where the lanes are channels, whatever is not tabulated is scalar work.
  bool tabulatesCells = !llvm::is_contained(axes, std::ssize(l.shape) - 1);
  ValueRange tables;
  if (hasFewChannels(l, axes)) {
    tabulatesCells = false;
  } else if (tabulatesCells) {
    tables = l.generate(domain, Cell::getEntryTypes(axes.size(), type),
                        [&](Indices point) {
                          return locate(getCoordinates(point)).getEntries();
                        });
  } else {
    SmallVector<Type> types(axes.size(), gridAxes.front().getType());
    tables = l.generate(domain, types, [&](Indices point) {
      return llvm::to_vector_of<Value>(getCoordinates(point));
    });
  }

  Value result = l.generate(l.shape, l.elementType, [&](Indices position) {
    Shape point = getGridPoint(position, axes);
    SmallVector<Scalar> entries =
        tables.empty() ? getCoordinates(point)
                       : llvm::map_to_vector(tables, [&](Value table) {
                           return l.read(table, point);
                         });
    Cell cell = tabulatesCells ? Cell::fromEntries(axes.size(), entries)
                               : locate(entries);
    auto read = [&](Indices at) { return l.read(image, at); };
    return cell.blend(l, axes, sizes, Shape(position), read).to(l.elementType);
  });
  // The weights and masks of one cell already fill the registers.
  return tabulatesCells ? keepStored(result) : result;
}

static Value lowerGridSample(Lowering &l, GridSampleOp op,
                             GridSampleOp::Adaptor adaptor) {
  ArrayRef<int64_t> axes = op.getAxes();
  SmallVector<GridAxis, 3> gridAxes;
  for (int64_t k : llvm::seq(std::ssize(axes)))
    gridAxes.emplace_back(l, op, adaptor, k);
  Kernel kernel = op.getKernel();
  if (kernel == Kernel::Linear && l.options.strategy == Strategy::Cpu)
    return sampleCells(l, adaptor.getInput(), axes, gridAxes);

  // A cubic blend is too long to repeat for each channel in one loop body. But
  // a GPU finds taps sooner than it loads them from tables as large as the
  // grid.
  bool isShared = l.options.strategy == Strategy::Gpu ||
                  (kernel == Kernel::Nearest && hasFewChannels(l, axes));
  std::deque<AxisSampler> samplers;
  for (GridAxis &axis : gridAxes) {
    SamplerModes modes;
    modes.kernel = kernel;
    // After a fold, only the upper tap of a linear blend can be outside.
    modes.isFolded = axis.isFolded();
    modes.zeroOutside = !modes.isFolded || kernel == Kernel::Linear;
    // The sampler's own clamp is the fold at a border.
    if (op.getPadding() == GridPadding::Reflection && kernel == Kernel::Cubic)
      modes.foldTap = [&axis](Scalar c) { return axis.fold(c); };
    samplers.emplace_back(
        l, modes, axis.size, getComputeType(l.elementType),
        isShared ? Shape() : getGridPoint(l.shape, axes),
        [&axis](Indices point) { return axis.getCoordinate(point); });
  }
  Type type =
      kernel == Kernel::Nearest ? l.elementType : getComputeType(l.elementType);
  auto sample = [&](Indices position, ReadFn read) -> Value {
    Shape point = getGridPoint(position, axes);
    SmallVector<SampledAxis, 3> sampled;
    for (auto [axis, sampler] : llvm::zip_equal(axes, samplers))
      sampled.push_back({axis, &sampler, sampler.getTaps(point)});
    return blendAxes(sampled, Shape(position),
                     [&](Indices at) { return read(at).to(type); })
        .to(l.elementType);
  };
  // With fewer taps, two transposes would cost all that they gain.
  int64_t breakEven = kernel == Kernel::Cubic ? 8 : 0;
  return generateSamples(l, adaptor.getInput(), axes, breakEven, sample);
}

void tx::addWarpLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerAffineGrid);
  patterns.add(lowerGridSample);
}
