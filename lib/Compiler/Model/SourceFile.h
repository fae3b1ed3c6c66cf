// A large source that a model needs only to compile again, or to be serialized.

#ifndef TENSOR_OPT_LIB_COMPILER_MODEL_SOURCEFILE_H
#define TENSOR_OPT_LIB_COMPILER_MODEL_SOURCEFILE_H

#include "tensor-opt/Compiler/Source.h"

#include "llvm/Support/FileSystem.h"

namespace mlir::tx {

/// A mapped temporary file without a name, so nothing can change it or leave it
/// behind. Unlike the heap's pages, the system can drop these.
class SourceFile {
public:
  /// Makes `source` refer to a copy of its bytes in a new file, which it keeps
  /// alive. Null, and does nothing, if they cannot be written.
  static std::shared_ptr<SourceFile> adopt(Source &source);

  /// Takes the pages that were read out of this process, until the next read.
  void evict();

private:
  llvm::sys::fs::mapped_file_region mapping;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_MODEL_SOURCEFILE_H
