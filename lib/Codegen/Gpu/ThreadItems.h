// Launches a kernel whose threads work on their own.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_THREADITEMS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_THREADITEMS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// Inserts the launch before `kernel`, which is on memrefs and stays.
void formPlainKernel(linalg::GenericOp kernel);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_THREADITEMS_H
