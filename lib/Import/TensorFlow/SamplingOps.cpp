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

void tf::addSamplingConverters(Converters &converters) {
  converters["CropAndResize"] = {convertCropAndResize};
  converters["ResizeArea"] = {convertResize<Kernel::Area>};
  converters["ResizeBicubic"] = {convertResize<Kernel::Cubic>};
  converters["ResizeBilinear"] = {convertResize<Kernel::Linear>};
  converters["ResizeNearestNeighbor"] = {convertResize<Kernel::Nearest>};
  converters["ScaleAndTranslate"] = {convertScaleAndTranslate};
}
