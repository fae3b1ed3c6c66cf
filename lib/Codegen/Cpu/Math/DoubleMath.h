// The functions of `f32` that a CPU computes in `f64`.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_MATH_DOUBLEMATH_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_MATH_DOUBLEMATH_H

#include "mlir/IR/Operation.h"

namespace mlir::tx {

/// The value of `op`, whose type is `f32` or a vector of it. Null if it has no
/// such expansion.
Value expandInDouble(Operation *op, bool hasFma);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_MATH_DOUBLEMATH_H
