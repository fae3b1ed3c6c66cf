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

def RefineShapesPass : Pass<"tx-refine-shapes", "::mlir::ModuleOp"> {
  let summary = "Pin input shapes, and make types as static as they can be";
  let description = [{
    Pins the given inputs of the entry function, runs `--tx-simplify`, and gives
    each op every size that is known. A function that nothing calls also gets
    the refined result types. An op that must fail with the pinned shapes is an
    error.

    ```sh
    tensor-opt model.mlir --tx-refine-shapes='shape=image=1x3x?x?,arg1=4'
    ```
  }];
  let options = [
    ListOption<"shapes", "shape", "std::string",
               "NAME=1x3x?x?, where NAME is an input's tx.name, or else argN">,
    Option<"entry", "entry", "std::string", "",
           "The function to pin; by default @main, or the only public one">
  ];
  let dependentDialects = ["::mlir::tx::TxDialect"];
}

def FoldWeightsPass : Pass<"tx-fold-weights", "::mlir::ModuleOp"> {
  let summary = "Compute what depends on constants alone, and fold scales into weights";
  let description = [{
  }];
  let dependentDialects = ["::mlir::tx::TxDialect"];
}

def KeepLayoutPass : Pass<"tx-keep-layout", "::mlir::ModuleOp"> {
  let summary = "Keep channels last from one layer to the next";
  let description = [{
  }];
  let dependentDialects = ["::mlir::tx::TxDialect"];
}

#endif // TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_TD
