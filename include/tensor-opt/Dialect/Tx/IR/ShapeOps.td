// Ops that create tensors, or move elements without looking at them.

#ifndef TENSOR_OPT_DIALECT_TX_IR_SHAPEOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_SHAPEOPS_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_ConstantOp : Tx_Op<"constant", [
  ConstantLike, Pure, AllTypesMatch<["value", "result"]>
]> {
  let summary = "Constant tensor";
  let description = [{
    The elements are `dense` or a `dense_resource`.

    ```mlir
    %c = tx.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xui8>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Tx_IotaOp : Tx_TensorOp<"iota"> {
  let summary = "Indices along one axis";
  let description = [{
    `result[p] = p[axis]`, converted from `i64` as by `tx.cast`.

    - C1: `axis` is an axis of the result.
    - C2: no size is negative.

    ```mlir
    %i = tx.iota [%n, 4] axis 1 : tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_sizes,
                       Tx_IntAttr:$axis);
  let results = (outs Tx_NumberTensor:$result);
  let mixedLists = ["Sizes"];
  let builders = [OpBuilder<(ins "Type":$elementType,
      "ArrayRef<OpFoldResult>":$sizes, "int64_t":$axis)>];
  let assemblyFormat = [{
    custom<MixedList>($sizes, $static_sizes) `axis` $axis attr-dict
    `:` type($result)
  }];
}

def Tx_ReshapeOp : Tx_InferredOp<"reshape"> {
  let summary = "Same elements in row-major order, under other sizes";
  let description = [{
    Sizes are literal: importers resolve the frameworks' `-1` and copying `0`.
    Squeeze, unsqueeze and flatten are reshapes.

    - C1: no size is negative.
    - C2: the result has as many elements as the input.

    ```mlir
    %y = tx.reshape %x to [%n, 6] : tensor<?x2x3xf32> -> tensor<?x6xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$static_sizes);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Sizes"];
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$sizes)>];
  let assemblyFormat = [{
    $input `to` custom<MixedList>($sizes, $static_sizes) attr-dict
    `:` type($input) `->` type($result)
  }];
}

def Tx_TransposeOp : Tx_InferredOp<"transpose"> {
  let summary = "Reorders axes";
  let description = [{
    Axis `k` of the result is axis `permutation[k]` of the input.

    - C1: `permutation` holds each axis of the input once.

    ```mlir
    %y = tx.transpose %x [2, 0, 1] : tensor<4x5x3xui8> -> tensor<3x4x5xui8>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $input $permutation attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_BroadcastOp : Tx_InferredOp<"broadcast"> {
  let summary = "Repeats along new axes and axes of size 1";
  let description = [{
    Axis `k` of the input becomes axis `axes[k]` of the result. An input axis
    whose size is 1, statically or at run time, is repeated.

    - C1: `axes` is increasing, and has one axis of the result for each axis of
      the input.
    - C2: no size is negative.
    - C3: each input size is 1 or the size that it becomes.

    ```mlir
    %y = tx.broadcast %x to [%n, 3, 8] axes [1] : tensor<3xf32> -> tensor<?x3x8xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$static_sizes, DenseI64ArrayAttr:$axes);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Sizes"];
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$sizes,
                                 "ArrayRef<int64_t>":$axes)>];
  let assemblyFormat = [{
    $input `to` custom<MixedList>($sizes, $static_sizes) `axes` $axes attr-dict
    `:` type($input) `->` type($result)
  }];
}

def Tx_StridedSliceOp : Tx_InferredOp<"strided_slice", [AttrSizedOperandSegments]> {
  let summary = "NumPy indexing by ranges, integers, new axes and an ellipsis";
  let description = [{
    Matches TensorFlow's `StridedSlice`. Bit `k` of each mask refers to entry
    `k` of the lists, not to axis `k`. An entry is the first of these that
    applies:

    1. an ellipsis (`ellipsis_mask`), which takes whole all axes that no other
       entry takes. Without one, those are the last axes;
    2. a new axis of size 1 (`new_axis_mask`);
    3. the single index `begin` (`shrink_axis_mask`), whose axis is dropped. A
       negative index counts from the end; `end` and its masks are ignored;
    4. the range `begin:end:stride`. A negative bound has `n` added once. Bounds
       are then clamped to `[0, n]`, or to `[-1, n-1]` if the stride is
       negative. `begin_mask` and `end_mask` open a bound, so that the range
       runs from or to the end of the axis, in its own direction.

    Any 64-bit bound or stride is valid. A literal -2^63 is stored as
    -2^63 + 1, which selects the same elements. Canonicalization turns this op
    into `tx.slice` and `tx.reshape`.

    - C1: the lists have one length, at most 63, and no mask has a bit past it.
    - C2: there is at most one ellipsis, and no more ranges and indices than axes.
    - C3: the stride of a range is not 0, and that of an index is positive.
    - C4: an index is in `[-n, n)`.

    ```mlir
    // x[::-1, None, i]
    %y = tx.strided_slice %x begin [0, 0, %i] end [0, 0, 0] strides [-1, 1, 1]
        begin_mask 1 end_mask 1 new_axis_mask 2 shrink_axis_mask 4
        : tensor<5x7xf32> -> tensor<5x1xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input,
      Variadic<Index>:$begin, Variadic<Index>:$end, Variadic<Index>:$strides,
      DenseI64ArrayAttr:$static_begin, DenseI64ArrayAttr:$static_end,
      DenseI64ArrayAttr:$static_strides,
      DefaultValuedAttr<Tx_IntAttr, "0">:$begin_mask,
      DefaultValuedAttr<Tx_IntAttr, "0">:$end_mask,
      DefaultValuedAttr<Tx_IntAttr, "0">:$ellipsis_mask,
      DefaultValuedAttr<Tx_IntAttr, "0">:$new_axis_mask,
      DefaultValuedAttr<Tx_IntAttr, "0">:$shrink_axis_mask);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Begin", "End", "Strides"];
  let declarations = [{
    /// The op as a slice and a reshape.
    static ::mlir::FailureOr<NormalizedSlice> normalize(SizeBuilder &b, Adaptor op);
  }];
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$begin,
      "ArrayRef<OpFoldResult>":$end, "ArrayRef<OpFoldResult>":$strides,
      CArg<"SliceMasks", "{}">:$masks)>];
  let assemblyFormat = [{
    $input `begin` custom<MixedList>($begin, $static_begin)
    `end` custom<MixedList>($end, $static_end)
    `strides` custom<MixedList>($strides, $static_strides)
    oilist(`begin_mask` $begin_mask | `end_mask` $end_mask |
           `ellipsis_mask` $ellipsis_mask | `new_axis_mask` $new_axis_mask |
           `shrink_axis_mask` $shrink_axis_mask)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_SliceOp : Tx_InferredOp<"slice", [AttrSizedOperandSegments]> {
  let summary = "Evenly spaced elements of each axis, all in bounds";
  let description = [{
    `result[i] = input[start + i * stride]` on each axis. The lists are starts,
    sizes and strides. Nothing is wrapped or clamped, and the start of an empty
    range is ignored. A flip is `[n - 1] [n] [-1]`.

    - C1: each list has one entry for each axis.
    - C2: no size is negative and no stride is 0.
    - C3: every index that a range selects is in `[0, n)`.

    ```mlir
    %y = tx.slice %x [0, 6] [%n, 4] [1, -2] : tensor<?x7xf32> -> tensor<?x4xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input,
      Variadic<Index>:$starts, Variadic<Index>:$sizes, Variadic<Index>:$strides,
      DenseI64ArrayAttr:$static_starts, DenseI64ArrayAttr:$static_sizes,
      DenseI64ArrayAttr:$static_strides);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Starts", "Sizes", "Strides"];
  let declarations = [{
    static ::llvm::SmallVector<SliceRange> getRanges(SizeBuilder &b, Adaptor op);
  }];
  let builders = [
    OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$starts,
        "ArrayRef<OpFoldResult>":$sizes, "ArrayRef<OpFoldResult>":$strides)>,
    OpBuilder<(ins "Value":$input, "ArrayRef<SliceRange>":$ranges)>
  ];
  let assemblyFormat = [{
    $input custom<MixedList>($starts, $static_starts)
    custom<MixedList>($sizes, $static_sizes)
    custom<MixedList>($strides, $static_strides)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_InsertSliceOp : Tx_InferredOp<"insert_slice", [
  AttrSizedOperandSegments, AllElementTypesMatch<["input", "update"]>
]> {
  let summary = "Replaces evenly spaced elements of each axis";
  let description = [{
    The input, after `input[start + i * stride] = update[i]` on each axis: the
    elements that `tx.slice` would read. The lists are starts and strides. In a
    loop that carries the tensor it works in place, which is how a tensor list
    takes an item. Matches PyTorch's `slice_scatter`.

    - C1: the operands have one rank, and each list has one entry for each axis.
    - C2: every stride is positive.
    - C3: every index that a range selects is in `[0, n)`.

    ```mlir
    %y = tx.insert_slice %u into %x [%i, 0] [1, 2] : tensor<1x3xf32> into tensor<?x6xf32> -> tensor<?x6xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_Tensor:$update,
      Variadic<Index>:$starts, Variadic<Index>:$strides,
      DenseI64ArrayAttr:$static_starts, DenseI64ArrayAttr:$static_strides);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Starts", "Strides"];
  let declarations = [{
    static ::llvm::SmallVector<SliceRange> getRanges(SizeBuilder &b, Adaptor op);
  }];
  let builders = [OpBuilder<(ins "Value":$input, "Value":$update,
      "ArrayRef<OpFoldResult>":$starts, "ArrayRef<OpFoldResult>":$strides)>];
  let assemblyFormat = [{
    $update `into` $input custom<MixedList>($starts, $static_starts)
    custom<MixedList>($strides, $static_strides)
    attr-dict `:` type($update) `into` type($input) `->` type($result)
  }];
}

def Tx_ConcatOp : Tx_InferredOp<"concat", [
  PredOpTrait<"there is an input", CPred<"$_op.getNumOperands() > 0">>
]> {
  let summary = "Joins tensors along an axis";
  let description = [{
    - C1: the inputs have one rank and element type, and `axis` is one of their
      axes.
    - C2: their sizes are equal on every other axis.

    ```mlir
    %y = tx.concat %a, %b axis 1 : tensor<2x3xf32>, tensor<2x?xf32> -> tensor<2x?xf32>
    ```
  }];
  let arguments = (ins Variadic<Tx_Tensor>:$inputs, Tx_IntAttr:$axis);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $inputs `axis` $axis attr-dict `:` type($inputs) `->` type($result)
  }];
}

def Tx_PadOp : Tx_InferredOp<"pad", [
  AttrSizedOperandSegments,
  OptionalTypesMatchWith<"value is one element of the input", "input", "value",
      "::mlir::RankedTensorType::get({}, ::mlir::getElementTypeOrSelf($_self))">
]> {
  let summary = "Extends axes at both ends";
  let description = [{
    `result[i] = input[map(i - low)]` on each axis. Outside `[0, n)`:

    | mode | `map(j)` |
    |---|---|
    | `constant` | none: the element is `value` |
    | `edge` | `clamp(j, 0, n-1)` |
    | `reflect` | `min(u, 2n-2-u)` with `u = j mod (2n-2)`; 0 if `n` is 1 |
    | `symmetric` | `min(u, 2n-1-u)` with `u = j mod 2n` |
    | `wrap` | `j mod n` |

    Amounts may exceed `n`. A crop, which some frameworks write as a negative
    amount, is a `tx.slice`.

    - C1: each list has one amount for each axis, and none is negative.
    - C2: `value` is present exactly in `constant` mode.
    - C3: only `constant` mode extends an empty axis.

    ```mlir
    %y = tx.pad %x constant %zero low [1, 0] high [1, 2] : tensor<2x3xf32> -> tensor<4x5xf32>
    %z = tx.pad %x reflect low [0, %k] high [0, 0] : tensor<2x3xf32> -> tensor<2x?xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Optional<Tx_Tensor>:$value,
      Variadic<Index>:$low, Variadic<Index>:$high,
      DenseI64ArrayAttr:$static_low, DenseI64ArrayAttr:$static_high,
      Tx_PadModeAttr:$mode);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Low", "High"];
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$low,
      "ArrayRef<OpFoldResult>":$high, "PadMode":$mode, CArg<"Value", "{}">:$value)>];
  let assemblyFormat = [{
    $input `` $mode ($value^)? `low` custom<MixedList>($low, $static_low)
    `high` custom<MixedList>($high, $static_high)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_TileOp : Tx_InferredOp<"tile"> {
  let summary = "Repeats whole axes";
  let description = [{
    `result[i] = input[i mod n]` on each axis, whose size becomes
    `n * multiple`.

    - C1: there is one multiple for each axis, and none is negative.

    ```mlir
    %y = tx.tile %x [2, 1] : tensor<2x3xf32> -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Variadic<Index>:$multiples,
                       DenseI64ArrayAttr:$static_multiples);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Multiples"];
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$multiples)>];
  let assemblyFormat = [{
    $input custom<MixedList>($multiples, $static_multiples) attr-dict
    `:` type($input) `->` type($result)
  }];
}

def Tx_AssertOp : Tx_Op<"assert", [MemoryEffects<[MemWrite]>]> {
  let summary = "Fails unless a condition holds";
  let description = [{
    A framework's own check. Unlike the checks of other ops it has a side
    effect, so it stays. Each `{}` in the message stands for the next value.

    - C1: the message has one `{}` for each value.

    ```mlir
    tx.assert %ok, "size {} is odd"(%n)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$values);
  let assemblyFormat = "$condition `,` $message (`` `(` $values^ `)`)? attr-dict";
  let hasVerifier = 1;
}

#endif // TENSOR_OPT_DIALECT_TX_IR_SHAPEOPS_TD
