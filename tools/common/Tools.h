// The tools' entry points. An executable holds one of them, or all.

#ifndef TENSOR_OPT_TOOLS_COMMON_TOOLS_H
#define TENSOR_OPT_TOOLS_COMMON_TOOLS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::tx {

// Each declares its options when it is called, so that they cannot clash.
int tensorCompileMain(int argc, char **argv);
int tensorLspServerMain(int argc, char **argv);
int tensorOptMain(int argc, char **argv);
int tensorRunMain(int argc, char **argv);
int tensorTranslateMain(int argc, char **argv);

struct Tool {
  llvm::StringLiteral name;
  int (*entry)(int argc, char **argv);
};

/// Runs the tool that `argv[0]` names, or else the first.
int runTool(llvm::ArrayRef<Tool> tools, int argc, char **argv);

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_COMMON_TOOLS_H
