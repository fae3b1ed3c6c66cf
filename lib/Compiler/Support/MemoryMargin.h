// Stops a compilation before memory runs out. MLIR and LLVM survive the refusal
// of one large block, but not a heap that is full.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_MEMORYMARGIN_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_MEMORYMARGIN_H

#include "llvm/Support/Error.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::tx {

/// Fails unless there is memory for one step of a compilation, and `more`.
llvm::Error checkMemoryMargin(size_t more = 0);

/// Has a pass fail, with that error, if it would start without the margin.
void stopWhenMemoryIsShort(PassManager &manager);

/// Whether the margin would outlast the stacks and heaps of `count` threads.
bool hasMemoryForThreads(unsigned count);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_MEMORYMARGIN_H
