// What a model's code is linked with, for each architecture.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_LINKKIT_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_LINKKIT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mlir::tx {

/// Fails unless `triple` is empty, which is the host, or is Linux with glibc on
/// the host's architecture or on AArch64.
llvm::Error checkTriple(llvm::StringRef triple);

/// A `StringRef` here is the contents of a file.
struct LinkKit {
  /// Fails as `checkTriple` does, or if this build lacks the triple's runtime.
  static llvm::Expected<LinkKit> get(llvm::StringRef triple);

  /// Ours, and the compiler's builtins. An object gets nothing else.
  llvm::SmallVector<llvm::StringRef> runtime;
  llvm::StringRef crtBegin;
  /// The static part of libc, crtend, and stubs of another machine's libraries.
  llvm::SmallVector<llvm::StringRef> lastFiles;
  /// For the linker of a library. They hold the paths of this machine's.
  std::vector<std::string> arguments;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_LINKKIT_H
