// Runs code in a child process, so that a crash is one more kind of fault.

#include "Isolate.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// The second catches a deadlock.
static constexpr int kCpuSeconds = 120;
static constexpr int kWallSeconds = 1200;

namespace {
struct Outcome {
  bool hasReturned;
  std::optional<Fault::Kind> kind;
  char message[2048];
};
} // namespace

void *test::allocateShared(size_t bytes) {
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    llvm::reportFatalUsageError("cannot map memory");
  return memory;
}

void test::restartTimeLimit() {
  itimerval limit = {.it_interval = {}, .it_value = {kCpuSeconds, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  alarm(kWallSeconds);
}

std::optional<Fault>
test::runIsolated(function_ref<std::optional<Fault>()> work) {
  static void *shared = allocateShared(sizeof(Outcome));
  Outcome &outcome = *new (shared) Outcome();
  pid_t child = fork();
  if (child < 0)
    llvm::reportFatalUsageError("cannot start a process");
  if (child == 0) {
    restartTimeLimit();
    if (std::optional<Fault> fault = work()) {
      outcome.kind = fault->kind;
      fault->message.copy(outcome.message, sizeof(outcome.message) - 1);
    }
    outcome.hasReturned = true;
    _exit(0);
  }

  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (outcome.kind)
    return Fault{*outcome.kind, outcome.message};
  if (outcome.hasReturned)
    return std::nullopt;
  if (!WIFSIGNALED(status))
    return Fault{Fault::Kind::Crash, "the process exits"};
  if (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM)
    return Fault{Fault::Kind::Timeout, "there is no end"};
  return Fault{Fault::Kind::Crash,
               std::string("crash: ") + strsignal(WTERMSIG(status))};
}
