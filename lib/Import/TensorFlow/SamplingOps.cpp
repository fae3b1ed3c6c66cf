// The ops that resize and crop batches of images, whose channels come last.

#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static constexpr int64_t kPlane[] = {1, 2};

/// Resizes input 0 to the sizes of input 1.
static Value resize(GraphBuilder &b, Node &node, const ResizeModes &modes,
                    ValueRange scales = {}, ValueRange translations = {}) {
  Value image = node.getInput(0, 4);
  Shape sizes = node.getSizes(1, 2);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(image);
  b.require(sizes[0] > 0 && sizes[1] > 0, "cannot resize to {} x {} pixels",
            sizes);
  if (modes.kernel != Kernel::Nearest) {
    b.require(shape[3] > 0, "the image has no channel");
    image = castTo(b, image, b.getOpBuilder().getF32Type());
  }
  // `ResizeBilinear` copies such an image, so an infinity does not become NaN.
  if (modes.upperTap == UpperTap::Ceil &&
      b.getSizeTable().isSame(shape[1], sizes[0]) &&
      b.getSizeTable().isSame(shape[2], sizes[1]))
    return image;
  return b.create<ResizeOp>(image, ArrayRef(kPlane), b.getMixed(sizes), modes,
                            scales, ValueRange(), translations);
}

static CoordMode readCoordMode(GraphBuilder &b, Node &node) {
  bool alignsCorners = node.getFlag("align_corners");
  bool hasHalfPixels = node.getFlag("half_pixel_centers");
  if (alignsCorners && hasHalfPixels)
    b.fail("has both align_corners and half_pixel_centers");
  if (hasHalfPixels)
    return CoordMode::HalfPixel;
  return alignsCorners ? CoordMode::AlignCorners : CoordMode::Asymmetric;
}

template <Kernel kernel>
static Values convertResize(GraphBuilder &b, Node &node) {
  ResizeModes modes{.kernel = kernel, .coord = readCoordMode(b, node)};
  if (!node.takeInputs(2))
    return {};
  bool hasHalfPixels = modes.coord == CoordMode::HalfPixel;
  if (kernel == Kernel::Nearest && hasHalfPixels)
    modes.coord = CoordMode::TfHalfPixelForNn;
  if (kernel == Kernel::Nearest && modes.coord == CoordMode::AlignCorners)
    modes.rounding = Rounding::HalfUp;
  if (kernel == Kernel::Linear)
    modes.upperTap = UpperTap::Ceil;
  if (kernel == Kernel::Cubic)
    modes.phaseSteps = 1024;
  if (kernel == Kernel::Cubic && hasHalfPixels) {
    modes.cubicA = -0.5F;
    modes.excludeOutside = true;
  }
  return {resize(b, node, modes)};
}

/// The two entries of a vector of floats, as scalars.
static Values getPair(GraphBuilder &b, Value vector, Type type) {
  return llvm::map_to_vector(unstack(b, vector, 0, 2), [&](Value entry) {
    return getFloatEntry(b, entry, type);
  });
}

static Values convertScaleAndTranslate(GraphBuilder &b, Node &node) {
  ResizeModes modes{.coord = CoordMode::TfScaleAndTranslate,
                    .excludeOutside = true,
                    .antialias = node.getFlag("antialias", true)};
  modes.kernel = node.getChoice<Kernel>("kernel_type",
                                        {{"lanczos3", Kernel::Lanczos3},
                                         {"lanczos1", Kernel::Lanczos1},
                                         {"lanczos5", Kernel::Lanczos5},
                                         {"gaussian", Kernel::Gaussian},
                                         {"box", Kernel::Box},
                                         {"triangle", Kernel::Linear},
                                         {"keyscubic", Kernel::Cubic},
                                         {"mitchellcubic", Kernel::Mitchell}});
  if (!node.takeInputs(4))
    return {};
  if (modes.kernel == Kernel::Cubic)
    modes.cubicA = -0.5F;
  OpBuilder &builder = b.getOpBuilder();
  Values scales = getPair(b, node.getInput(2, 1), builder.getF64Type());
  Values translations = getPair(b, node.getInput(3, 1), builder.getF32Type());
  return {resize(b, node, modes, scales, translations)};
}

static Values convertCropAndResize(GraphBuilder &b, Node &node) {
  auto kernel = node.getChoice<Kernel>(
      "method", {{"bilinear", Kernel::Linear}, {"nearest", Kernel::Nearest}});
  float extrapolation = node.getFloat("extrapolation_value", 0);
  if (!node.takeInputs(4))
    return {};
  Shape sizes = node.getSizes(3, 2);
  return {b.create<CropAndResizeOp>(node.getInput(0), node.getInput(1),
                                    node.getInput(2), ArrayRef(kPlane),
                                    b.getMixed(sizes), kernel, extrapolation)};
}

/// An attribute of the form `[1, height, width, 1]`.
static ArrayRef<int64_t> getWindowAttr(GraphBuilder &b, Node &node,
                                       StringRef name) {
  ArrayRef<int64_t> entries = node.getInts(name);
  auto isValid = [](int64_t n) { return n >= 1 && n <= kMaxSampledSize; };
  if (entries.size() != 4 || entries.front() != 1 || entries.back() != 1 ||
      !llvm::all_of(entries, isValid))
    b.fail("attribute " + quote(name) +
           " must be [1, height, width, 1], with entries in [1, 2^30]");
  return entries;
}

/// Replaces `axis` by two: the windows, and the pixels of each.
static Value takeWindows(GraphBuilder &b, Value image, int64_t axis,
                         int64_t size, int64_t stride, int64_t rate,
                         bool pads) {
  if (b.hasFailed())
    return {};
  Size n = b.getShape(image)[axis];
  int64_t span = (size - 1) * rate + 1;
  Size count = max(n + (stride - (pads ? 1 : span)), 0) / stride;
  if (pads) {
    Size amount = max((count - 1) * stride + span - n, 0);
    Shape low(getRank(image), 0);
    Shape high = low;
    low[axis] = amount / 2;
    high[axis] = amount - low[axis];
    image = cropAndPad(b, image, low, high, PadMode::Constant,
                       scalarLike(b, image, 0));
  } else {
    b.require(n + 2 * stride > span, "a window of {} pixels exceeds {}",
              {span, n});
  }
  Type i64 = b.getOpBuilder().getI64Type();
  Value starts = binary<MulOp>(b, iota(b, i64, {count, 1}, 0), double(stride));
  Value steps = binary<MulOp>(b, iota(b, i64, {1, size}, 1), double(rate));
  return b.create<GatherOp>(image, binary<AddOp>(b, starts, steps), axis);
}

static Values convertPatches(GraphBuilder &b, Node &node) {
  ArrayRef<int64_t> sizes = getWindowAttr(b, node, "ksizes");
  ArrayRef<int64_t> strides = getWindowAttr(b, node, "strides");
  ArrayRef<int64_t> rates = getWindowAttr(b, node, "rates");
  bool pads =
      node.getChoice<bool>("padding", {{"VALID", false}, {"SAME", true}},
                           /*isRequired=*/true);
  if (!node.takeInputs(1))
    return {};
  Value patches = node.getInput(0, 4);
  for (int64_t axis : llvm::reverse(kPlane))
    patches = takeWindows(b, patches, axis, sizes[axis], strides[axis],
                          rates[axis], pads);
  patches = transpose(b, patches, {0, 1, 3, 2, 4, 5});
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(patches);
  Size depth = getProduct(ArrayRef(shape).take_back(3));
  return {reshape(b, patches, {shape[0], shape[1], shape[2], depth})};
}

void tf::addSamplingConverters(Converters &converters) {
  converters["CropAndResize"] = {convertCropAndResize};
  converters["ExtractImagePatches"] = {convertPatches};
  converters["ResizeArea"] = {convertResize<Kernel::Area>};
  converters["ResizeBicubic"] = {convertResize<Kernel::Cubic>};
  converters["ResizeBilinear"] = {convertResize<Kernel::Linear>};
  converters["ResizeNearestNeighbor"] = {convertResize<Kernel::Nearest>};
  converters["ScaleAndTranslate"] = {convertScaleAndTranslate};
}
