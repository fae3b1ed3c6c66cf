// Bytecode has no checksum, and upstream's reader trusts its counts and
// indices. Damage can make it crash, loop or take all memory, so a child
// process goes first.

#include "Limits/Checks.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <chrono>
#include <csignal>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tx;

static void lowerLimit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

/// Makes this process die quietly, without the handlers of its parent, and once
/// it has spent several times what `fileBytes` of sound bytecode can need.
static void confine(size_t fileBytes) {
  // A fault whose signal is blocked is fatal. Only `abort` unblocks its own.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  std::signal(SIGABRT, SIG_DFL);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  prctl(PR_SET_DUMPABLE, 0);
  lowerLimit(RLIMIT_CPU, 3 + (fileBytes >> 18));
  if (size_t pages = 0; std::ifstream("/proc/self/statm") >> pages)
    lowerLimit(RLIMIT_AS,
               pages * getpagesize() + (size_t(1) << 30) + 256 * fileBytes);
}

[[noreturn]] static void readAndExit(llvm::MemoryBufferRef bytecode,
                                     const DialectRegistry &registry,
                                     bool &hasSurvived) noexcept {
  confine(bytecode.getBufferSize());
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([](Diagnostic &) {});
  parseWithinLimits(bytecode, &context);
  hasSurvived = true;
  _exit(0);
}

static std::chrono::nanoseconds getCpuTime(pid_t process) {
  clockid_t clock;
  timespec time = {};
  if (clock_getcpuclockid(process, &clock) == 0)
    clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) +
         std::chrono::nanoseconds(time.tv_nsec);
}

/// Waits for `child` to end. Kills it, and returns false, once it has not run
/// for `patience`.
static bool awaitEnd(pid_t child, std::chrono::milliseconds patience) {
  constexpr std::chrono::milliseconds kTick(1);
  std::chrono::nanoseconds spent = {}, idle = {};
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    if (idle > patience) {
      kill(child, SIGKILL);
      llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
      return false;
    }
    std::this_thread::sleep_for(kTick);
    std::chrono::nanoseconds now = getCpuTime(child);
    idle = std::exchange(spent, now) == now ? idle + kTick : idle.zero();
  }
  return true;
}

llvm::Error tx::tryReadingBytecode(llvm::MemoryBufferRef file,
                                   const DialectRegistry &registry) {
  if (!isBytecode(file))
    return llvm::Error::success();
  // A program that ignores `SIGCHLD`, or reaps all children, hides the status.
  void *shared = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return llvm::Error::success();
  llvm::scope_exit unmap([&] { munmap(shared, sizeof(bool)); });
  bool &hasSurvived = *static_cast<bool *>(shared);

  // `fork` would run other libraries' handlers, and OpenBLAS's hangs while it
  // multiplies. Without them the child may inherit a lock that is taken. It
  // then sleeps, and another takes its place.
  for (int patience : {100, 200, 400, 800, 1600, 3200}) {
    pid_t child = _Fork();
    if (child == 0)
      readAndExit(file, registry, hasSurvived);
    bool hasEnded =
        child > 0 && awaitEnd(child, std::chrono::milliseconds(patience));
    if (child < 0 || hasSurvived)
      break;
    if (hasEnded)
      return llvm::createStringError(
          file.getBufferIdentifier() +
          ": is damaged or too large: MLIR's reader crashes, hangs or runs out "
          "of memory on it");
  }
  return llvm::Error::success();
}
