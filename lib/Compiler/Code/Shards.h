// Parts of a module that LLVM compiles side by side.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_SHARDS_H
#define TENSOR_OPT_LIB_COMPILER_CODE_SHARDS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::tx {

/// Moves the internal functions of `module`, which is of the LLVM dialect, into
/// new modules that link with it. A small module stays whole. The number of
/// threads plays no part, so the code is the same on every machine.
std::vector<OwningOpRef<ModuleOp>> splitOffShards(ModuleOp module);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_SHARDS_H
