// Tells upstream's value-bounds analysis the sizes of the ops' results.

#ifndef TENSOR_OPT_DIALECT_TX_ANALYSIS_VALUEBOUNDS_H
#define TENSOR_OPT_DIALECT_TX_ANALYSIS_VALUEBOUNDS_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::tx {

void registerValueBoundsOpInterfaceExternalModels(DialectRegistry &registry);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_ANALYSIS_VALUEBOUNDS_H
