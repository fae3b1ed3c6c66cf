// The ops that resample images.

#include "Node.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

namespace {
enum class Method : uint8_t {
  Nearest,
  NearestExact,
  Linear,
  Cubic,
  SmoothLinear,
  SmoothCubic
};

/// One axis of a resize.
struct Target {
  int64_t axis;
  Size n;
  Size m;
  /// An `f64` tensor of rank 0, or null where the sizes decide.
  Value scale;
  /// Whether `m` is known to be exactly `n * scale`.
  bool isExact = false;
};
} // namespace

/// Up to this sum of output sizes, ATen's 2-D `nearest` has another kernel.
static constexpr int64_t kMaxSmallOutput = 128;

static Value toFloat(GraphBuilder &b, Size size) {
  return castSize(b, size, b.getOpBuilder().getF64Type());
}

/// Sets `m` by the scale. A small whole one gives a product, which can be
/// compared with other sizes.
static void applyScale(GraphBuilder &b, Target &target) {
  constexpr double kMaxWholeScale = 15;
  SplatElementsAttr known;
  // The scale is null after an error.
  double factor = target.scale && matchPattern(target.scale, m_Constant(&known))
                      ? known.getSplatValue<double>()
                      : 0;
  target.isExact =
      factor >= 1 && factor <= kMaxWholeScale && factor == std::floor(factor);
  target.m =
      target.isExact
          ? target.n * static_cast<int64_t>(factor)
          : getSize(b, binary<MulOp>(b, toFloat(b, target.n), target.scale));
}

/// The `.vec` overloads take sizes or scales; the others take sizes, and scales
/// one by one, of which those that are not positive do not count.
static SmallVector<Target> getTargets(GraphBuilder &b, Node &node,
                                      Value input) {
  static constexpr std::array<StringLiteral, 3> kNames{"scales_d", "scales_h",
                                                       "scales_w"};
  if (!requireRank(b, input, "the input", {3, 4, 5}))
    return {};
  size_t count = getRank(input) - 2;
  Shape sizes = node.getSizes("output_size");
  SmallVector<Value> factors = node.getTensors("scale_factors");
  if ((sizes.empty() ? factors.size() : sizes.size()) != count) {
    b.fail("needs " + Twine(count) + " sizes or scales");
    return {};
  }

  Type f64 = b.getOpBuilder().getF64Type();
  SmallVector<Target> targets;
  for (size_t i : llvm::seq(count)) {
    auto axis = static_cast<int64_t>(2 + i);
    Target target{axis, getDim(b, input, axis), 0, {}};
    if (sizes.empty()) {
      target.scale = castTo(b, factors[i], f64);
      applyScale(b, target);
    } else {
      target.m = sizes[i];
      StringRef name = count == 1 ? "scales" : kNames[3 - count + i];
      if (node.has(name) && node.getLiteral(name).value_or(1) > 0)
        target.scale = castTo(b, node.getTensor(name), f64);
    }
    b.require(target.n > 0 && target.m > 0,
              "cannot resize size {} to {}: both must be positive",
              {target.n, target.m});
    targets.push_back(target);
  }
  return targets;
}

static ResizeModes getModes(Method method, bool alignCorners) {
  ResizeModes modes;
  if (method == Method::NearestExact)
    modes.coord = CoordMode::TfHalfPixelForNn;
  if (method == Method::Nearest || method == Method::NearestExact)
    return modes;
  bool isCubic = method == Method::Cubic || method == Method::SmoothCubic;
  modes.kernel = isCubic ? Kernel::Cubic : Kernel::Linear;
  modes.coord = alignCorners ? CoordMode::AlignCorners : CoordMode::HalfPixel;
  if (method == Method::Linear || method == Method::Cubic)
    return modes;
  modes.antialias = modes.excludeOutside = true;
  if (isCubic)
    modes.cubicA = -0.5F;
  if (alignCorners)
    modes.coord = CoordMode::HalfPixelCornerRatio;
  return modes;
}

/// Where `applies`, the ratio of the sizes takes the place of a given scale.
static void dropScale(GraphBuilder &b, Target &target, Condition applies) {
  if (applies.is(true))
    target.scale = {};
  if (!target.scale || target.isExact || applies.is(false))
    return;
  Value size = toFloat(b, target.m);
  Value ratio = binary<DivOp>(b, size, toFloat(b, target.n));
  target.scale =
      where(b, getScalarTensor(b, toEntry(b, applies)), ratio, target.scale);
}

static Value resize(GraphBuilder &b, Value input, ArrayRef<Target> targets,
                    const ResizeModes &modes) {
  if (targets.empty())
    return input;
  bool hasScales = llvm::any_of(
      targets, [](const Target &target) { return bool(target.scale); });
  SmallVector<int64_t> axes;
  Shape sizes;
  SmallVector<Value> scales;
  for (auto [axis, n, m, scale, isExact] : targets) {
    axes.push_back(axis);
    sizes.push_back(m);
    if (!hasScales)
      continue;
    if (!scale) {
      Value size = toFloat(b, m);
      scale = binary<DivOp>(b, size, toFloat(b, n));
    }
    scales.push_back(getFloatEntry(b, scale, b.getOpBuilder().getF64Type()));
  }
  return b.create<ResizeOp>(input, ArrayRef(axes), b.getMixed(sizes), modes,
                            ValueRange(scales));
}

/// Whether ATen's `nearest` takes the kernel that ignores the scale of an axis
/// which stays or doubles.
static Condition takesShortcuts(GraphBuilder &b, Node &node, Value input,
                                ArrayRef<Target> targets) {
  Condition byLayout = node.getFlag("channels_last") && getDim(b, input, 1) > 3;
  if (targets.size() != 2)
    return byLayout;
  return byLayout || targets[0].m + targets[1].m <= kMaxSmallOutput;
}

static Value upsample(GraphBuilder &b, Node &node, Method method) {
  Value input = node.getTensor("self");
  bool alignCorners = node.getFlag("align_corners");
  ResizeModes modes = getModes(method, alignCorners);
  SmallVector<Target> targets = getTargets(b, node, input);
  if (b.hasFailed())
    return {};

  bool isFloat = holdsFloats(input);
  bool copiesEqualAxes =
      modes.kernel != Kernel::Nearest && (method != Method::Cubic || !isFloat);
  Condition shortcuts = method == Method::Nearest
                            ? takesShortcuts(b, node, input, targets)
                            : false;
  for (Target &target : targets) {
    if (alignCorners)
      target.scale = {};
    else if (copiesEqualAxes)
      dropScale(b, target, target.m == target.n);
    else if (method == Method::Nearest)
      dropScale(b, target,
                shortcuts &&
                    (target.m == target.n || target.m == target.n * 2));
  }
  if (copiesEqualAxes)
    llvm::erase_if(targets, [&](const Target &target) {
      return b.getSizeTable().isSame(target.m, target.n);
    });

  if (modes.kernel == Kernel::Nearest)
    return resize(b, input, targets, modes);
  auto blend = [&](Value image, ArrayRef<Target> along) {
    return interpolateAsFloat(
        b, image, [&](Value x) { return resize(b, x, along, modes); });
  };
  if (isFloat || modes.kernel == Kernel::Linear)
    return blend(input, targets);
  // A cubic overshoots, and ATen saturates integers after each pass.
  for (const Target &target : llvm::reverse(targets))
    input = blend(input, target);
  return input;
}

template <Method How>
static Results convertUpsample(GraphBuilder &b, Node &node) {
  return {upsample(b, node, How)};
}

/// The choice that an integer argument numbers.
template <typename T>
static T getNumbered(Node &node, StringRef name, ArrayRef<T> choices) {
  int64_t number = node.getInt(name);
  if (number >= 0 && number < std::ssize(choices))
    return choices[number];
  node.refuse(name + " " + Twine(number));
  return choices.front();
}

static Results convertGridSampler(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Value grid = node.getTensor("grid");
  auto kernel =
      getNumbered<Kernel>(node, "interpolation_mode",
                          {Kernel::Linear, Kernel::Nearest, Kernel::Cubic});
  auto padding = getNumbered<GridPadding>(
      node, "padding_mode",
      {GridPadding::Zeros, GridPadding::Border, GridPadding::Reflection});
  if (!requireRank(b, input, "the input", {4, 5}))
    return {};
  SmallVector<int64_t> axes =
      llvm::to_vector(llvm::seq<int64_t>(2, getRank(input)));
  return {b.create<GridSampleOp>(input, grid, ArrayRef(axes), kernel, padding,
                                 node.getFlag("align_corners"))};
}

static Results convertAffineGrid(GraphBuilder &b, Node &node) {
  Value theta = node.getTensor("theta");
  Shape sizes = node.getSizes("size");
  if (sizes.size() != 4 && sizes.size() != 5)
    return {b.fail("needs 4 or 5 sizes, but has " + Twine(sizes.size()))};
  Size batch = getDim(b, theta, 0);
  b.require(sizes.front() == batch, "the batch size is {}, but theta has {}",
            {sizes.front(), batch});
  ArrayRef<Size> extent = ArrayRef(sizes).drop_front(2);
  for (Size size : extent)
    b.require(size >= 0, "size {} is negative", size);
  return {b.create<AffineGridOp>(theta, b.getMixed(extent),
                                 node.getFlag("align_corners"),
                                 /*unitBase=*/int64_t(0))};
}

/// A row of `rois` is an image's index, then a box.
static Results convertRoiAlign(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Value rois = node.getTensor("rois");
  RoiModes modes{.spatialScale = node.getConstant("spatial_scale"),
                 .samplingRatio =
                     std::max<int64_t>(node.getInt("sampling_ratio"), 0),
                 .aligned = node.getFlag("aligned")};
  Shape sizes{node.getSize("pooled_height"), node.getSize("pooled_width")};
  for (Size size : sizes)
    b.require(size >= 0, "size {} is negative", size);
  Size columns = getDim(b, rois, 1);
  b.require(columns == 5, "rois has {} columns, but needs 5", columns);
  Value images =
      castTo(b, takeAt(b, rois, 1, 0), b.getOpBuilder().getI64Type());
  Value boxes = sliceAxis(b, rois, 1, 1, 4);
  return {b.create<RoiAlignOp>(input, boxes, images, ArrayRef<int64_t>{2, 3},
                               b.getMixed(sizes), modes)};
}

void torch::addSamplingConverters(Converters &converters) {
  converters.add({"aten.upsample_nearest1d", "aten.upsample_nearest2d",
                  "aten.upsample_nearest3d"},
                 convertUpsample<Method::Nearest>);
  converters.add({"aten._upsample_nearest_exact1d",
                  "aten._upsample_nearest_exact2d",
                  "aten._upsample_nearest_exact3d"},
                 convertUpsample<Method::NearestExact>);
  converters.add({"aten.upsample_linear1d", "aten.upsample_bilinear2d",
                  "aten.upsample_trilinear3d"},
                 convertUpsample<Method::Linear>);
  converters["aten.upsample_bicubic2d"] = convertUpsample<Method::Cubic>;
  converters["aten._upsample_bilinear2d_aa"] =
      convertUpsample<Method::SmoothLinear>;
  converters["aten._upsample_bicubic2d_aa"] =
      convertUpsample<Method::SmoothCubic>;
  converters.add(
      {"aten.grid_sampler", "aten.grid_sampler_2d", "aten.grid_sampler_3d"},
      convertGridSampler);
  converters["aten.affine_grid_generator"] = convertAffineGrid;
  converters["torchvision.roi_align"] = convertRoiAlign;
}
