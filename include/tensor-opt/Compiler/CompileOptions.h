// What compiling into this process and compiling ahead of time share.

#ifndef TENSOR_OPT_COMPILER_COMPILEOPTIONS_H
#define TENSOR_OPT_COMPILER_COMPILEOPTIONS_H

#include "tensor-opt/Compiler/Device.h"
#include "tensor-opt/Compiler/LoadModel.h"

#include <functional>
#include <string>

namespace mlir::tx {

struct RemarkOptions {
  /// A regular expression for the categories, such as `tx-fuse`.
  std::string filter;
  /// Gets each of their remarks as a line of text. If null, there are none.
  std::function<void(StringRef)> handler;
};

struct CompileOptions : LoadOptions {
  Device device = Device::Cpu;
  RemarkOptions remarks;
  /// The most that compile a model, and that run it in this process. Counts the
  /// caller; 0 takes every CPU that the process may use.
  unsigned threads = 0;
  /// Of a long compilation, on standard error if that is a terminal.
  bool showsProgress = false;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_COMPILEOPTIONS_H
