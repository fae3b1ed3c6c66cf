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

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IO_IMAGECONTAINER_H
