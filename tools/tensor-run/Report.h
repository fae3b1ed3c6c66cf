// What tensor-run prints.

#ifndef TENSOR_OPT_TOOLS_TENSOR_RUN_REPORT_H
#define TENSOR_OPT_TOOLS_TENSOR_RUN_REPORT_H

#include "mlir/IR/Diagnostics.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// Keeps a context's first error, since later ones follow from it.
class FirstError {
public:
  /// An error whose location names no file is put down to `modelPath`.
  FirstError(MLIRContext *context, StringRef modelPath);

  /// For use after a failure.
  llvm::Error take() const;

private:
  std::string modelPath;
  std::string message;
  ScopedDiagnosticHandler handler;
};

/// Prints the type and the first elements: `2x3xf32 [0, 0.5, 1, ...]`.
void printSummary(MLIRContext *context, const Tensor &tensor, raw_ostream &os);

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_TENSOR_RUN_REPORT_H
