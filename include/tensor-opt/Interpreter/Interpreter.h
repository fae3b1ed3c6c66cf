// Runs a function op by op, on the reference.

#ifndef TENSOR_OPT_INTERPRETER_INTERPRETER_H
#define TENSOR_OPT_INTERPRETER_INTERPRETER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// Runs `function` on `inputs`; scalars are tensors of rank 0. An error starts
/// with the op that raised it, as `describeOp` gives it.
llvm::Expected<SmallVector<Tensor>> interpret(func::FuncOp function,
                                              ArrayRef<Tensor> inputs);

} // namespace mlir::tx

#endif // TENSOR_OPT_INTERPRETER_INTERPRETER_H
