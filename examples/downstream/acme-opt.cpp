// An `mlir-opt` with acme, tx and `--tx-check-rewrites`.

#include "Acme.h"
#include "WrongRule.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Check/OptMain.h"
#include "tensor-opt/InitAll.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<acme::AcmeDialect>();
  mlir::tx::registerTxDialects(registry);

  acme::registerAcmeToTxPass();
  acme::registerWrongRulePass();
  mlir::registerTransformsPasses();
  mlir::tx::registerTxPasses();

  return mlir::asMainReturnCode(
      mlir::tx::checkedOptMain(argc, argv, "acme optimizer\n", registry));
}
