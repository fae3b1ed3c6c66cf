// Walks the chunks of a PNG and the segments of a JPEG.

#include "ImageContainer.h"

#include "tensor-opt/IO/FileKind.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using support::endian::read16be;
using support::endian::read32be;

namespace mlir::tx {

static constexpr StringLiteral kExifPrefix =
    StringLiteral::withInnerNUL("Exif\0\0");

/// EXIF data is a TIFF file. Like a viewer, this ignores any that is damaged:
/// the extractor reads zeros past the end.
static Orientation readOrientation(StringRef exif) {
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

/// The decoder takes the memory for all pixels, however few the file holds.
static Error checkPixels(uint64_t width, uint64_t height, uint64_t bytes,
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

/// A chunk is a length, a type, data, and a checksum of type and data.
static Expected<Orientation> inspectPng(StringRef chunks) {
  // A pixel takes a bit, and deflate shrinks them 1032 times at best.
  constexpr uint64_t kMaxPixelsPerByte = uint64_t(8) * 1032;
  Orientation orientation;
  while (chunks.size() >= 12 && chunks.size() - 12 >= read32be(chunks.data())) {
    StringRef chunk = chunks.substr(4, size_t(4) + read32be(chunks.data()));
    if (crc32(arrayRefFromStringRef(chunk)) != read32be(chunk.end()))
      return createStringError("damaged PNG: a checksum does not match");
    if (chunk.starts_with("IHDR") && chunk.size() >= 12)
      if (Error error = checkPixels(read32be(chunk.data() + 4),
                                    read32be(chunk.data() + 8), chunks.size(),
                                    kMaxPixelsPerByte))
        return error;
    if (chunk.starts_with("IEND"))
      return orientation;
    if (chunk.starts_with("CgBI"))
      return createStringError("unsupported PNG: it is in Apple's CgBI form");
    if (chunk.starts_with("eXIf"))
      orientation = readOrientation(chunk.drop_front(4));
    chunks = chunks.drop_front(chunk.size() + 8);
  }
  return createStringError("truncated PNG");
}

namespace {
/// What precedes the pixels of a JPEG.
struct JpegHeader {
  std::optional<Orientation> orientation;
  /// The marker of the frame, which tells the coding.
  uint8_t coding = 0;
  uint8_t channels = 0;
  uint16_t width = 0;
  uint16_t height = 0;
  bool hasHuffmanTables = false;
  bool hasAdobeSegment = false;
};
} // namespace

static void readSegment(uint8_t marker, StringRef data, JpegHeader &header) {
  constexpr uint8_t kHuffman = 0xC4, kArithmetic = 0xCC, kExif = 0xE1,
                    kAdobe = 0xEE;
  constexpr size_t kChannelsOffset = 5;
  if (marker == kHuffman) {
    header.hasHuffmanTables = true;
  } else if (marker >> 4 == 0xC && marker != kArithmetic &&
             data.size() > kChannelsOffset) {
    header.coding = marker;
    header.height = std::max(header.height, read16be(data.data() + 1));
    header.width = std::max(header.width, read16be(data.data() + 3));
    header.channels = data[kChannelsOffset];
  } else if (marker == kExif && data.starts_with(kExifPrefix) &&
             !header.orientation) {
    header.orientation = readOrientation(data);
  } else if (marker == kAdobe && data.starts_with("Adobe")) {
    header.hasAdobeSegment = true;
  }
}

static Expected<Orientation> checkJpegHeader(const JpegHeader &header,
                                             size_t scanBytes) {
  // A block of 64 pixels takes a bit.
  constexpr uint64_t kMaxPixelsPerByte = uint64_t(8) * 64;
  constexpr uint8_t kProgressive = 0xC2, kFirstArithmetic = 0xC9;
  auto refuse = [](StringRef reason) {
    return createStringError("unsupported JPEG: " + reason);
  };
  if (header.coding > kProgressive)
    return refuse(header.coding >= kFirstArithmetic
                      ? "it has arithmetic coding"
                      : "it has lossless or hierarchical coding");
  if (!header.hasHuffmanTables)
    return refuse("it has no Huffman tables, like a frame of Motion JPEG");
  if (header.channels == 4 && !header.hasAdobeSegment)
    return refuse("it does not say what its four channels are");
  if (Error error = checkPixels(header.width, header.height, scanBytes,
                                kMaxPixelsPerByte))
    return error;
  return header.orientation.value_or(Orientation());
}

/// A segment is 0xFF, a marker, a length that counts itself, and data.
static Expected<Orientation> inspectJpeg(StringRef segments) {
  constexpr uint8_t kScan = 0xDA;
  JpegHeader header;
  while (true) {
    segments = segments.substr(segments.find('\xFF')).ltrim('\xFF');
    if (segments.size() < 3)
      break;
    uint8_t marker = segments.front();
    // The pixels follow, in which the end marker cannot occur by chance.
    if (marker == kScan && segments.contains("\xFF\xD9"))
      return checkJpegHeader(header, segments.size());
    if (marker == kScan)
      break;
    size_t end = 1 + read16be(segments.data() + 1);
    readSegment(marker, segments.slice(3, end), header);
    segments = segments.substr(end);
  }
  return createStringError("truncated JPEG");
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
