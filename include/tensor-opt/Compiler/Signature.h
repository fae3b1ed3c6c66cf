// What a model takes and returns.

#ifndef TENSOR_OPT_COMPILER_SIGNATURE_H
#define TENSOR_OPT_COMPILER_SIGNATURE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tensor-opt/Import/Options.h"

#include <vector>

namespace mlir::tx {

/// Scalars have rank 0 here.
struct Signature {
  /// Fails unless `entry` takes and returns only ranked tensors and scalars of
  /// our element types.
  static FailureOr<Signature> get(func::FuncOp entry);

  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> results;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_SIGNATURE_H
