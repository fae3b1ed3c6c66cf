// PNG and JPEG images as tensors.

#ifndef TENSOR_OPT_IO_IMAGE_H
#define TENSOR_OPT_IO_IMAGE_H

#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::tx {

/// The declared type of the input that an image is for.
struct ImageTarget {
  ElementType elementType = ElementType::U8;
  /// A dynamic size is negative.
  llvm::SmallVector<int64_t, 4> shape = {-1, -1, -1};
};

/// Decodes a PNG or a JPEG, upright, to `ui8`; a 16-bit PNG keeps its depth if
/// the target is `ui16`. The result is `HxW`, `HxWxC` or `1xHxWxC`, as the
/// target's rank says, converted to the target's 1 to 4 channels. Nothing else
/// is adapted, so the result may still not fit the target.
llvm::Expected<Tensor> decodeImage(llvm::StringRef bytes,
                                   const ImageTarget &target = {});

/// These take `ui8` tensors in the layouts of `decodeImage`.
llvm::Error encodePng(const Tensor &image, llvm::raw_ostream &os);
llvm::Error encodeJpeg(const Tensor &image, llvm::raw_ostream &os);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_IMAGE_H
