// Walks the segments of a JPEG.

#include "ImageContainer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <bitset>
#include <optional>

using namespace llvm;
using support::endian::read16be;

namespace mlir::tx {

static constexpr uint8_t kProgressive = 0xC2;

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

// A segment is 0xFF, a marker, a length that counts itself, and data. Pixels
// follow that of a scan.
Expected<Orientation> inspectJpeg(StringRef segments) {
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

} // namespace mlir::tx
