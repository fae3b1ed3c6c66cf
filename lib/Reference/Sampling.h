// What the ops that read an image at fractional coordinates compute.

#ifndef TENSOR_OPT_LIB_REFERENCE_SAMPLING_H
#define TENSOR_OPT_LIB_REFERENCE_SAMPLING_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::ref {

/// `scales`, `roi` and `translations` may be empty.
llvm::Expected<Tensor> resize(const Tensor &input, ArrayRef<int64_t> axes,
                              ArrayRef<int64_t> sizes, ArrayRef<double> scales,
                              ArrayRef<float> roi, ArrayRef<float> translations,
                              const ResizeModes &modes);

llvm::Expected<Tensor> cropAndResize(const Tensor &input, const Tensor &boxes,
                                     const Tensor &boxIndices,
                                     ArrayRef<int64_t> axes,
                                     ArrayRef<int64_t> sizes, Kernel kernel,
                                     float extrapolation);

llvm::Expected<Tensor> roiAlign(const Tensor &input, const Tensor &boxes,
                                const Tensor &boxIndices,
                                ArrayRef<int64_t> axes, ArrayRef<int64_t> sizes,
                                const RoiModes &modes);

llvm::Expected<Tensor> affineGrid(const Tensor &theta, ArrayRef<int64_t> sizes,
                                  bool alignCorners, int64_t unitBase);

struct GridModes {
  Kernel kernel = Kernel::Nearest;
  GridPadding padding = GridPadding::Zeros;
  bool alignCorners = false;
  bool roundBeforeFold = false;
};

llvm::Expected<Tensor> gridSample(const Tensor &input, const Tensor &grid,
                                  ArrayRef<int64_t> axes,
                                  const GridModes &modes);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_SAMPLING_H
