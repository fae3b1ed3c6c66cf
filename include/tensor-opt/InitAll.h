// Registers everything that a tool needs in order to read and compile tx.

#ifndef TENSOR_OPT_INITALL_H
#define TENSOR_OPT_INITALL_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::tx {

/// Adds tx, the upstream dialects that our passes read or create, and the
/// external models that they rely on. `registry` may have any of them already.
void registerTxDialects(DialectRegistry &registry);

/// Makes all our passes and pipelines available by name. Further calls do
/// nothing.
void registerTxPasses();

} // namespace mlir::tx

#endif // TENSOR_OPT_INITALL_H
