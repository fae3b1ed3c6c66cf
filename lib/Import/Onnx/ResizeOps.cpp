// Resize and Upsample.

#include "Node.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

namespace {
enum class AspectPolicy : uint8_t { Stretch, NotLarger, NotSmaller };

struct ResizedAxis {
  int64_t axis;
  Size from;
  Size to;
  /// An `f32` tensor of rank 0, or null for `to / from`.
  Value scale = {};
  /// Both null, or the ends of the region of interest.
  OpFoldResult start = {};
  OpFoldResult end = {};
};
using Plan = SmallVector<ResizedAxis>;
} // namespace

static std::optional<double> getConstantFloat(OpFoldResult entry) {
  auto attr = dyn_cast_or_null<FloatAttr>(dyn_cast<Attribute>(entry));
  return attr ? std::optional(attr.getValueAsDouble()) : std::nullopt;
}

static std::optional<double> getConstantScale(Value scale) {
  DenseElementsAttr constant;
  if (!matchPattern(scale, m_Constant(&constant)))
    return std::nullopt;
  return constant.getSplatValue<float>();
}

static Value toFloat(GraphBuilder &b, Size size) {
  return castSize(b, size, b.getOpBuilder().getF32Type());
}

static Plan startPlan(GraphBuilder &b, Value input, ArrayRef<int64_t> axes) {
  Shape shape = b.getShape(input);
  return llvm::map_to_vector(axes, [&](int64_t axis) {
    return ResizedAxis{axis, shape[axis], shape[axis]};
  });
}

/// Sizes are `trunc(f32{scale * n})`, as in ONNX Runtime.
static void planByScales(GraphBuilder &b, Plan &plan, Value scales) {
  scales = castTo(b, scales, b.getOpBuilder().getF32Type());
  for (auto [resized, entry] : llvm::zip(plan, getEntries(b, scales))) {
    std::optional<double> scale = getConstantFloat(entry);
    if (scale && !(*scale > 0 && std::isfinite(*scale)))
      b.fail("the scale of axis " + Twine(resized.axis) + " is " +
             llvm::to_string(llvm::format("%g", *scale)) +
             ", but must be positive and finite");
    if (b.hasFailed())
      return;
    resized.scale = getScalarTensor(b, entry);
    if (scale && *scale == std::floor(*scale) && *scale <= kMaxSampledSize)
      resized.to = resized.from * static_cast<int64_t>(*scale);
    else
      resized.to =
          getSize(b, binary<MulOp>(b, resized.scale, toFloat(b, resized.from)));
  }
}

static void planBySizes(GraphBuilder &b, Plan &plan, ArrayRef<Size> sizes,
                        AspectPolicy policy) {
  for (auto [resized, size] : llvm::zip(plan, sizes))
    resized.to = size;
  if (policy == AspectPolicy::Stretch)
    return;
  Value scale;
  for (const ResizedAxis &resized : plan) {
    Value wanted = toFloat(b, resized.to);
    Value ratio = binary<DivOp>(b, wanted, toFloat(b, resized.from));
    if (!scale)
      scale = ratio;
    else if (policy == AspectPolicy::NotLarger)
      scale = binary<MinOp>(b, scale, ratio);
    else
      scale = binary<MaxOp>(b, scale, ratio);
  }
  for (ResizedAxis &resized : plan) {
    Value length = castTo(b, binary<MulOp>(b, scale, toFloat(b, resized.from)),
                          b.getOpBuilder().getF64Type());
    resized.scale = scale;
    resized.to = getSize(b, binary<AddOp>(b, length, 0.5));
  }
}

/// ONNX Runtime copies a tensor whose whole shape stays, whatever its scales.
static void ignoreScalesOfCopy(GraphBuilder &b,
                               MutableArrayRef<ResizedAxis> plan) {
  Condition isCopy = true;
  for (const ResizedAxis &resized : plan) {
    if (b.hasFailed() || !resized.scale)
      return;
    // Such scales change every axis that has an element.
    std::optional<double> scale = getConstantScale(resized.scale);
    if (scale && (*scale < 1 || *scale >= 2))
      return;
    isCopy = isCopy && resized.from == resized.to;
  }
  if (isCopy.is(false))
    return;
  Value condition = getScalarTensor(b, toEntry(b, isCopy));
  for (ResizedAxis &resized : plan)
    if (!b.hasFailed() && getConstantScale(resized.scale) != 1.0)
      resized.scale =
          where(b, condition, scalarLike(b, resized.scale, 1), resized.scale);
}

static Condition isScaleOne(GraphBuilder &b, const ResizedAxis &resized) {
  if (resized.scale)
    return getCondition(b, compare(b, Predicate::Eq, resized.scale, 1));
  if (b.getSizeTable().isSame(resized.from, resized.to))
    return true;
  return resized.from == resized.to;
}

static void dropUnchangedAxes(GraphBuilder &b, Plan &plan) {
  ignoreScalesOfCopy(b, plan);
  llvm::erase_if(plan, [&](const ResizedAxis &resized) {
    return isScaleOne(b, resized).is(true) &&
           (!resized.start || (getConstantFloat(resized.start) == 0.0 &&
                               getConstantFloat(resized.end) == 1.0));
  });
}

static Value resize(GraphBuilder &b, Value input, ArrayRef<ResizedAxis> plan,
                    const ResizeModes &modes) {
  SmallVector<int64_t> axes;
  Shape sizes;
  SmallVector<Value> scales;
  SmallVector<Value> roi;
  SmallVector<Value> ends;
  for (const ResizedAxis &resized : plan) {
    axes.push_back(resized.axis);
    sizes.push_back(resized.to);
    Value scale = resized.scale
                      ? castTo(b, resized.scale, b.getOpBuilder().getF64Type())
                      : Value();
    if (scale)
      scales.push_back(materializeEntry(b, getEntries(b, scale).front()));
    if (resized.start) {
      roi.push_back(materializeEntry(b, resized.start));
      ends.push_back(materializeEntry(b, resized.end));
    }
  }
  roi.append(ends);
  return plan.empty() ? input
                      : b.create<ResizeOp>(input, axes, b.getMixed(sizes),
                                           modes, scales, roi);
}

/// Picks one of two tensors, whose sizes may differ on `axis`, at run time.
/// Either way the result has size `size` there.
static Value choose(GraphBuilder &b, Condition condition, Value onTrue,
                    Value onFalse, int64_t axis, Size size) {
  if (b.hasFailed())
    return {};
  Value both = b.create<ConcatOp>(ValueRange{onTrue, onFalse}, axis);
  return sliceAxis(b, both, axis,
                   select(condition, 0, b.getShape(onTrue)[axis]), size);
}

/// Resizes each axis by `modes`, or by `exception` where `isException` holds.
/// Without `exception`, such an axis is copied.
static Value
resizeWithException(GraphBuilder &b, Value input, const Plan &plan,
                    const ResizeModes &modes,
                    function_ref<Condition(const ResizedAxis &)> isException,
                    std::optional<ResizeModes> exception = std::nullopt) {
  Plan regular;
  Plan exceptional;
  auto resizeException = [&](Value x, ArrayRef<ResizedAxis> axes) {
    return exception ? resize(b, x, axes, *exception) : x;
  };
  for (const ResizedAxis &resized : plan) {
    Condition condition = isException(resized);
    if (std::optional<bool> known = condition.getConstant()) {
      (*known ? exceptional : regular).push_back(resized);
      continue;
    }
    Value onTrue = resizeException(input, resized);
    input = choose(b, condition, onTrue, resize(b, input, resized, modes),
                   resized.axis, resized.to);
  }
  return resize(b, resizeException(input, exceptional), regular, modes);
}

/// Upsample, and Resize before opset 11.
static Results convertUpsample(GraphBuilder &b, Node &node) {
  ResizeModes modes;
  modes.arith = CoordArith::Div;
  modes.kernel = node.getChoice<Kernel>(
      "mode", {{"nearest", Kernel::Nearest}, {"linear", Kernel::Linear}});
  bool scalesAreInput = node.getOpset() >= 9;
  ArrayRef<float> listed =
      scalesAreInput ? ArrayRef<float>() : node.getFloats("scales");
  if (!node.takeInputs(scalesAreInput ? 2 : 1))
    return {};
  Value input = node.getInput(0);
  int64_t rank = getRank(input);
  if (!scalesAreInput && std::ssize(listed) != rank)
    return {b.fail("attribute 'scales' has " + Twine(listed.size()) +
                   " entries, but needs " + Twine(rank))};
  Plan plan = startPlan(b, input, llvm::to_vector(llvm::seq(rank)));
  planByScales(b, plan,
               scalesAreInput ? node.getVector(1, rank) : b.getList(listed));
  dropUnchangedAxes(b, plan);

  // ONNX Runtime rounds up on an axis that shrinks.
  ResizeModes shrinking = modes;
  shrinking.rounding = Rounding::Ceil;
  auto roundsUp = [&](const ResizedAxis &resized) {
    return modes.kernel == Kernel::Nearest &&
           getCondition(b, compare(b, Predicate::Lt, resized.scale, 1));
  };
  return {sampleWith(b, input, modes.kernel, [&](Value x) {
    return resizeWithException(b, x, plan, modes, roundsUp, shrinking);
  })};
}

/// Attributes that do not apply to the chosen modes keep their defaults.
static ResizeModes getResizeModes(Node &node) {
  ResizeModes modes;
  modes.arith = CoordArith::Div;
  modes.kernel = node.getChoice<Kernel>("mode", {{"nearest", Kernel::Nearest},
                                                 {"linear", Kernel::Linear},
                                                 {"cubic", Kernel::Cubic}});
  modes.coord = node.getChoice<CoordMode>(
      "coordinate_transformation_mode",
      {{"half_pixel", CoordMode::HalfPixel},
       {"half_pixel_symmetric", CoordMode::HalfPixelSymmetric},
       {"pytorch_half_pixel", CoordMode::PytorchHalfPixel},
       {"align_corners", CoordMode::AlignCorners},
       {"asymmetric", CoordMode::Asymmetric},
       {"tf_half_pixel_for_nn", CoordMode::TfHalfPixelForNn},
       {"tf_crop_and_resize", CoordMode::TfCropAndResize}});
  auto rounding = node.getChoice<Rounding>(
      "nearest_mode", {{"round_prefer_floor", Rounding::HalfDown},
                       {"round_prefer_ceil", Rounding::HalfUp},
                       {"floor", Rounding::Floor},
                       {"ceil", Rounding::Ceil}});
  float cubicA = node.getFloat("cubic_coeff_a", modes.cubicA);
  bool excludeOutside = node.getFlag("exclude_outside");
  float extrapolation = node.getFloat("extrapolation_value", 0);
  modes.antialias = node.getOpset() >= 18 && node.getFlag("antialias");
  if (modes.kernel == Kernel::Nearest)
    modes.rounding = rounding;
  if (modes.kernel == Kernel::Cubic)
    modes.cubicA = cubicA;
  if (modes.kernel == Kernel::Cubic || modes.antialias)
    modes.excludeOutside = excludeOutside;
  if (modes.coord == CoordMode::TfCropAndResize)
    modes.extrapolation = extrapolation;
  return modes;
}

/// Exporters write an empty tensor for an input that they omit.
static bool isGiven(Value input) {
  return input &&
         !llvm::is_contained(cast<ShapedType>(input.getType()).getShape(), 0);
}

static bool isBySizes(GraphBuilder &b, Node &node) {
  bool byScales = isGiven(node.getInput(2));
  bool bySizes = isGiven(node.getInput(3));
  if (byScales && bySizes) {
    // One of them may yet turn out to be empty.
    byScales = isGiven(node.getVector(2));
    bySizes = isGiven(node.getVector(3));
  }
  if (bySizes == byScales)
    b.fail("needs exactly one of the inputs 'scales' and 'sizes'");
  return bySizes;
}

static void planRegion(GraphBuilder &b, Node &node, Plan &plan) {
  if (!isGiven(node.getInput(1))) {
    b.fail("tf_crop_and_resize needs the input 'roi'");
    return;
  }
  SmallVector<OpFoldResult> roi =
      getEntries(b, castTo(b, node.getVector(1, 2 * plan.size()),
                           b.getOpBuilder().getF32Type()));
  if (b.hasFailed())
    return;
  for (auto [position, resized] : llvm::enumerate(plan)) {
    resized.start = roi[position];
    resized.end = roi[position + plan.size()];
  }
}

static Results convertResize(GraphBuilder &b, Node &node) {
  if (node.getOpset() < 11)
    return convertUpsample(b, node);
  ResizeModes modes = getResizeModes(node);
  std::optional<SmallVector<int64_t>> axes;
  auto policy = AspectPolicy::Stretch;
  if (node.getOpset() >= 18) {
    axes = node.getOptionalInts("axes");
    policy = node.getChoice<AspectPolicy>(
        "keep_aspect_ratio_policy",
        {{"stretch", AspectPolicy::Stretch},
         {"not_larger", AspectPolicy::NotLarger},
         {"not_smaller", AspectPolicy::NotSmaller}});
  }
  if (!node.takeInputs(1, 3))
    return {};
  if (modes.antialias && modes.kernel == Kernel::Nearest)
    return {b.fail("antialias needs the mode 'linear' or 'cubic'")};
  Value input = node.getInput(0);
  int64_t rank = getRank(input);
  Plan plan = startPlan(b, input, resolveAxes(b, axes, rank, rank));
  bool bySizes = isBySizes(b, node);
  if (b.hasFailed())
    return {};
  if (bySizes)
    planBySizes(b, plan, node.getSizes(3, plan.size()), policy);
  else
    planByScales(b, plan, node.getVector(2, plan.size()));

  bool crops = modes.coord == CoordMode::TfCropAndResize;
  if (crops)
    planRegion(b, node, plan);
  for (ResizedAxis &resized : plan) {
    // These coordinates follow from the sizes alone, but a filter's width does
    // not.
    if ((crops && !modes.antialias) ||
        (bySizes && modes.coord == CoordMode::AlignCorners))
      resized.scale = {};
    // With antialiasing, ONNX Runtime decides for each axis whether to copy.
    if (modes.antialias)
      ignoreScalesOfCopy(b, resized);
  }
  dropUnchangedAxes(b, plan);

  // This one mode would shift an axis of scale 1, which ONNX Runtime copies.
  bool shifts =
      modes.coord == CoordMode::TfHalfPixelForNn &&
      (modes.kernel != Kernel::Nearest || modes.rounding == Rounding::Ceil ||
       modes.rounding == Rounding::HalfUp);
  auto isCopied = [&](const ResizedAxis &resized) {
    return shifts && isScaleOne(b, resized);
  };
  if (plan.empty())
    return {input};
  return {sampleWith(b, input, modes.kernel, [&](Value x) {
    return resizeWithException(b, x, plan, modes, isCopied);
  })};
}

void onnx::addResizeConverters(Converters &converters) {
  converters["Resize"] = {
      10, convertResize, {Anything, Floats, Floats, Integers}};
  converters["Upsample"] = {7, convertUpsample, {Anything, Floats}};
}
