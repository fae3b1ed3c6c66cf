// Ownership, errors and the GIL around calls of the C API.

#ifndef TENSOR_OPT_PYTHON_CORE_SUPPORT_H
#define TENSOR_OPT_PYTHON_CORE_SUPPORT_H

#include "SignalWatch.h"

#include "tensor-opt-c/Compiler.h"

#include <nanobind/nanobind.h>

#include <memory>
#include <new>
#include <string_view>

namespace mlir::tx::python {

namespace nb = nanobind;

struct Destroyer {
  void operator()(TxError *error) const { txErrorDestroy(error); }
  void operator()(TxSource *source) const { txSourceDestroy(source); }
  void operator()(TxOptions *options) const { txOptionsDestroy(options); }
  void operator()(TxModule *module) const { txModuleDestroy(module); }
  /// Without the GIL, since it may wait for another thread's `save`.
  void operator()(TxModel *model) const;
  void operator()(TxResults *results) const { txResultsDestroy(results); }
};

template <typename T>
using Owned = std::unique_ptr<T, Destroyer>;

/// For a function that returns null if memory runs out.
template <typename T>
Owned<T> own(T *object) {
  if (!object)
    throw std::bad_alloc();
  return Owned<T>(object);
}

/// What a Python object holds of the C API.
template <typename T>
struct Object {
  T *get() const { return owned.get(); }

  Owned<T> owned;
};

/// A model's names, and so our messages, need not be UTF-8.
nb::str decode(std::string_view text);

/// Raises `tensor_opt.Error`.
[[noreturn]] void raiseError(std::string_view message);

/// Has each lack of memory in the extension raise that too.
void translateOutOfMemory();

/// Raises `error`, if there is one.
void check(TxError *error);

/// Lets other Python threads run for as long as it lives.
class GilRelease {
public:
  GilRelease() : state(PyEval_SaveThread()) {}
  GilRelease(const GilRelease &) = delete;
  GilRelease &operator=(const GilRelease &) = delete;
  ~GilRelease();

private:
  PyThreadState *state;
};

/// Calls a function of the C API without the GIL, and raises its error. After
/// Ctrl-C it starts again, unless Python's handler raises.
template <typename Function, typename... Args>
void call(Function function, Args... args) {
  while (true) {
    bool wasInterrupted = false;
    Owned<TxError> error([&] {
      GilRelease release;
      SignalWatch watch;
      TxError *outcome = function(args...);
      wasInterrupted = watch.hasInterrupted();
      return outcome;
    }());
    if (!error || !wasInterrupted) {
      check(error.release());
      return;
    }
    if (PyErr_CheckSignals() != 0)
      throw nb::python_error();
  }
}

/// The same for a function that hands out a `T`.
template <typename T, typename Function, typename... Args>
Owned<T> create(Function function, Args... args) {
  T *object = nullptr;
  call(function, args..., &object);
  return Owned<T>(object);
}

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_SUPPORT_H
