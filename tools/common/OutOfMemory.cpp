// Turns LLVM's aborts for lack of memory into a message.

#include "OutOfMemory.h"

#include "Support/Headroom.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <malloc.h>
#include <thread>
#include <tuple>
#include <unistd.h>

namespace mlir::tx {

/// More than a thread's stack.
static constexpr size_t kLeastHeadroom = size_t(16) << 20;

static llvm::StringRef reportingTool;

[[noreturn]] static void exitOutOfMemory() {
  // Threads tend to run out together.
  static std::atomic_flag isExiting;
  while (isExiting.test_and_set())
    pause();
  llvm::sys::RunInterruptHandlers();
  for (llvm::StringRef text :
       {reportingTool, llvm::StringRef(": error: out of memory\n")})
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
  _exit(1);
}

/// glibc cuts a heap for each thread from 128 MB of addresses. A thread that is
/// refused those maps a page for each block, and crawls.
static void shareOneHeapUnderACap() {
#ifdef __GLIBC__
  if (!hasHeadroom(std::thread::hardware_concurrency() * (size_t(256) << 20)))
    mallopt(M_ARENA_MAX, 1);
#endif
}

void exitWhenOutOfMemory(llvm::StringRef toolName) {
  shareOneHeapUnderACap();
  reportingTool = toolName;
  llvm::install_out_of_memory_new_handler();
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitOutOfMemory(); });

  // MLIR uses some results of `malloc` unchecked, and a stack may fail to grow.
  // LLVM handles `SIGPIPE` only if it knows of that before any other handler.
  llvm::sys::SetOneShotPipeSignalFunction(
      llvm::sys::DefaultOneShotPipeSignalHandler);
  llvm::sys::AddSignalHandler(
      [](void *) {
        if (!hasHeadroom(kLeastHeadroom))
          exitOutOfMemory();
      },
      nullptr);
}

} // namespace mlir::tx
