// Isolates the body of a function that was written with its caller's values.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_CAPTURE_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_CAPTURE_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::tx {

/// Turns the values that `function` uses from outside into further parameters,
/// constants aside, and returns them.
SmallVector<Value> captureOuterValues(FunctionOpInterface function);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_CAPTURE_H
