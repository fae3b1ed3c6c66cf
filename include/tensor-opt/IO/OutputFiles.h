// Writes several files as one step. Errors name the file.

#ifndef TENSOR_OPT_IO_OUTPUTFILES_H
#define TENSOR_OPT_IO_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <string>

namespace mlir::tx {

/// Finds what would fail `writeFiles` whatever the contents are.
llvm::Error checkFilePaths(llvm::ArrayRef<std::string> paths);

/// Whether `path` is a device, a pipe or an open descriptor such as
/// `/dev/stdout`, which is written to and not replaced.
bool isStream(llvm::StringRef path);

/// A tool sees to it that no signal leaves a draft, or only some of the files.
/// A library must leave the signals to its program.
enum class SignalHandling : uint8_t { None, RemoveDrafts };

/// Has `write` fill a draft for each index of `paths`, and then replaces all
/// the files, or none. A link is followed, and a file keeps its permissions.
llvm::Error
writeFiles(llvm::ArrayRef<std::string> paths,
           llvm::function_ref<llvm::Error(size_t, llvm::raw_ostream &)> write,
           SignalHandling signals);

/// Fails if anything that went to `llvm::outs` could not be written.
llvm::Error flushStandardOutput();

/// The same for a tool's `-o`, where `-` is standard output. `write` prints its
/// own errors, and so does this.
llvm::LogicalResult writeToolOutput(
    llvm::StringRef tool, llvm::StringRef path,
    llvm::function_ref<llvm::LogicalResult(llvm::raw_ostream &)> write);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_OUTPUTFILES_H
