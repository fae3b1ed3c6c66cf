// How the C API's functions fail.

#ifndef TENSOR_OPT_LIB_CAPI_ERRORS_H
#define TENSOR_OPT_LIB_CAPI_ERRORS_H

#include "tensor-opt-c/Compiler.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::tx {

/// The error of `work`, if any. No exception leaves it for lack of memory.
TxError *attempt(llvm::function_ref<llvm::Error()> work);

/// The same for a change that needs only memory.
inline TxError *attemptChange(llvm::function_ref<void()> change) {
  return attempt([&] {
    change();
    return llvm::Error::success();
  });
}

/// A new copy of what `make` returns. Null if memory runs out.
template <typename Make>
auto *createOrNull(Make make) {
  decltype(make()) *handle = nullptr;
  txErrorDestroy(attemptChange([&] { handle = new auto(make()); }));
  return handle;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CAPI_ERRORS_H
