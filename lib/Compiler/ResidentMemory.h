// Gives the system back what compiling has left in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_RESIDENTMEMORY_H
#define TENSOR_OPT_LIB_COMPILER_RESIDENTMEMORY_H

namespace mlir::tx {

/// Drops the heap's free pages, and the pages of the compiler's own code, which
/// come back from its files on demand. That costs the next compilation some
/// milliseconds, so it is for large models.
void shedCompilerMemory();

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_RESIDENTMEMORY_H
