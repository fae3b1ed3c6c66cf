// `mlir-lsp-server` with the tx dialect.

#include "InputGuard.h"
#include "Tools.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "tensor-opt/InitAll.h"
#include "llvm/Support/LogicalResult.h"

int mlir::tx::tensorLspServerMain(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerTxDialects(registry);
  InputGuard guard(registry);
  return failed(MlirLspServerMain(argc, argv, registry));
}
