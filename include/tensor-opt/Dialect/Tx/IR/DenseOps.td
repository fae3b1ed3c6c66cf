// Sums of products, and ops that slide a window.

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

// A list with an entry for each axis that a window slides along. An absent one
// holds its default on every axis.
def Tx_WindowList : DefaultValuedOptionalAttr<DenseI64ArrayAttr, "::llvm::ArrayRef<int64_t>{}">;

def Tx_ConvOp : Tx_InferredOp<"conv", [SameOperandsAndResultElementType]> {
  let summary = "Convolution, with channels last";
  let description = [{
    The input is `batch x pixels.. x channels`, the weights are
    `taps.. x channels/groups x outputs`, and the result is
    `batch x pixels.. x outputs`, with any number of pixel axes. Another layout
    takes a `tx.transpose` on each side; those between two layers cancel.

    `result[b, i.., o]` is the sum over the taps `t` and over `c` of
    `input[b, j.., first + c] * weights[t.., c, o]`. `first` is the first channel
    of the group of `o`, and on each pixel axis

        j = (i*stride + t*dilation - low) / input_dilation
        m = max((n' + low + high - (taps-1)*dilation - 1) floordiv stride + 1, 0)

    where `n'` is `(n-1)*input_dilation + 1`, or 0 for an empty axis. A tap at
    which that division leaves a remainder adds nothing. Any other one outside
    the input reads 0. Terms are added as in `tx.matmul`.

    A transposed convolution has its strides as `input_dilations`, and its taps
    reversed. A depthwise one has a group for each channel. `low` and `high`
    default to 0 and the rest to 1. Padding by a run-time amount is a `tx.pad`.

    - C1: the operands have one rank, of at least 2.
    - C2: each list is absent, or has an entry for each pixel axis. Entries and
      `groups` are at most 2^30, and at least their defaults.
    - C3: each axis has at least one tap, and no dilated size exceeds 2^59.
    - C4: the input has `groups` times the channels of the weights, and `groups`
      divides the outputs.

    ```mlir
    %y = tx.conv %x, %w strides [2, 2] low [1, 1] high [1, 1]
        : tensor<?x8x8x3xf32>, tensor<3x3x3x16xf32> -> tensor<?x4x4x16xf32>
    ```
  }];
  let arguments = (ins Tx_FloatTensor:$input, Tx_FloatTensor:$weights,
      Tx_WindowList:$strides, Tx_WindowList:$dilations, Tx_WindowList:$low,
      Tx_WindowList:$high, Tx_WindowList:$input_dilations,
      DefaultValuedOptionalAttr<Tx_IntAttr, "1">:$groups);
  let results = (outs Tx_FloatTensor:$result);
  let builders = [OpBuilder<(ins "Value":$input, "Value":$weights,
      "ArrayRef<Slide>":$slides, CArg<"int64_t", "1">:$groups)>];
  let declarations = [{
    /// One for each pixel axis.
    ::llvm::SmallVector<Slide, 3> getSlides();
  }];
  let hasCanonicalizer = 1;
  let assemblyFormat = [{
    $input `,` $weights
    oilist(`strides` custom<WindowList>($strides)
        | `dilations` custom<WindowList>($dilations)
        | `low` custom<WindowList>($low)
        | `high` custom<WindowList>($high)
        | `input_dilations` custom<WindowList>($input_dilations)
        | `groups` $groups)
    attr-dict `:` type($input) `,` type($weights) `->` type($result)
  }];
}

def Tx_PoolOp : Tx_InferredOp<"pool", [SameOperandsAndResultElementType]> {
  let summary = "Combines the elements of each window";
  let description = [{
    On each of `axes`, `result[i]` combines `input[i*stride + t*dilation - low]`
    for the taps `t` below `window`, as `tx.reduce` does. A tap outside the input
    is left out, so a window that misses it gives the combiner's identity. Sizes
    and defaults are those of `tx.conv`.

    An average is a sum divided by a count, and `ceil_mode` is more `high`
    padding. An adaptive average is a `tx.resize`.

    - C1: `axes` are distinct axes of the input.
    - C2: `window` has an entry for each of them, as has any other list that is
      present. Entries are at most 2^30, and at least 1, or 0 for padding.
    - C3: the combiner is not `replace`.

    ```mlir
    %y = tx.pool max %x axes [1, 2] window [3, 3] strides [2, 2] low [1, 1] high [1, 1]
        : tensor<?x8x8x3xf32> -> tensor<?x4x4x3xf32>
    ```
  }];
  let arguments = (ins Tx_NumberTensor:$input, Tx_CombinerAttr:$combiner,
      DenseI64ArrayAttr:$axes, DenseI64ArrayAttr:$window, Tx_WindowList:$strides,
      Tx_WindowList:$dilations, Tx_WindowList:$low, Tx_WindowList:$high);
  let results = (outs Tx_NumberTensor:$result);
  let builders = [OpBuilder<(ins "Value":$input, "Combiner":$combiner,
      "ArrayRef<int64_t>":$axes, "ArrayRef<int64_t>":$window,
      "ArrayRef<Slide>":$slides)>];
  let declarations = [{
    /// One for each of `axes`.
    ::llvm::SmallVector<Slide, 3> getSlides();
  }];
  let hasCanonicalizer = 1;
  let assemblyFormat = [{
    `` $combiner $input `axes` $axes `window` $window
    oilist(`strides` custom<WindowList>($strides)
        | `dilations` custom<WindowList>($dilations)
        | `low` custom<WindowList>($low)
        | `high` custom<WindowList>($high))
    attr-dict `:` type($input) `->` type($result)
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_DENSEOPS_TD
