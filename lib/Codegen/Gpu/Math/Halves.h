// Conversions of `f16` and `bf16` for a device that can only move their bits.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_MATH_HALVES_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_MATH_HALVES_H

#include "Conversion/TxToLinalg/Scalar.h"

namespace mlir::tx {

inline bool isHalf(Type type) { return getComputeType(type) != type; }

/// The `f32` that equals `half`.
Scalar extendHalf(Scalar half);

/// The `type` that is nearest to the `f32` `x`, with ties to even.
Scalar truncateToHalf(Scalar x, Type type);

/// An `f32` that rounds to the same half as the `f64` `x`.
Scalar truncateToOdd(Scalar x);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_MATH_HALVES_H
