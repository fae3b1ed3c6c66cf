// `mlir-opt` with the tx dialect and its passes.

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tensor-opt/Check/OptMain.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Codegen/Passes.h"
#include "tensor-opt/Conversion/Passes.h"
#include "tensor-opt/Dialect/Tx/Analysis/ValueBounds.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "llvm/Support/TargetSelect.h"

int main(int argc, char **argv) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  registry.insert<mlir::tx::TxDialect>();
  mlir::tx::registerValueBoundsOpInterfaceExternalModels(registry);
  mlir::registerAllPasses();
  mlir::tx::registerTxTransformsPasses();
  mlir::tx::registerTxConversionPasses();
  mlir::tx::registerTxCodegenPasses();
  mlir::tx::registerCpuPipeline();
  mlir::tx::registerTxGpuPasses();
  mlir::tx::registerGpuPipeline();
  return mlir::asMainReturnCode(
      mlir::tx::checkedOptMain(argc, argv, "tensor-opt optimizer\n", registry));
}
