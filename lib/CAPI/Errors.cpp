// Errors as handles, among them the one that takes no memory.

#include "Errors.h"

#include "llvm/Support/ErrorHandling.h"

#include <new>

struct TxError {
  std::string message;
};

static TxError outOfMemory{"out of memory"};

/// Where LLVM's containers would abort, they then fail as `new` does.
[[maybe_unused]] static const bool kHandlerInstalled = [] {
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { throw std::bad_alloc(); });
  return true;
}();

TxError *mlir::tx::attempt(llvm::function_ref<llvm::Error()> work) {
  try {
    llvm::Error error = work();
    return error ? new TxError{toString(std::move(error))} : nullptr;
  } catch (const std::bad_alloc &) {
    return &outOfMemory;
  }
}

const char *txErrorGetMessage(const TxError *error) {
  return error->message.c_str();
}

void txErrorDestroy(TxError *error) {
  if (error != &outOfMemory)
    delete error;
}
