// Errors, and what lets a daemon thread be in our code when Python exits.

#include "Support.h"

#include <unistd.h>

/// The linker sends this module's registrations of static destructors here, so
/// that none runs: LLVM's would pull its tables from under a daemon thread.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage)
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) {
  return 0;
}

namespace mlir::tx::python {

nb::str decode(std::string_view text) {
  PyObject *decoded = PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (!decoded)
    throw std::bad_alloc();
  return nb::steal<nb::str>(decoded);
}

static void setError(std::string_view message) {
  PyErr_Clear();
  nb::object type = nb::module_::import_("tensor_opt._errors").attr("Error");
  PyErr_SetObject(type.ptr(), decode(message).ptr());
}

void raiseError(std::string_view message) {
  setError(message);
  throw nb::python_error();
}

void translateOutOfMemory() {
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::bad_alloc &) {
          setError("out of memory");
        }
      });
}

void check(TxError *error) {
  if (Owned<TxError> owned{error})
    raiseError(txErrorGetMessage(error));
}

void Destroyer::operator()(TxModel *model) const {
  GilRelease release;
  txModelDestroy(model);
}

GilRelease::~GilRelease() {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Python is exiting, and ends this thread by unwinding it. That would abort
    // the process, so the thread waits for the end instead.
    while (true)
      pause();
  }
}

} // namespace mlir::tx::python
