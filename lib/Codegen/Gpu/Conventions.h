// What the GPU's passes tell one another, and assume of the runtime.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_CONVENTIONS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_CONVENTIONS_H

#include "mlir/IR/BuiltinTypes.h"
#include "tensor-opt-c/Gpu.h"

namespace mlir::tx {

/// On a kernel that `--tx-gpu-form-kernels` is to launch.
inline constexpr llvm::StringLiteral kDeviceAttr = "tx.device";
/// On a buffer parameter of a `gpu.func` that the function writes.
inline constexpr llvm::StringLiteral kWritesAttr = "tx.writes";
/// On a launch: `TxGpuKernel::parameters`.
inline constexpr llvm::StringLiteral kParametersAttr = "tx.parameters";
/// On the module: the source and the message of each check on the device.
inline constexpr llvm::StringLiteral kChecksAttr = "tx.checks";

/// The first block and the status, which the runtime supplies. A launch passes
/// 0 and `ub.poison`.
inline constexpr unsigned kImpliedParameters = 2;
/// The alignment of every buffer, and the longest vector.
inline constexpr int64_t kVectorBytes = 16;

/// A `TxGpuStatus`, as `memref<8xi64>`.
inline MemRefType getStatusType(MLIRContext *context) {
  return MemRefType::get(sizeof(TxGpuStatus) / sizeof(int64_t),
                         IntegerType::get(context, 64));
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_CONVENTIONS_H
