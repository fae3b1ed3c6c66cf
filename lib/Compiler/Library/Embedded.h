// Files of the build, so that linking a model needs none on the disk.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_EMBEDDED_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_EMBEDDED_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace mlir::tx {

/// `Embedded.cmake` says which files they are.
enum class Embedded : uint8_t {
  Builtins,
  CrossKit,
  CrtBegin,
  CrtEnd,
  LibraryAbi,
  LibraryHeader,
  Runtime,
  StaticLibc,
  TensorHeader
};

llvm::StringRef getEmbedded(Embedded file);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_EMBEDDED_H
