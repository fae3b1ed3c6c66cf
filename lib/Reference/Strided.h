// Row-major copies of elements that lie in another order.

#ifndef TENSOR_OPT_LIB_REFERENCE_STRIDED_H
#define TENSOR_OPT_LIB_REFERENCE_STRIDED_H

#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// `result[p] = origin[p . strides]`. Strides count elements, and `origin` need
/// not be aligned.
llvm::Expected<Tensor> copyStrided(ElementType type,
                                   llvm::ArrayRef<int64_t> shape,
                                   const void *origin,
                                   llvm::ArrayRef<int64_t> strides);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_REFERENCE_STRIDED_H
