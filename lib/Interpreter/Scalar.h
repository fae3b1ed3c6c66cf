// Runs upstream's scalar arithmetic.

#ifndef TENSOR_OPT_LIB_INTERPRETER_SCALAR_H
#define TENSOR_OPT_LIB_INTERPRETER_SCALAR_H

#include "mlir/IR/Operation.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// Whether `op` only computes scalars from scalars, as the ops of `arith`,
/// `math` and `index` and `affine.apply` do.
bool isScalarOp(Operation *op);

/// Fails where the op is undefined or gives poison.
llvm::Expected<SmallVector<Tensor>> evaluateScalarOp(Operation *op,
                                                     ArrayRef<Tensor> operands);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_INTERPRETER_SCALAR_H
