// Ops that combine the elements along axes.

#ifndef TENSOR_OPT_DIALECT_TX_IR_REDUCTIONOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_REDUCTIONOPS_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_ReduceOp : Tx_InferredOp<"reduce"> {
  let summary = "Combines all elements along some axes";
  let description = [{
    The result lacks `axes`. `min` and `max` are those of `tx.min` and `tx.max`,
    so a NaN wins; on `i1` they are all and any. Integers wrap. Floats are added
    and multiplied in any order, in `f32` or wider, and rounded once. An empty
    axis gives the combiner's identity: 0, 1, or the type's greatest or least
    value, which for floats is an infinity. Every sum starts from that +0, so
    none is -0.

    - C1: `axes` are distinct axes of the input.
    - C2: the combiner is not `replace`, and for `i1` it is `min` or `max`.

    ```mlir
    %y = tx.reduce sum %x axes [0, 2] : tensor<2x?x4xf32> -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_CombinerAttr:$combiner, DenseI64ArrayAttr:$axes);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    `` $combiner $input `axes` $axes attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_ArgReduceOp : Tx_PositionOp<"arg_reduce"> {
  let summary = "Position of the largest or smallest element along an axis";
  let description = [{
    The result lacks `axis`. Of equal elements the first wins, or with `last`
    the last; the two zeros are equal. A NaN beats every number, as in PyTorch's
    `argmax` and `argmin`. With `skip_nan`, as in TensorFlow's, it loses to every
    number.

    - C1: `axis` is an axis of the input.
    - C2: it is not empty.

    ```mlir
    %i = tx.arg_reduce largest %x axis 1 : tensor<2x21x8xf32> -> tensor<2x8xi64>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_OrderAttr:$order, Tx_IntAttr:$axis,
      UnitAttr:$last, UnitAttr:$skip_nan);
  let assemblyFormat = [{
    `` $order $input `axis` $axis oilist(`last` $last | `skip_nan` $skip_nan)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_ScanOp : Tx_InferredOp<"scan"> {
  let summary = "Running reduction along an axis";
  let description = [{
    `result[i]` combines the elements 0 to `i`, as `tx.reduce` does. `exclusive`
    leaves out element `i`, and `reverse` starts from the far end. Matches
    `CumSum` and `CumProd`.

    - C1: `axis` is an axis of the input.
    - C2: the combiner is not `replace`.

    ```mlir
    %y = tx.scan sum %x axis 0 exclusive : tensor<?xi32>
    ```
  }];
  let arguments = (ins Tx_NumberTensor:$input, Tx_CombinerAttr:$combiner,
      Tx_IntAttr:$axis, UnitAttr:$exclusive, UnitAttr:$reverse);
  let results = (outs Tx_NumberTensor:$result);
  let assemblyFormat = [{
    `` $combiner $input `axis` $axis oilist(`exclusive` $exclusive | `reverse` $reverse)
    attr-dict `:` custom<UniformTypes>(type($result), type($input))
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_REDUCTIONOPS_TD
