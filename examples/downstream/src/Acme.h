// The `acme` dialect, and its way down to `tx`.

#ifndef ACME_H
#define ACME_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"

#include "Dialect.h.inc"

#define GET_OP_CLASSES
#include "Ops.h.inc"

namespace acme {

/// Registers `--convert-acme-to-tx`.
void registerAcmeToTxPass();

} // namespace acme

#endif // ACME_H
