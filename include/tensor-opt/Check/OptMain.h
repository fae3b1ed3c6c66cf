// Gives any `mlir-opt`-like tool the flag `--tx-check-rewrites`.

#ifndef TENSOR_OPT_CHECK_OPTMAIN_H
#define TENSOR_OPT_CHECK_OPTMAIN_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Support/LLVM.h"

namespace mlir::tx {

/// Call this in place of `MlirOptMain`.
LogicalResult checkedOptMain(int argc, char **argv, StringRef toolName,
                             DialectRegistry &registry);

} // namespace mlir::tx

#endif // TENSOR_OPT_CHECK_OPTMAIN_H
