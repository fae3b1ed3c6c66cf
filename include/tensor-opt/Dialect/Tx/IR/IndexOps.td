// Ops that take indices from a tensor.

#ifndef TENSOR_OPT_DIALECT_TX_IR_INDEXOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_INDEXOPS_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_GatherOp : Tx_InferredOp<"gather"> {
  let summary = "Picks slices along an axis by index";
  let description = [{
    `result[b.., p.., i.., q..] = input[b.., p.., indices[b.., i..], q..]`,
    where `b..` are the first `batch_dims` axes of both operands and the index
    stands at `axis`. Matches TensorFlow's `GatherV2` and PyTorch's
    `index_select`, and with `wrap_negative` ONNX's `Gather`.

    - C1: `axis` is an axis of the input, and `batch_dims` is at most `axis`
      and the rank of `indices`.
    - C2: the batch sizes are equal.
    - C3: every index is in `[0, n)`, or with `wrap_negative` in `[-n, n)`,
      even if the result is empty.

    ```mlir
    %y = tx.gather %x[%i] axis 1 batch_dims 1 : tensor<2x9x3xf32>, tensor<2x4xi64> -> tensor<2x4x3xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_IndexTensor:$indices,
      Tx_IntAttr:$axis, DefaultValuedAttr<Tx_IntAttr, "0">:$batch_dims,
      UnitAttr:$wrap_negative);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $input `[` $indices `]` `axis` $axis
    oilist(`batch_dims` $batch_dims | `wrap_negative` $wrap_negative)
    attr-dict `:` type($input) `,` type($indices) `->` type($result)
  }];
}

def Tx_InvertPermutationOp : Tx_InferredOp<"invert_permutation"> {
  let summary = "Inverse of a permutation vector";
  let description = [{
    `result[input[i]] = i`, so `[2, 0, 1]` gives `[1, 2, 0]`. Matches
    TensorFlow's `InvertPermutation`.

    - C1: the input has rank 1.
    - C2: it holds each of `0` to `n-1` once.

    ```mlir
    %q = tx.invert_permutation %p : tensor<3xi64>
    ```
  }];
  let arguments = (ins Tx_IndexTensor:$input);
  let results = (outs Tx_IndexTensor:$result);
  let assemblyFormat = [{
    $input attr-dict `:` custom<UniformTypes>(type($result), type($input))
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_INDEXOPS_TD
