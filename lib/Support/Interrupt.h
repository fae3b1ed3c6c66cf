// How long work learns that its caller wants it to stop.

#ifndef TENSOR_OPT_LIB_SUPPORT_INTERRUPT_H
#define TENSOR_OPT_LIB_SUPPORT_INTERRUPT_H

#include "llvm/Support/Error.h"

namespace mlir::tx {

/// Once it has said yes, it keeps doing so until the work has returned.
struct InterruptCheck {
  bool operator()() const { return callback && callback(userData); }

  bool (*callback)(void *userData) = nullptr;
  void *userData = nullptr;
};

/// That of the work on this thread. The tools set none: a signal ends them.
inline thread_local InterruptCheck isInterrupted;

inline constexpr llvm::StringLiteral kInterruptedMessage = "interrupted";

inline llvm::Error checkInterrupt() {
  return isInterrupted() ? llvm::createStringError(kInterruptedMessage)
                         : llvm::Error::success();
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_INTERRUPT_H
