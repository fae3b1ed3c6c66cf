// From object files to machine code in this process.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_JIT_H
#define TENSOR_OPT_LIB_COMPILER_CODE_JIT_H

#include "tensor-opt-c/Runtime.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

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

/// Links `objects`, whose target is the host, and finds the function `name` in
/// them. `weights` is the address of `kWeightsSymbol`.
llvm::Expected<JitFunction>
loadObjects(llvm::ArrayRef<std::unique_ptr<llvm::MemoryBuffer>> objects,
            const void *weights, llvm::StringRef name);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_JIT_H
