// Walks the chunks of a PNG and the segments of a JPEG.

#include "ImageContainer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using support::endian::read16be;
using support::endian::read32be;

namespace mlir::tx {

/// EXIF data is a TIFF file. Like a viewer, this ignores any that is damaged:
/// the extractor reads zeros past the end.
static Orientation readOrientation(StringRef exif) {
  constexpr uint16_t kOrientationTag = 0x0112;
  constexpr uint64_t kEntrySize = 12, kValueOffset = 8;
  DataExtractor tiff(exif, /*IsLittleEndian=*/exif.starts_with("II"),
                     /*AddressSize=*/4);
  auto read16 = [&](uint64_t offset) { return tiff.getU16(&offset); };
  uint64_t pointer = 4;
  uint64_t directory = tiff.getU32(&pointer);
  for (uint64_t k = 0, count = read16(directory); k < count; ++k) {
    uint64_t entry = directory + 2 + k * kEntrySize;
    if (read16(entry) != kOrientationTag)
      continue;
    uint16_t code = read16(entry + kValueOffset);
    return {.flipX = is_contained({2, 3, 7, 8}, code),
            .flipY = is_contained({3, 4, 6, 7}, code),
            .transpose = is_contained({5, 6, 7, 8}, code)};
  }
  return {};
}

/// A chunk is a length, a type, data, and a checksum of type and data.
static Expected<Orientation> inspectPng(StringRef chunks) {
  Orientation orientation;
  while (chunks.size() >= 12 && chunks.size() - 12 >= read32be(chunks.data())) {
    StringRef chunk = chunks.substr(4, size_t(4) + read32be(chunks.data()));
    if (crc32(arrayRefFromStringRef(chunk)) != read32be(chunk.end()))
      return createStringError("damaged PNG: a checksum does not match");
    if (chunk.starts_with("IEND"))
      return orientation;
    if (chunk.starts_with("eXIf"))
      orientation = readOrientation(chunk.drop_front(4));
    chunks = chunks.drop_front(chunk.size() + 8);
  }
  return createStringError("truncated PNG");
}

/// A segment is 0xFF, a marker, a length that counts itself, and data.
static Expected<Orientation> inspectJpeg(StringRef segments) {
  constexpr char kExifMarker = '\xE1', kScanMarker = '\xDA';
  Orientation orientation;
  while (true) {
    segments = segments.substr(segments.find('\xFF')).ltrim('\xFF');
    if (segments.size() < 3)
      break;
    char marker = segments.front();
    // The pixels follow, in which the end marker cannot occur by chance.
    if (marker == kScanMarker && segments.contains("\xFF\xD9"))
      return orientation;
    if (marker == kScanMarker)
      break;
    size_t end = 1 + read16be(segments.data() + 1);
    StringRef data = segments.slice(3, end);
    if (marker == kExifMarker && data.consume_front(StringRef("Exif\0\0", 6)))
      orientation = readOrientation(data);
    segments = segments.substr(end);
  }
  return createStringError("truncated JPEG");
}

Expected<Orientation> inspectImage(StringRef bytes) {
  if (bytes.consume_front("\x89PNG\r\n\x1A\n"))
    return inspectPng(bytes);
  if (bytes.consume_front("\xFF\xD8"))
    return inspectJpeg(bytes);
  return createStringError("not a PNG or JPEG image");
}

} // namespace mlir::tx
