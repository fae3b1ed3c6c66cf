// An MLIR context whose diagnostics become error strings.

#ifndef TENSOR_OPT_LIB_COMPILER_LOAD_SESSION_H
#define TENSOR_OPT_LIB_COMPILER_LOAD_SESSION_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"
#include "tensor-opt/Compiler/CompileOptions.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/ThreadPool.h"

#include <optional>
#include <string>

namespace mlir::tx {

/// Keeps the first error, since later ones follow from it. Is
/// for one thread at a time, under a `ForkGuard`.
class Session {
public:
  /// An error whose location names no line is put down to `modelName`.
  explicit Session(StringRef modelName);

  MLIRContext *getContext() { return &context; }

  llvm::Error showRemarks(const RemarkOptions &options);

  /// Has up to `threads` compile `module`, if it is large enough to gain. They
  /// live as long as the session, which must then end under the same guard.
  void useThreads(ModuleOp module, unsigned threads);

  /// For use after a failure.
  llvm::Error getError() const;

private:
  void record(Diagnostic &diagnostic);

  std::optional<llvm::DefaultThreadPool> pool;
  MLIRContext context;
  std::string modelName;
  std::string message;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_LOAD_SESSION_H
