// The passes that a textual pipeline may name.

#ifndef TENSOR_OPT_LIB_COMPILER_LOAD_PASSES_H
#define TENSOR_OPT_LIB_COMPILER_LOAD_PASSES_H

namespace mlir::tx {

/// Registers our passes and upstream's common ones, the first time.
void registerCompilerPasses();

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LOAD_PASSES_H
