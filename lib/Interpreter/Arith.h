// The common ops of `arith`, on scalars. Their folders would intern each
// operand and result in the context, which then grows with every call.

#ifndef TENSOR_OPT_LIB_INTERPRETER_ARITH_H
#define TENSOR_OPT_LIB_INTERPRETER_ARITH_H

#include "mlir/IR/Operation.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// The bits of a scalar, as many as its type has.
APInt readBits(const Tensor &scalar);
Tensor makeScalar(ElementType type, const APInt &bits);

/// Whether `op` overflows although its flags promise that it does not.
bool breaksOverflowFlags(Operation *op, ArrayRef<Tensor> operands);

/// Nothing for any other op, and where the result is undefined.
std::optional<Tensor> computeArith(Operation *op, ArrayRef<Tensor> operands);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_INTERPRETER_ARITH_H
