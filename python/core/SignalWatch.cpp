// Puts a handler of SIGINT in front of Python's.

#include "SignalWatch.h"

#include "tensor-opt-c/Compiler.h"

#include <atomic>
#include <csignal>
#include <sys/syscall.h>
#include <unistd.h>

namespace mlir::tx::python {

static struct sigaction pythonsAction;
static std::atomic<bool> hasSignalCome;

static void noteSignal(int number, siginfo_t *info, void *context) {
  if (pythonsAction.sa_flags & SA_SIGINFO)
    pythonsAction.sa_sigaction(number, info, context);
  else
    pythonsAction.sa_handler(number);
  hasSignalCome = true;
}

/// Python raises `KeyboardInterrupt` in the main thread alone.
static bool startWatching() {
  struct sigaction action;
  if (syscall(SYS_gettid) != getpid() ||
      sigaction(SIGINT, nullptr, &action) != 0 ||
      action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
    return false;
  // The child of another thread's fork has inherited ours.
  if (action.sa_sigaction != noteSignal)
    pythonsAction = action;
  hasSignalCome = false;
  action.sa_sigaction = noteSignal;
  action.sa_flags |= SA_SIGINFO;
  return sigaction(SIGINT, &action, nullptr) == 0;
}

SignalWatch::SignalWatch() { txSetInterruptCheck(check, this); }

SignalWatch::~SignalWatch() {
  txSetInterruptCheck(nullptr, nullptr);
  if (state == Watching || state == Interrupted)
    sigaction(SIGINT, &pythonsAction, nullptr);
}

bool SignalWatch::check(void *watch) {
  State &state = static_cast<SignalWatch *>(watch)->state;
  if (state == Unasked)
    state = startWatching() ? Watching : Off;
  if (state == Watching && hasSignalCome)
    state = Interrupted;
  return state == Interrupted;
}

} // namespace mlir::tx::python
