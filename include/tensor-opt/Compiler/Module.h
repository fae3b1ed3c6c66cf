// IR to look at and to transform, without a context to look after.

#ifndef TENSOR_OPT_COMPILER_MODULE_H
#define TENSOR_OPT_COMPILER_MODULE_H

#include "tensor-opt/Compiler/LoadModel.h"

namespace mlir::tx {

/// Holds bytecode and never changes, so any thread or process may use it.
class Module {
public:
  static llvm::Expected<Module> load(const Source &source,
                                     const LoadOptions &options = {});

  /// The result of a textual pipeline, with or without `builtin.module(...)`
  /// around it. It may name our passes and upstream's common ones.
  llvm::Expected<Module> runPasses(StringRef pipeline) const;

  llvm::Expected<std::string> print() const;

  /// Gives `sink` the pieces of an archive, which `deserialize` reads.
  void serialize(function_ref<void(StringRef)> sink) const;
  static llvm::Expected<Module> deserialize(StringRef bytes);

  const Source &getSource() const { return source; }

private:
  explicit Module(Source source) : source(std::move(source)) {}
  static llvm::Expected<Module> store(ModuleOp module, StringRef name);

  Source source;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_MODULE_H
