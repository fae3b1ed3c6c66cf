// Gives the system back what compiling has left in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_RESIDENTMEMORY_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_RESIDENTMEMORY_H

#include <cstddef>

namespace mlir::tx {

struct Source;

/// From this size, a model's memory matters more than the milliseconds that it
/// takes to give some back.
inline constexpr size_t kLargeModelBytes = size_t(1) << 20;

bool isLarge(const Source &source);

/// Drops the heap's free pages.
void trimHeap();

/// Also drops those of the `threads` that have compiled, and the pages of the
/// compiler's own code, which come back from its files on demand.
void shedCompilerMemory(unsigned threads);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_RESIDENTMEMORY_H
