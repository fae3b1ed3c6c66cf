// Bytes with a path, for the linker and the loader, which take nothing else.

#ifndef TENSOR_OPT_LIB_COMPILER_LIBRARY_MEMORYFILE_H
#define TENSOR_OPT_LIB_COMPILER_LIBRARY_MEMORYFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>
#include <utility>

namespace mlir::tx {

/// Needs no folder that is writable, or that allows execution, and leaves
/// nothing behind.
class MemoryFile {
public:
  static llvm::Expected<MemoryFile> create(llvm::StringRef bytes);
  MemoryFile(MemoryFile &&other) noexcept
      : descriptor(std::exchange(other.descriptor, -1)) {}
  ~MemoryFile();

  /// Valid as long as this is. Never the same twice in one process.
  std::string makePath() const;

  /// What the file holds now. It may outlive this.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> read() const;

private:
  explicit MemoryFile(int descriptor) : descriptor(descriptor) {}

  int descriptor;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LIBRARY_MEMORYFILE_H
