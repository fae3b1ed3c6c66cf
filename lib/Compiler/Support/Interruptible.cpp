// A worker thread, and a caller that waits for it or for an interrupt.

#include "Compiler/Support/Interruptible.h"

#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Support/Interrupt.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SaveAndRestore.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>

namespace mlir::tx {

static constexpr std::chrono::milliseconds kPollInterval(20);

namespace {
struct Job {
  static bool check(void *job) { return static_cast<Job *>(job)->isAbandoned; }

  std::packaged_task<void()> task;
  std::atomic<bool> isAbandoned = false;
};

struct PassStopper : PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *) override {
    if (isAbandoned())
      signalPassFailure(pass);
  }

  /// A copy, since passes run on any thread of a pool.
  InterruptCheck isAbandoned = isInterrupted;
};
} // namespace

/// LLVM's static destructors would pull its tables from under a worker.
static void awaitWorkersAtExit() {
  [[maybe_unused]] static const int kRegistered =
      std::atexit([] { ExclusiveGuard waits; });
}

llvm::Error runOrAbandon(std::function<void()> work) {
  if (llvm::Error error = checkMemoryMargin())
    return error;
  if (!isInterrupted.callback) {
    work();
    return llvm::Error::success();
  }
  if (llvm::Error error = checkInterrupt())
    return error;

  ForkGuard guard;
  auto job = std::make_shared<Job>(std::packaged_task<void()>(std::move(work)));
  std::future<void> done = job->task.get_future();
  std::thread worker;
  if (hasMemoryForThreads(1))
    worker = tryToStartGuardedThread([job] {
      isInterrupted = {Job::check, job.get()};
      job->task();
    });
  if (!worker.joinable()) {
    // The caller's check is not for the threads of a pool.
    llvm::SaveAndRestore unchecked(isInterrupted, {});
    job->task();
  }
  while (done.wait_for(kPollInterval) == std::future_status::timeout) {
    if (llvm::Error error = checkInterrupt()) {
      job->isAbandoned = true;
      worker.detach();
      awaitWorkersAtExit();
      return error;
    }
  }
  if (worker.joinable())
    worker.join();
  done.get();
  return llvm::Error::success();
}

llvm::Expected<std::unique_lock<std::timed_mutex>>
lockInterruptibly(std::timed_mutex &mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(kPollInterval))
    if (llvm::Error error = checkInterrupt())
      return error;
  return lock;
}

void stopWhenInterrupted(PassManager &manager) {
  if (isInterrupted.callback)
    manager.addInstrumentation(std::make_unique<PassStopper>());
}

} // namespace mlir::tx
