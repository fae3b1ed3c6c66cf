// Walks the chunks of a PNG and the segments of a JPEG.

#include "ImageContainer.h"

#include "tensor-opt/IO/FileKind.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

#include <bitset>

using namespace llvm;
using support::endian::read16be;
using support::endian::read32be;

namespace mlir::tx {

static constexpr StringLiteral kExifPrefix =
    StringLiteral::withInnerNUL("Exif\0\0");
static constexpr uint8_t kProgressive = 0xC2;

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
  bool hasAdobeSegment = false;
};

/// Those defined so far, by the byte that holds their class and number. The
/// decoder leaves its buffers if a table is too long, or was never defined.
using HuffmanTables = std::bitset<256>;
} // namespace

/// A table is its name, how many codes have each of 16 lengths, and their
/// symbols.
static Error readHuffmanTables(ArrayRef<uint8_t> data, HuffmanTables &tables) {
  constexpr size_t kLengths = 16, kMaxSymbols = 256;
  while (!data.empty()) {
    size_t symbols = sum_of(data.drop_front().take_front(kLengths), size_t(0));
    if (symbols > kMaxSymbols || data.size() < 1 + kLengths + symbols)
      return createStringError(
          "damaged JPEG: a Huffman table cannot hold its %zu symbols", symbols);
    tables.set(data.front());
    data = data.drop_front(1 + kLengths + symbols);
  }
  return Error::success();
}

/// A scan begins with a count, a name and two tables for each of its channels,
/// its first and last coefficient, and the bits that it refines.
static Error checkScan(ArrayRef<uint8_t> data, bool isProgressive,
                       const HuffmanTables &tables) {
  constexpr size_t kTailBytes = 3, kAcClass = 0x10;
  if (data.empty() || data.size() != 1 + 2 * data.front() + kTailBytes)
    return createStringError("damaged JPEG: a scan has a wrong length");
  bool isAcOnly = data[data.size() - kTailBytes] != 0;
  bool usesDc = !isProgressive || (!isAcOnly && data.back() >> 4 == 0);
  bool usesAc = !isProgressive || isAcOnly;
  for (size_t at = 2; at < data.size() - kTailBytes; at += 2)
    if ((usesDc && !tables[data[at] >> 4]) ||
        (usesAc && !tables[kAcClass | (data[at] & 0xF)]))
      return createStringError(
          "damaged JPEG: a scan uses a Huffman table that is not defined");
  return Error::success();
}

static void readSegment(uint8_t marker, StringRef data, JpegHeader &header) {
  constexpr uint8_t kArithmetic = 0xCC, kExif = 0xE1, kAdobe = 0xEE;
  constexpr size_t kChannelsOffset = 5;
  if (marker >> 4 == 0xC && marker != kArithmetic &&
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

static Error checkJpegHeader(const JpegHeader &header,
                             const HuffmanTables &tables, size_t scanBytes) {
  // A block of 64 pixels takes a bit.
  constexpr uint64_t kMaxPixelsPerByte = uint64_t(8) * 64;
  constexpr uint8_t kFirstArithmetic = 0xC9;
  auto refuse = [](StringRef reason) {
    return createStringError("unsupported JPEG: " + reason);
  };
  if (header.coding > kProgressive)
    return refuse(header.coding >= kFirstArithmetic
                      ? "it has arithmetic coding"
                      : "it has lossless or hierarchical coding");
  if (tables.none())
    return refuse("it has no Huffman tables, like a frame of Motion JPEG");
  if (header.channels == 4 && !header.hasAdobeSegment)
    return refuse("it does not say what its four channels are");
  return checkPixels(header.width, header.height, scanBytes, kMaxPixelsPerByte);
}

/// A segment is 0xFF, a marker, a length that counts itself, and data. Pixels
/// follow that of a scan.
static Expected<Orientation> inspectJpeg(StringRef segments) {
  constexpr uint8_t kHuffman = 0xC4, kFirstRestart = 0xD0, kEnd = 0xD9,
                    kScan = 0xDA;
  JpegHeader header;
  HuffmanTables tables;
  bool hasPixels = false;
  while (true) {
    segments = segments.substr(segments.find('\xFF')).ltrim('\xFF');
    if (segments.empty())
      break;
    uint8_t marker = segments.front();
    if (marker == kEnd && !hasPixels)
      break;
    if (marker == kEnd)
      return header.orientation.value_or(Orientation());
    // A zero makes 0xFF a byte of the pixels, and these markers have no length.
    if (marker == 0 || (marker >= kFirstRestart && marker < kEnd))
      continue;
    size_t end = segments.size() < 3 ? 3 : 1 + read16be(segments.data() + 1);
    if (end > segments.size())
      break;
    StringRef data = segments.slice(3, end);
    if (marker == kHuffman) {
      if (Error error = readHuffmanTables(arrayRefFromStringRef(data), tables))
        return error;
    } else if (marker == kScan) {
      if (!hasPixels && !segments.contains("\xFF\xD9"))
        break;
      if (!std::exchange(hasPixels, true))
        if (Error error = checkJpegHeader(header, tables, segments.size()))
          return error;
      if (Error error = checkScan(arrayRefFromStringRef(data),
                                  header.coding == kProgressive, tables))
        return error;
    } else if (!hasPixels) {
      readSegment(marker, data, header);
    }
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
