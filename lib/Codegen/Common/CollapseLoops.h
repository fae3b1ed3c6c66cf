// Joins the adjacent loops of a kernel that all its accesses walk as one.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_COLLAPSELOOPS_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_COLLAPSELOOPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// Changes `kernel`, which is on memrefs, in place. It then accesses some of
/// its buffers through a `memref.reinterpret_cast`. The first `keptLoops` loops
/// stay as they are, and so do the axes that they index.
void collapseLoops(linalg::GenericOp kernel, size_t keptLoops = 0);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_COLLAPSELOOPS_H
