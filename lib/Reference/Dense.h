// What matrix products, convolutions and pools compute. Floats accumulate in
// `f64`, in row-major order.

#ifndef TENSOR_OPT_LIB_REFERENCE_DENSE_H
#define TENSOR_OPT_LIB_REFERENCE_DENSE_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Slide.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::ref {

llvm::Expected<Tensor> matmul(const Tensor &lhs, const Tensor &rhs);
llvm::Expected<Tensor> conv(const Tensor &input, const Tensor &weights,
                            llvm::ArrayRef<Slide> slides, int64_t groups);
llvm::Expected<Tensor> pool(const Tensor &input, Combiner combiner,
                            llvm::ArrayRef<int64_t> axes,
                            llvm::ArrayRef<int64_t> window,
                            llvm::ArrayRef<Slide> slides);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_DENSE_H
