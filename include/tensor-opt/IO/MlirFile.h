// MLIR files as editors and shells save them.

#ifndef TENSOR_OPT_IO_MLIRFILE_H
#define TENSOR_OPT_IO_MLIRFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace mlir::tx {

/// Gives what MLIR's parser reads: bytecode, or UTF-8 without a byte-order
/// mark, under the same name and with the same lines. Refuses a file that is
/// plainly of another kind.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
decodeMlirFile(std::unique_ptr<llvm::MemoryBuffer> file);

/// The same for a path, or for standard input if it is `-`. Errors name it.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readMlirFile(llvm::StringRef path);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_MLIRFILE_H
