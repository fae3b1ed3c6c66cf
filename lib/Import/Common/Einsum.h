// Einstein's notation, as transposes and matrix products.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_EINSUM_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_EINSUM_H

#include "GraphBuilder.h"

namespace mlir::tx {

struct EinsumOptions {
  /// As in PyTorch, an axis with a letter broadcasts too, and an ellipsis that
  /// the result lacks is summed.
  bool isLenient = false;
  /// The positions of the two operands that each step multiplies. Their product
  /// becomes the last operand. Without a path the order is from left to right.
  ArrayRef<int64_t> path = {};
};

/// NumPy's `einsum`, of numbers of one type.
Value einsum(GraphBuilder &b, StringRef equation, ArrayRef<Value> operands,
             const EinsumOptions &options = {});

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_EINSUM_H
