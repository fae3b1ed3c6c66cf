// The options of every tool that imports a model.

#ifndef TENSOR_OPT_TOOLS_COMMON_IMPORTFLAGS_H
#define TENSOR_OPT_TOOLS_COMMON_IMPORTFLAGS_H

#include "tensor-opt/Import/Options.h"
#include "llvm/Support/CommandLine.h"

#include <string>

namespace mlir::tx {

struct ImportFlags {
  explicit ImportFlags(
      llvm::cl::OptionCategory &category = llvm::cl::getGeneralCategory());

  /// Reads the bound files too.
  llvm::Error apply(ImportOptions &options) const;

  llvm::cl::list<std::string> outputs;
  llvm::cl::list<std::string> shapes;
  llvm::cl::list<std::string> bindings;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_COMMON_IMPORTFLAGS_H
