// Runs a function op by op, on the reference.

#ifndef TENSOR_OPT_INTERPRETER_INTERPRETER_H
#define TENSOR_OPT_INTERPRETER_INTERPRETER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// Sees each op, terminators too, and its operands before it runs. An error
/// ends the run, and is returned as it is.
using Observer = function_ref<llvm::Error(Operation *, ArrayRef<Tensor>)>;

/// Whether `op` is a branch or loop that `interpret` runs, or ends its region.
bool isInterpretedFlow(Operation *op);

/// Runs `function` on `inputs`; scalars are tensors of rank 0. An error starts
/// with the op that raised it, as `describeOp` gives it. A result may be a view
/// of an input or of a `dense_resource`.
llvm::Expected<SmallVector<Tensor>> interpret(func::FuncOp function,
                                              ArrayRef<Tensor> inputs,
                                              Observer observe = {});

} // namespace mlir::tx

#endif // TENSOR_OPT_INTERPRETER_INTERPRETER_H
