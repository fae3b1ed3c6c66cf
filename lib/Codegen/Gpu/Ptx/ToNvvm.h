// Lowers kernels to the LLVM and NVVM dialects.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_PTX_TONVVM_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_PTX_TONVVM_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tx {

/// Each parameter becomes a 64-bit word. Reports an op that would need a
/// library, which upstream's conversion would turn into a call of libdevice.
LogicalResult lowerToNvvm(gpu::GPUModuleOp module);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_PTX_TONVVM_H
