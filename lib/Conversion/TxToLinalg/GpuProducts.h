// Matrix products and convolutions for a GPU.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_GPUPRODUCTS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_GPUPRODUCTS_H

#include "Convolution.h"

namespace mlir::tx {

/// The result of `tx.matmul`, whose sums have `length` terms.
Value multiplyForGpu(Lowering &l, Value lhs, Value rhs, Size length);

Value convolveForGpu(Lowering &l, const Convolution &c);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_GPUPRODUCTS_H
