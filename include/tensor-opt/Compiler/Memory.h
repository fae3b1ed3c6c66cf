// Tensors in memory that a caller of the compiler owns.

#ifndef TENSOR_OPT_COMPILER_MEMORY_H
#define TENSOR_OPT_COMPILER_MEMORY_H

#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// A copy that is aligned, and whose booleans are 0 or 1, even if the original
/// is neither.
llvm::Expected<Tensor> copyTensor(const Tensor &tensor);

/// A tensor that refers to the dense elements at `data` without owning them, or
/// a copy of them where a `Tensor` cannot hold them as they are.
llvm::Expected<Tensor> borrowTensor(ElementType type,
                                    llvm::ArrayRef<int64_t> shape, void *data);

/// The same for elements that are to be written, and so never a copy.
llvm::Expected<Tensor> borrowOutput(ElementType type,
                                    llvm::ArrayRef<int64_t> shape, void *data);

/// The same for elements on a device, which are left alone.
llvm::Expected<Tensor>
borrowDeviceTensor(ElementType type, llvm::ArrayRef<int64_t> shape, void *data);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_MEMORY_H
