// Runs one op on the reference.

#ifndef TENSOR_OPT_INTERPRETER_EVALUATE_H
#define TENSOR_OPT_INTERPRETER_EVALUATE_H

#include "mlir/IR/Operation.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// Whether `evaluateOp` knows `op`, and the types of its operands and results.
bool canEvaluate(Operation *op);

/// Computes the results of a verified op from a value of each operand's type,
/// and checks them against their own types. Calls and ops with regions are left
/// to `interpret`. An error starts with the op, as `describeOp` gives it.
llvm::Expected<SmallVector<Tensor>> evaluateOp(Operation *op,
                                               ArrayRef<Tensor> operands);

/// Fails unless there is one value of each of `types`. `role` is what the
/// message calls a value, such as "input".
llvm::Error checkTypes(StringRef role, ArrayRef<Tensor> values,
                       TypeRange types);

/// `error`, with its message after `describeOp(op)`.
llvm::Error blameOp(Operation *op, llvm::Error error);

} // namespace mlir::tx

#endif // TENSOR_OPT_INTERPRETER_EVALUATE_H
