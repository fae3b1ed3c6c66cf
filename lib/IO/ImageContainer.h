// What stb overlooks in PNG and JPEG files: damage, variants that it would
// misread, and the orientation.

#ifndef TENSOR_OPT_LIB_IO_IMAGECONTAINER_H
#define TENSOR_OPT_LIB_IO_IMAGECONTAINER_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::tx {

/// Turns the stored pixels upright: the flips come first.
struct Orientation {
  bool flipX = false;
  bool flipY = false;
  bool transpose = false;
};

/// Requires a complete PNG or JPEG, and gives the orientation in its EXIF data.
llvm::Expected<Orientation> inspectImage(llvm::StringRef bytes);

/// The same for what follows each one's signature.
llvm::Expected<Orientation> inspectPng(llvm::StringRef chunks);
llvm::Expected<Orientation> inspectJpeg(llvm::StringRef segments);

inline constexpr auto kExifPrefix =
    llvm::StringLiteral::withInnerNUL("Exif\0\0");

/// Like a viewer, this ignores data that is damaged.
Orientation readOrientation(llvm::StringRef exif);

/// The decoder takes the memory for all pixels, however few the file holds.
llvm::Error checkPixels(uint64_t width, uint64_t height, uint64_t bytes,
                        uint64_t maxPixelsPerByte);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IO_IMAGECONTAINER_H
