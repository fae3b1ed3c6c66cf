// Runs a model on Python's arrays.

#ifndef TENSOR_OPT_PYTHON_CORE_CALLS_H
#define TENSOR_OPT_PYTHON_CORE_CALLS_H

#include "Support.h"

namespace mlir::tx::python {

/// Adds the `run_*` methods, and the types that they take and return.
void bindCalls(nb::module_ &m, nb::class_<Object<TxModel>> &model);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_CALLS_H
