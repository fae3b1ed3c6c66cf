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

def Tx_GatherNdOp : Tx_InferredOp<"gather_nd"> {
  let summary = "Picks slices by tuples of indices";
  let description = [{
    `result[b.., i.., q..] = input[b.., indices[b.., i.., :], q..]`, where `b..`
    are the first `batch_dims` axes of both operands. The last size of `indices`
    is the depth. Matches TensorFlow's `GatherNd`, and with `wrap_negative`
    ONNX's `GatherND` and PyTorch's indexing.

    - C1: `batch_dims` is in `[0, rank of indices)`, and the batch sizes are
      equal.
    - C2: the depth is static, and at most the number of the input's other axes.
    - C3: every index is in `[0, n)`, or with `wrap_negative` in `[-n, n)`,
      even if the result is empty.

    ```mlir
    %y = tx.gather_nd %x[%i] wrap_negative : tensor<5x9x3xf32>, tensor<?x2xi64> -> tensor<?x3xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_IndexTensor:$indices,
      DefaultValuedAttr<Tx_IntAttr, "0">:$batch_dims, UnitAttr:$wrap_negative);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $input `[` $indices `]`
    oilist(`batch_dims` $batch_dims | `wrap_negative` $wrap_negative)
    attr-dict `:` type($input) `,` type($indices) `->` type($result)
  }];
}

def Tx_GatherElementsOp : Tx_InferredOp<"gather_elements"> {
  let summary = "Picks each element along an axis by its own index";
  let description = [{
    `result[p] = input[p with p[axis] := indices[p]]`, in the shape of
    `indices`. Matches PyTorch's `gather`, and with `wrap_negative` ONNX's
    `GatherElements`.

    - C1: the operands have one rank, and `axis` is one of their axes.
    - C2: on the other axes `indices` is no larger than the input.
    - C3: every index is in `[0, n)`, or with `wrap_negative` in `[-n, n)`.

    ```mlir
    %y = tx.gather_elements %x[%i] axis 1 : tensor<2x9xf32>, tensor<2x4xi64> -> tensor<2x4xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_IndexTensor:$indices,
      Tx_IntAttr:$axis, UnitAttr:$wrap_negative);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $input `[` $indices `]` `axis` $axis (`wrap_negative` $wrap_negative^)?
    attr-dict `:` type($input) `,` type($indices) `->` type($result)
  }];
}

def Tx_ScatterNdOp : Tx_InferredOp<"scatter_nd", [
  AllElementTypesMatch<["input", "updates"]>
]> {
  let summary = "Updates slices by tuples of indices";
  let description = [{
    The input, after `input[indices[i.., :], q..] = combiner(old, updates[i.., q..])`
    for each `i..` in row-major order. So under `replace` the last of repeated
    indices wins. Each step is that of `tx.add`, `tx.mul`, `tx.min` or `tx.max`;
    on `i1`, `sum` and `max` are or, and `prod` and `min` are and. Matches
    TensorFlow's `TensorScatterUpdate` and its siblings, and with
    `wrap_negative` ONNX's `ScatterND` and PyTorch's `index_put`.

    - C1: the last size of `indices`, the depth, is static and at most the
      input's rank.
    - C2: `updates` has the other sizes of `indices`, then the input's sizes
      past the depth.
    - C3: every index is in `[0, n)`, or with `wrap_negative` in `[-n, n)`,
      even if `updates` is empty.

    ```mlir
    %y = tx.scatter_nd sum %x[%i], %u : tensor<5x3xf32>, tensor<?x1xi64>, tensor<?x3xf32> -> tensor<5x3xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_IndexTensor:$indices, Tx_Tensor:$updates,
      Tx_CombinerAttr:$combiner, UnitAttr:$wrap_negative);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    `` $combiner $input `[` $indices `]` `,` $updates (`wrap_negative` $wrap_negative^)?
    attr-dict `:` type($input) `,` type($indices) `,` type($updates) `->` type($result)
  }];
}

def Tx_ScatterElementsOp : Tx_InferredOp<"scatter_elements", [
  AllElementTypesMatch<["input", "updates"]>
]> {
  let summary = "Updates elements along an axis, each by its own index";
  let description = [{
    The input, after `input[p with p[axis] := indices[p]] = combiner(old, updates[p])`
    for each `p` in row-major order, with the combiners of `tx.scatter_nd`.
    Matches PyTorch's `scatter` and `scatter_reduce`, and with `wrap_negative`
    ONNX's `ScatterElements`.

    - C1: the operands have one rank, and `axis` is one of their axes.
    - C2: `updates` has the sizes of `indices`, which on the other axes are no
      larger than the input's.
    - C3: every index is in `[0, n)`, or with `wrap_negative` in `[-n, n)`.

    ```mlir
    %y = tx.scatter_elements replace %x[%i], %u axis 1
        : tensor<2x9xf32>, tensor<2x4xi64>, tensor<2x4xf32> -> tensor<2x9xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_IndexTensor:$indices, Tx_Tensor:$updates,
      Tx_CombinerAttr:$combiner, Tx_IntAttr:$axis, UnitAttr:$wrap_negative);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    `` $combiner $input `[` $indices `]` `,` $updates `axis` $axis
    (`wrap_negative` $wrap_negative^)?
    attr-dict `:` type($input) `,` type($indices) `,` type($updates) `->` type($result)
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
