// Brings a tensor from CUDA memory to the host.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_HOSTCOPY_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_HOSTCOPY_H

#include "Runtime/GpuExecutor.h"
#include "tensor-opt/Compiler/Views.h"

namespace mlir::tx {

/// Waits until the placement's stream has written `value`.
inline llvm::Expected<Tensor> copyToHost(const TxTensor &value,
                                         const TxPlacement &placement) {
  llvm::Expected<Tensor> copy = Tensor::allocate(
      static_cast<ElementType>(value.elementType), {value.sizes, value.rank});
  if (copy && copy->getNumBytes() != 0)
    if (llvm::Error error = toError(runtime::readCudaMemory(
            placement, copy->getData(), value.data, copy->getNumBytes())))
      return error;
  return copy;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_HOSTCOPY_H
