// `mlir-opt` with the tx dialect and its passes.

#include "Tools.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tensor-opt/Check/OptMain.h"
#include "tensor-opt/InitAll.h"
#include "llvm/Support/TargetSelect.h"

int mlir::tx::tensorOptMain(int argc, char **argv) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::tx::registerTxDialects(registry);
  mlir::registerAllPasses();
  mlir::tx::registerTxPasses();
  return mlir::asMainReturnCode(
      mlir::tx::checkedOptMain(argc, argv, "tensor-opt optimizer\n", registry));
}
