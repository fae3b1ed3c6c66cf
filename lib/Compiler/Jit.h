// From an object file to machine code in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_JIT_H
#define TENSOR_OPT_LIB_COMPILER_JIT_H

#include "tensor-opt-c/Runtime.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <memory>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::tx {

struct JitFunction {
  /// Owns the code.
  std::shared_ptr<llvm::orc::LLJIT> jit;
  TxEntry address = nullptr;
};

/// Links `object`, whose target is the host, and finds the function `name` in
/// it.
llvm::Expected<JitFunction> loadObject(llvm::MemoryBufferRef object,
                                       llvm::StringRef name);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_JIT_H
