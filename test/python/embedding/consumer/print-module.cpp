// Parses its argument with nothing but the dialect's library, and prints it.

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

int main(int argc, char **argv) {
  mlir::MLIRContext context;
  context.loadDialect<mlir::tx::TxDialect>();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(argv[1], &context);
  if (!module)
    return 1;
  module->print(llvm::outs());
}
