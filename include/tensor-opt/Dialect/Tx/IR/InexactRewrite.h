// The mark of a rewrite that may change rounding.

#ifndef TENSOR_OPT_DIALECT_TX_IR_INEXACTREWRITE_H
#define TENSOR_OPT_DIALECT_TX_IR_INEXACTREWRITE_H

#include "mlir/IR/Action.h"

namespace mlir::tx {

/// `--tx-check-rewrites` does not compare its bits, and a debug counter can
/// skip it. Its one IR unit is an op of the function that it changes.
struct InexactRewriteAction : tracing::ActionImpl<InexactRewriteAction> {
  using ActionImpl::ActionImpl;
  // NOLINTNEXTLINE(readability-identifier-naming)
  static constexpr StringLiteral tag = "tx-inexact-rewrite";
};

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_IR_INEXACTREWRITE_H
