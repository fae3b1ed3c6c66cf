// Matrix products and convolutions for a GPU.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_GPUPRODUCTS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_GPUPRODUCTS_H

#include "Convolution.h"

namespace mlir::tx {

/// A sum of products as an element of the result. It started from +0, which a
/// GPU's driver may drop from sums that it may fuse, and so leave -0.
Scalar finishProducts(Lowering &l, Scalar total);

/// The result of `tx.matmul`, whose sums have `length` terms.
Value multiplyForGpu(Lowering &l, Value lhs, Value rhs, Size length);

Value convolveForGpu(Lowering &l, const Convolution &c);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_GPUPRODUCTS_H
