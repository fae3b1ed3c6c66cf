// Sums of products.

#ifndef TENSOR_OPT_DIALECT_TX_IR_DENSEOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_DENSEOPS_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_MatmulOp : Tx_InferredOp<"matmul", [SameOperandsAndResultElementType]> {
  let summary = "Matrix product";
  let description = [{
    `result[b.., i, j]` is the sum over `k` of `lhs[b.., i, k] * rhs[b.., k, j]`.
    Integers wrap. Floats are added in any order, in `f32` or wider, and a
    product may be fused with its addition.

    - C1: the operands have one rank, of at least 2.
    - C2: the batch sizes are equal, and so are the two sizes of `k`.

    ```mlir
    %y = tx.matmul %a, %b : tensor<2x?x3xf32>, tensor<2x3x4xf32> -> tensor<2x?x4xf32>
    ```
  }];
  let arguments = (ins Tx_NumberTensor:$lhs, Tx_NumberTensor:$rhs);
  let results = (outs Tx_NumberTensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_DENSEOPS_TD
