// Lets Ctrl-C stop a call of the C API.

#ifndef TENSOR_OPT_PYTHON_CORE_SIGNALWATCH_H
#define TENSOR_OPT_PYTHON_CORE_SIGNALWATCH_H

#include <cstdint>

namespace mlir::tx::python {

/// Is this thread's interrupt check for as long as it lives. Python's own
/// handler still gets the signal. Needs no GIL, which a thread that forks would
/// hold while it waits for the call.
class SignalWatch {
public:
  SignalWatch();
  SignalWatch(const SignalWatch &) = delete;
  SignalWatch &operator=(const SignalWatch &) = delete;
  ~SignalWatch();

  bool hasInterrupted() const { return state == Interrupted; }

private:
  /// Only long work asks, so a call of compiled code costs no system call.
  enum State : uint8_t { Unasked, Off, Watching, Interrupted };

  static bool check(void *watch);

  State state = Unasked;
};

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_SIGNALWATCH_H
