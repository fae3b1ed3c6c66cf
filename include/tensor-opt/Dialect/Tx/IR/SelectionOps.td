// Ops that choose or order elements by their values. Each gives positions, and
// a gather then gives the values, so that a program pays only for what it uses.

#ifndef TENSOR_OPT_DIALECT_TX_IR_SELECTIONOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_SELECTIONOPS_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_SortOp : Tx_PositionOp<"sort"> {
  let summary = "Positions of the elements along an axis, in order of value";
  let description = [{
    The `smallest` or the `largest` comes first, and of equal elements the one
    at the lower position. The two zeros are equal, and NaN is larger than every
    number. Matches PyTorch's stable `argsort`; `tx.gather_elements` gives the
    sorted values.

    - C1: `axis` is an axis of the input.

    ```mlir
    %i = tx.sort largest %x axis 1 : tensor<2x?xf32> -> tensor<2x?xi64>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_OrderAttr:$order, Tx_IntAttr:$axis);
  let assemblyFormat = [{
    `` $order $input `axis` $axis attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_TopKOp : Tx_PositionOp<"top_k"> {
  let summary = "Positions of the k largest or smallest elements along an axis";
  let description = [{
    The first `k` entries of `tx.sort`. Matches the indices of TensorFlow's
    `TopKV2` and ONNX's `TopK`.

    - C1: `axis` is an axis of the input, and the list has one entry, `k`.
    - C2: `k` is in `[0, n]`.

    ```mlir
    %i = tx.top_k largest %x axis 1 to [5] : tensor<2x?xf32> -> tensor<2x5xi64>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Variadic<Index>:$sizes,
      DenseI64ArrayAttr:$static_sizes, Tx_OrderAttr:$order, Tx_IntAttr:$axis);
  let mixedLists = ["Sizes"];
  let builders = [OpBuilder<(ins "Value":$input, "Order":$order, "int64_t":$axis,
      "OpFoldResult":$k)>];
  let assemblyFormat = [{
    `` $order $input `axis` $axis `to` custom<MixedList>($sizes, $static_sizes)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_UniqueOp : Tx_PositionOp<"unique"> {
  let summary = "Numbers the distinct slices along an axis";
  let description = [{
    `result[i]` is the number of slice `i`. Equal slices share a number, and
    numbers count from 0 in order of first appearance, or with `sorted` in the
    ascending, lexicographic order of `tx.sort`. The two zeros are equal, and
    a slice with a NaN equals no other. This is the inverse that every framework's `unique`
    returns; the values, first positions and counts are scatters by it.

    - C1: `axis` is an axis of the input.

    ```mlir
    %n = tx.unique %x axis 0 sorted : tensor<?x2xi32> -> tensor<?xi64>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_IntAttr:$axis, UnitAttr:$sorted);
  let assemblyFormat = [{
    $input `axis` $axis (`sorted` $sorted^)? attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_NonzeroOp : Tx_SearchOp<"nonzero"> {
  let summary = "Positions of the true elements";
  let description = [{
    A row for each true element, in row-major order, with its index on each
    axis. Matches TensorFlow's `Where` and PyTorch's `nonzero`; ONNX's `NonZero`
    is its transpose.

    ```mlir
    %i = tx.nonzero %mask : tensor<4x?xi1> -> tensor<?x2xi64>
    ```
  }];
  let arguments = (ins Tx_BoolTensor:$input);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def Tx_NmsOp : Tx_SearchOp<"nms"> {
  let summary = "Greedy non-maximum suppression";
  let description = [{
    For each batch entry and class, visits the boxes in the order of
    `tx.sort largest` on their scores, and keeps a box unless its IoU with a
    kept one exceeds `iou_threshold`, until `limit` are kept. With `above`, only
    boxes whose score exceeds it are visited. The result has a row
    `(batch, class, box)` for each kept box: by batch, then class, then visit.

    A box is two corners, `[a1, b1, a2, b2]`. With `sort_corners` (TensorFlow,
    ONNX) either may come first; without it (torchvision) a flipped box overlaps
    nothing. `IoU = f32{inter / (area1 + area2 - inter)}`, or in `f64` for `f64`
    boxes, and is 0 where `inter` is not positive. Both thresholds are compared
    exactly, in `f64`.

    - C1: `boxes` is `batch x n x 4`, and `scores` is `batch x classes x n`.
    - C2: `limit` is not negative.

    ```mlir
    %kept = tx.nms %boxes, %scores limit %k iou %t above %least sort_corners
        : tensor<1x?x4xf32>, tensor<1x80x?xf32> -> tensor<?x3xi64>
    ```
  }];
  let arguments = (ins Tx_FloatTensor:$boxes, Tx_FloatTensor:$scores, Index:$limit,
      F64:$iou_threshold, Optional<F64>:$score_threshold, UnitAttr:$sort_corners);
  let assemblyFormat = [{
    $boxes `,` $scores `limit` $limit `iou` $iou_threshold (`above` $score_threshold^)?
    (`sort_corners` $sort_corners^)? attr-dict `:` type($boxes) `,` type($scores) `->` type($result)
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_SELECTIONOPS_TD
