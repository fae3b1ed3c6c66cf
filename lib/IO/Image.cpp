// Decodes and encodes images with stb, in the layouts that models declare.

#include "tensor-opt/IO/Image.h"

#include "ImageContainer.h"
#include "Reference/Strided.h"
#include "Stb.h"

#include <climits>
#include <memory>
#include <stb_image.h>
#include <stb_image_write.h>

using namespace llvm;

namespace mlir::tx {

static constexpr int kMaxChannels = 4;
static constexpr int kMaxJpegSize = 65535;
static constexpr int kJpegQuality = 95;
/// stb's encoders count bytes in an `int`, and double their buffers.
static constexpr size_t kMaxEncodedBytes = size_t(1) << 29;

namespace {
struct Extent {
  int height = 0;
  int width = 0;
  int channels = 0;
};
} // namespace

/// 0 keeps the file's channels.
static int getWantedChannels(ArrayRef<int64_t> shape) {
  if (shape.size() == 2)
    return 1;
  if (shape.size() > 2 && shape.back() >= 1 && shape.back() <= kMaxChannels)
    return static_cast<int>(shape.back());
  return 0;
}

/// Turns RGB or RGBA into grey, with or without alpha, in place. stb's own
/// weights have 8 bits, and miss the usual ones (ITU-R 601) by a level.
template <typename T>
static void convertToGrey(T *pixels, Extent extent) {
  size_t count = size_t(extent.height) * extent.width;
  for (size_t k = 0; k < count; ++k) {
    const T *color = pixels + k * (extent.channels + 2);
    T *grey = pixels + k * extent.channels;
    grey[0] =
        (19595U * color[0] + 38470U * color[1] + 7471U * color[2] + 0x8000) >>
        16;
    if (extent.channels == 2)
      grey[1] = color[3];
  }
}

static Expected<Tensor> copyUpright(ElementType type, const void *pixels,
                                    Extent extent, Orientation orientation) {
  SmallVector<int64_t> shape = {extent.height, extent.width, extent.channels};
  SmallVector<int64_t> strides = {shape[1] * shape[2], shape[2], 1};
  const auto *origin = static_cast<const std::byte *>(pixels);
  auto flip = [&](int axis) {
    origin += (shape[axis] - 1) * strides[axis] * getByteWidth(type);
    strides[axis] = -strides[axis];
  };
  if (orientation.flipY)
    flip(0);
  if (orientation.flipX)
    flip(1);
  if (orientation.transpose) {
    std::swap(shape[0], shape[1]);
    std::swap(strides[0], strides[1]);
  }
  return copyStrided(type, shape, origin, strides);
}

Expected<Tensor> decodeImage(StringRef bytes, const ImageTarget &target) {
  Expected<Orientation> orientation = inspectImage(bytes);
  if (!orientation)
    return orientation.takeError();
  if (bytes.size() > INT_MAX)
    return createStringError("the image file exceeds 2 GiB");

  const stbi_uc *data = bytes.bytes_begin();
  int size = static_cast<int>(bytes.size());
  bool deep = target.elementType == ElementType::U16 &&
              stbi_is_16_bit_from_memory(data, size);
  int wanted = getWantedChannels(target.shape);
  bool isGrey = wanted == 1 || wanted == 2;
  Extent extent;
  stbi_info_from_memory(data, size, &extent.width, &extent.height,
                        &extent.channels);
  // A pixel has up to 8 bytes, and stb doubles its buffers from 4096.
  stbBudget = {.maxBytes = 2 * (8 * (size_t(extent.width) + 1) * extent.height +
                                bytes.size() + 4096)};
  auto load = [&](auto decode) -> void * {
    return decode(data, size, &extent.width, &extent.height, &extent.channels,
                  isGrey ? wanted + 2 : wanted);
  };
  std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
      deep ? load(stbi_load_16_from_memory) : load(stbi_load_from_memory),
      stbi_image_free);
  if (stbBudget.isExceeded)
    return createStringError(
        "damaged PNG: it unpacks to far more than its %dx%d pixels",
        extent.width, extent.height);
  if (!pixels) {
    const char *reason = stbi_failure_reason();
    return createStringError("cannot decode the image: %s",
                             reason ? reason : "damaged data");
  }
  if (wanted)
    extent.channels = wanted;
  if (isGrey && deep)
    convertToGrey(static_cast<uint16_t *>(pixels.get()), extent);
  else if (isGrey)
    convertToGrey(static_cast<uint8_t *>(pixels.get()), extent);

  Expected<Tensor> image =
      copyUpright(deep ? ElementType::U16 : ElementType::U8, pixels.get(),
                  extent, *orientation);
  if (!image)
    return image;
  SmallVector<int64_t> shape(image->getShape());
  if (target.shape.size() == 2)
    shape.pop_back();
  else if (target.shape.size() == 4)
    shape.insert(shape.begin(), 1);
  return image->withShape(shape);
}

static Expected<Extent> getExtent(const Tensor &image) {
  SmallVector<int64_t> shape(image.getShape());
  if (shape.size() == 2)
    shape.push_back(1);
  else if (shape.size() == 4 && shape.front() == 1)
    shape.erase(shape.begin());
  if (image.getElementType() != ElementType::U8 || shape.size() != 3 ||
      shape.back() > kMaxChannels || image.getNumElements() == 0)
    return createStringError(
        "cannot write " + image.describeType() +
        " as an image, which is ui8, not empty, and HxW, HxWxC or 1xHxWxC with "
        "1 to 4 channels; use .npy");
  if (image.getNumBytes() > kMaxEncodedBytes)
    return createStringError(image.describeType() +
                             " is too large for an image; use .npy");
  return Extent{static_cast<int>(shape[0]), static_cast<int>(shape[1]),
                static_cast<int>(shape[2])};
}

static void writeToStream(void *os, void *data, int size) {
  static_cast<raw_ostream *>(os)->write(static_cast<char *>(data), size);
}

Error encodePng(const Tensor &image, raw_ostream &os) {
  Expected<Extent> extent = getExtent(image);
  if (!extent)
    return extent.takeError();
  if (!stbi_write_png_to_func(writeToStream, &os, extent->width, extent->height,
                              extent->channels, image.getData(),
                              extent->width * extent->channels))
    return createStringError("cannot encode the PNG");
  return Error::success();
}

Error encodeJpeg(const Tensor &image, raw_ostream &os) {
  Expected<Extent> extent = getExtent(image);
  if (!extent)
    return extent.takeError();
  if (extent->channels % 2 == 0)
    return createStringError(image.describeType() +
                             " has an alpha channel, but JPEG has none; use "
                             ".png");
  if (std::max(extent->height, extent->width) > kMaxJpegSize)
    return createStringError(image.describeType() +
                             " is too large for JPEG; use .png");
  if (!stbi_write_jpg_to_func(writeToStream, &os, extent->width, extent->height,
                              extent->channels, image.getData(), kJpegQuality))
    return createStringError("cannot encode the JPEG");
  return Error::success();
}

} // namespace mlir::tx
