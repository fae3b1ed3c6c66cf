// Writes several files as one step. Errors name the file.

#ifndef TENSOR_OPT_IO_OUTPUTFILES_H
#define TENSOR_OPT_IO_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <string>

namespace mlir::tx {

/// Finds what would fail `writeFiles` whatever the contents are.
llvm::Error checkFilePaths(llvm::ArrayRef<std::string> paths);

/// A tool removes its drafts when it is interrupted. A library must leave the
/// signals to its program.
enum class SignalHandling : uint8_t { None, RemoveDrafts };

/// Has `write` fill a draft for each index of `paths`. No path is touched until
/// all are written in full.
llvm::Error
writeFiles(llvm::ArrayRef<std::string> paths,
           llvm::function_ref<llvm::Error(size_t, llvm::raw_ostream &)> write,
           SignalHandling signals);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_OUTPUTFILES_H
