// How a tool ends when memory runs out where no error can be returned.

#ifndef TENSOR_OPT_TOOLS_COMMON_OUTOFMEMORY_H
#define TENSOR_OPT_TOOLS_COMMON_OUTOFMEMORY_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

/// From here on, the process then removes its unfinished files, prints
/// "<toolName>: error: out of memory", and exits with status 1. Call it before
/// `InitLLVM`. `toolName` must last.
void exitWhenOutOfMemory(llvm::StringRef toolName);

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_COMMON_OUTOFMEMORY_H
