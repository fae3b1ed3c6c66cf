// The options that say which model a tool compiles, and for what.

#ifndef TENSOR_OPT_TOOLS_COMMON_MODELFLAGS_H
#define TENSOR_OPT_TOOLS_COMMON_MODELFLAGS_H

#include "ImportFlags.h"

#include "tensor-opt/Compiler/CompileOptions.h"
#include "llvm/Support/CommandLine.h"

#include <string>

namespace mlir::tx {

struct ModelFlags {
  /// `kinds` and `devices` say for `--help` what the tool takes.
  ModelFlags(llvm::cl::OptionCategory &category, StringRef kinds,
             StringRef devices);

  /// Fills in all but the device, and reads the bound files.
  llvm::Error apply(CompileOptions &options) const;

  /// Fails for more threads than a model can have.
  llvm::Error checkThreads() const;

  /// For a model that has been compiled already.
  llvm::Error checkUnused() const;

  llvm::cl::opt<std::string> model;
  llvm::cl::opt<std::string> device;
  llvm::cl::opt<unsigned> threads;
  ImportFlags importing;
  llvm::cl::opt<std::string> entry;
  llvm::cl::opt<std::string> remarks;
};

/// Prints `error`, if there is one, and returns the tool's exit status.
int finishTool(StringRef tool, llvm::Error error);

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_COMMON_MODELFLAGS_H
