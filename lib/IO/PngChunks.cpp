// Walks the chunks of a PNG.

#include "ImageContainer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using support::endian::read32be;

namespace mlir::tx {

// A chunk is a length, a type, data, and a checksum of type and data.
Expected<Orientation> inspectPng(StringRef chunks) {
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

} // namespace mlir::tx
