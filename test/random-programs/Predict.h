// What compiled code may give for a whole function.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_PREDICT_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_PREDICT_H

#include "Estimate.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tx::test {

/// Nothing if the interpreter fails, the run is too costly, or some op has no
/// estimate.
std::optional<SmallVector<Estimate>> predict(func::FuncOp function,
                                             ArrayRef<Estimate> inputs);
std::optional<SmallVector<Estimate>> predict(func::FuncOp function,
                                             ArrayRef<Tensor> inputs);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_PREDICT_H
