// The limit on the work that compiling spends on one op's constant result.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_FOLDCOST_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_FOLDCOST_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::tx::detail {

/// Whether `op` has too many terms to evaluate, which
/// small operands do not rule out. Its shapes must be static.
bool hasTooManyTerms(Operation *op);

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_FOLDCOST_H
