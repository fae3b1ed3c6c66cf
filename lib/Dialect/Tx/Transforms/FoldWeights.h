// The two steps of `--tx-fold-weights`.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_FOLDWEIGHTS_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_FOLDWEIGHTS_H

#include "mlir/IR/Operation.h"

namespace mlir::tx::detail {

/// No constant grows beyond this, which stays in a core's cache.
inline constexpr int64_t kMaxGrownElements = int64_t(1) << 18;

/// Replaces by constants what depends on constants alone, and returns their
/// attributes. Leaves the ops that become unused.
SmallVector<Attribute> precomputeConstants(Operation *root);

/// Folds per-channel scales into the weights of the products that they follow,
/// and calls `onReplaced` with each attribute that a constant gives up.
void foldScales(Operation *root, function_ref<void(Attribute)> onReplaced);

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_FOLDWEIGHTS_H
