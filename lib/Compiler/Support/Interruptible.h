// Lets a caller leave a compilation at once, though LLVM and most passes cannot
// be stopped halfway.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_INTERRUPTIBLE_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_INTERRUPTIBLE_H

#include "llvm/Support/Error.h"

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::tx {

/// Fails if this thread is interrupted before `work` is done, or if there is
/// too little memory to begin.
llvm::Error runOrAbandon(std::function<void()> work);

/// Gives the `Expected` that `work` returns. If this thread has an interrupt
/// check, `work` runs on another one, under a `ForkGuard`. An interrupt leaves
/// it there until it notices, so it must own all that it uses.
template <typename Work>
std::invoke_result_t<Work> runInterruptibly(Work work) {
  struct Outcome {
    ~Outcome() {
      if (result)
        llvm::consumeError(result->takeError());
    }
    std::optional<std::invoke_result_t<Work>> result;
  };
  auto outcome = std::make_shared<Outcome>();
  if (llvm::Error error = runOrAbandon([outcome, work = std::move(work)] {
        outcome->result.emplace(work());
      }))
    return error;
  return std::move(*outcome->result);
}

/// Fails if this thread is interrupted while it waits.
llvm::Expected<std::unique_lock<std::timed_mutex>>
lockInterruptibly(std::timed_mutex &mutex);

/// Has the next pass fail once the work on this thread is abandoned.
void stopWhenInterrupted(PassManager &manager);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_INTERRUPTIBLE_H
