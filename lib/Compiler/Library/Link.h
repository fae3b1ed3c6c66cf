// Joins a model's code with the runtime, in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_LINK_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_LINK_H

#include "Compiler/Code/ObjectCode.h"

namespace mlir::tx {

inline constexpr StringLiteral kLibrarySymbol = "txGetLibrary";

enum class LinkedForm : uint8_t { Library, Object };

/// A file with the ABI of `tensor-opt-c/Library.h`, which needs only the C and
/// C++ runtimes. An object exports that as `symbol` alone, and a library also
/// as `kLibrarySymbol`. Must not be called under a `ForkGuard`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
linkModel(const ObjectCode &code, LinkedForm form,
          StringRef symbol = kLibrarySymbol);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_LINK_H
