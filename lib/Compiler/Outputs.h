// The tensors in which a caller has a model compute its results.

#ifndef TENSOR_OPT_LIB_COMPILER_OUTPUTS_H
#define TENSOR_OPT_LIB_COMPILER_OUTPUTS_H

#include "tensor-opt/Compiler/LoadModel.h"

namespace mlir::tx {

/// Requires one output for each result, with its type.
llvm::Error checkOutputs(ArrayRef<ValueInfo> results, ArrayRef<Tensor> outputs);

/// Requires each output to share no byte with one of `values` or another
/// output.
llvm::Error checkOverlap(ArrayRef<ValueInfo> inputs, ArrayRef<Tensor> values,
                         ArrayRef<Tensor> outputs);

/// For a device that cannot compute in place. Checks the dynamic sizes.
llvm::Error copyToOutputs(ArrayRef<Tensor> results, ArrayRef<Tensor> outputs);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_OUTPUTS_H
