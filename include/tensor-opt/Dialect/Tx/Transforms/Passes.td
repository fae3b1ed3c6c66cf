#ifndef TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_TD
#define TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SimplifyPass : Pass<"tx-simplify"> {
  let summary = "Rewrite tx programs to their simplest form";
  let description = [{
    Runs canonicalization, CSE and the rules that weigh costs or several users,
    until nothing changes. It keeps every bit of a valid program's results, and
    never raises the bytes that ops other than `tx.reshape` write.
  }];
  let dependentDialects = ["::mlir::tx::TxDialect"];
}

#endif // TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_TD
