// Kernels for the linalg ops that read their outputs, such as reductions.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_PLACEMENT_LINALGKERNELS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_PLACEMENT_LINALGKERNELS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// Whether `op` is a kernel on buffers, or a `linalg.generic` for which a
/// thread for each element of the outputs is right and worthwhile.
bool canBecomeKernel(Operation *op);

/// Replaces such an op by a kernel, unless it is one. The kernel may read each
/// element that it writes, and so must not compute one twice.
linalg::GenericOp convertToKernel(linalg::GenericOp op);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_PLACEMENT_LINALGKERNELS_H
