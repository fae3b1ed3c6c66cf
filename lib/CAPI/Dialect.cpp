// Registers the dialect and its passes through MLIR's C API.

#include "tensor-opt-c/Dialect.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/InitAll.h"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Tx, tx, mlir::tx::TxDialect)

void mlirTxRegisterDialects(MlirDialectRegistry registry) {
  mlir::tx::registerTxDialects(*unwrap(registry));
}

void mlirTxRegisterPasses() { mlir::tx::registerTxPasses(); }
