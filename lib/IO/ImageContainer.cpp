// What PNG and JPEG files have in common.

#include "ImageContainer.h"

#include "tensor-opt/IO/FileKind.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::tx {

// EXIF data is a TIFF file. The extractor reads zeros past its end.
Orientation readOrientation(StringRef exif) {
  constexpr uint16_t kOrientationTag = 0x0112, kLongType = 4;
  exif.consume_front(kExifPrefix);
  constexpr uint64_t kEntrySize = 12, kValueOffset = 8;
  DataExtractor tiff(exif, /*IsLittleEndian=*/exif.starts_with("II"),
                     /*AddressSize=*/4);
  auto read16 = [&](uint64_t offset) { return tiff.getU16(&offset); };
  auto read32 = [&](uint64_t offset) { return tiff.getU32(&offset); };
  uint64_t directory = read32(4);
  for (uint64_t k = 0, count = read16(directory); k < count; ++k) {
    uint64_t entry = directory + 2 + k * kEntrySize;
    if (read16(entry) != kOrientationTag)
      continue;
    uint32_t code = read16(entry + 2) == kLongType
                        ? read32(entry + kValueOffset)
                        : read16(entry + kValueOffset);
    return {.flipX = is_contained({2, 3, 7, 8}, code),
            .flipY = is_contained({3, 4, 6, 7}, code),
            .transpose = is_contained({5, 6, 7, 8}, code)};
  }
  return {};
}

Error checkPixels(uint64_t width, uint64_t height, uint64_t bytes,
                  uint64_t maxPixelsPerByte) {
  if (width * height > kMaxPixels)
    return createStringError(
        formatv("the image has {0}x{1} pixels, but the limit is {2}", width,
                height, kMaxPixels));
  if (width * height > bytes * maxPixelsPerByte)
    return createStringError(
        formatv("truncated image: {0} bytes cannot hold its {1}x{2} pixels",
                bytes, width, height));
  return Error::success();
}

Expected<Orientation> inspectImage(StringRef bytes) {
  if (bytes.consume_front("\x89PNG\r\n\x1A\n"))
    return inspectPng(bytes);
  if (bytes.consume_front("\xFF\xD8"))
    return inspectJpeg(bytes);
  // The signature has line ends in it, to show this.
  if (bytes.starts_with("\x89PNG"))
    return createStringError(
        "damaged PNG: it is cut off, or was copied as text");
  return refuseKind(bytes, "a PNG or JPEG image");
}

} // namespace mlir::tx
