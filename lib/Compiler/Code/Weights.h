// The large constants of compiled code, which never pass through LLVM.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_WEIGHTS_H
#define TENSOR_OPT_LIB_COMPILER_CODE_WEIGHTS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace mlir::tx {

/// Code finds each of its weights at a fixed offset from this symbol.
inline constexpr StringLiteral kWeightsSymbol = "__tx_weights";

/// One range of read-only memory. Copies of it share the bytes.
class Weights {
public:
  /// Takes the large constant globals out of a module of the LLVM dialect.
  /// Equal ones are stored once.
  static llvm::Expected<Weights> extract(ModuleOp module);
  static llvm::Expected<Weights> copy(StringRef bytes);

  StringRef getBytes() const { return {data.get(), size}; }

  /// An ELF object that defines `kWeightsSymbol`, for the target of the object
  /// `code`.
  std::string emitObject(StringRef code) const;

private:
  static llvm::Expected<Weights> create(size_t size,
                                        function_ref<void(char *)> fill);

  std::shared_ptr<char> data;
  size_t size = 0;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_WEIGHTS_H
