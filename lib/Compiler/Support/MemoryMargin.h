// Stops a compilation before a step for which memory may not suffice.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_MEMORYMARGIN_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_MEMORYMARGIN_H

#include "Support/Headroom.h"

namespace mlir {
class Operation;
class PassManager;
} // namespace mlir

namespace mlir::tx {

/// Fails unless the margin is spare, and `bytesPerOp` for each op in `root`.
llvm::Error checkMemoryForOps(Operation *root, size_t bytesPerOp);

/// Has a pass fail, with that error, if it would start without the margin.
void stopWhenMemoryIsShort(PassManager &manager);

/// Whether the margin would outlast the stacks and heaps of `count` threads.
bool hasMemoryForThreads(unsigned count);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_MEMORYMARGIN_H
