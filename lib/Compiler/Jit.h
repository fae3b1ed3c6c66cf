// From the LLVM dialect to machine code in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_JIT_H
#define TENSOR_OPT_LIB_COMPILER_JIT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::tx {

struct JitFunction {
  /// Owns the code.
  std::shared_ptr<llvm::orc::LLJIT> jit;
  void *address = nullptr;
};

/// Compiles `module`, whose target is the host, and finds the function `name`
/// in it.
llvm::Expected<JitFunction> compileForHost(ModuleOp module, StringRef name);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_JIT_H
