// Matrix products and dense convolutions in the form that a CPU tiles.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_CPUPRODUCTS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_CPUPRODUCTS_H

#include "Convolution.h"

namespace mlir::tx {

/// Both give null where a kernel that can be fused does better.
Value multiplyInTiles(Lowering &l, MatmulOp op, MatmulOp::Adaptor adaptor);
Value convolveInTiles(Lowering &l, const Convolution &c);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_DENSE_CPUPRODUCTS_H
