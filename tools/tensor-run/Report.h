// What tensor-run prints.

#ifndef TENSOR_OPT_TOOLS_TENSOR_RUN_REPORT_H
#define TENSOR_OPT_TOOLS_TENSOR_RUN_REPORT_H

#include "tensor-opt/Compiler/Profile.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::tx {

/// Prints the type and the first elements: `2x3xf32 [0, 0.5, 1, ...]`.
void printSummary(const Tensor &tensor, llvm::raw_ostream &os);

/// Prints a row for each kernel, with the best of `calls` of the model.
void printProfile(const Profile &profile, size_t calls, llvm::raw_ostream &os);

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_TENSOR_RUN_REPORT_H
