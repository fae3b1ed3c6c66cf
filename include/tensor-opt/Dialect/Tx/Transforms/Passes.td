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
    Replaces the ops that depend on constants alone by the interpreter's values,
    at sizes that `--canonicalize` leaves alone. Large results are
    `dense_resource` blobs. It keeps an op that fails, a broadcast, tile or iota,
    a result that has both more than 2^18 elements and more than the constants
    that it is computed from, and a product or pool of more than 2^24 terms.

    It then folds constant scales and shifts for each channel, such as a batch
    norm, into the `tx.conv` or `tx.matmul` that they follow:

        (conv(x, w) + a) * s + b  ->  conv(x, w * s) + (a * s + b)

    That changes rounding, and may change the sign of a zero. It is done for `f32`
    and `f64`, if all readers of `w` have the same scale, no weight underflows,
    no constant is huge, and all stays finite.
  }];
  let options = [
    Option<"scales", "scales", "bool", "true",
           "Fold scales into weights; without that, the pass is bit-exact">
  ];
  let dependentDialects = ["::mlir::tx::TxDialect"];
}

def KeepLayoutPass : Pass<"tx-keep-layout", "::mlir::ModuleOp"> {
  let summary = "Keep channels last from one layer to the next";
  let description = [{
    In each function that has a `tx.conv` or a `tx.pool`, chooses the order in
    which every op stores its result, so that few elements are transposed. An
    op takes the order of its operands, unless its users want another that is
    cheaper to reach before it, as before an enlargement. A pool or a sampler
    never gives up channels last. Arguments, results and the values that a
    branch or a loop yields keep their order.

    It takes linear time, and keeps every bit of the results but for the order
    of a float sum. Run `--canonicalize` first, for `tx.strided_slice`.
  }];
  let dependentDialects = ["::mlir::tx::TxDialect"];
}

#endif // TENSOR_OPT_DIALECT_TX_TRANSFORMS_PASSES_TD
