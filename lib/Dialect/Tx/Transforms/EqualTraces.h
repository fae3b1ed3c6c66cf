// Finds the identities that no algebra shows, by running ops on an iota.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_EQUALTRACES_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_EQUALTRACES_H

#include "mlir/IR/Operation.h"

namespace mlir::tx {

/// Replaces each small, static op under `root` that only copies elements, if an
/// earlier value holds the same ones in the same order. Returns whether it
/// replaced any.
bool reuseEqualTraces(Operation *root);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_EQUALTRACES_H
