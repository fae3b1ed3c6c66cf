// A model's library in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_LIBRARYFILE_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_LIBRARYFILE_H

#include "tensor-opt-c/Library.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace mlir::tx {

class LibraryFile {
public:
  /// Loads a copy, so the file may be replaced or overwritten, and opened
  /// again. Runs no code of a file that is not ours, is cut short or is too
  /// new.
  static llvm::Expected<std::unique_ptr<LibraryFile>>
  open(llvm::StringRef path);
  LibraryFile(const LibraryFile &) = delete;
  LibraryFile &operator=(const LibraryFile &) = delete;
  ~LibraryFile();

  const TxLibrary &getLibrary() const { return *library; }
  llvm::StringRef getBytes() const { return bytes->getBuffer(); }

private:
  LibraryFile() = default;

  std::unique_ptr<llvm::MemoryBuffer> bytes;
  void *handle = nullptr;
  const TxLibrary *library = nullptr;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_LIBRARYFILE_H
