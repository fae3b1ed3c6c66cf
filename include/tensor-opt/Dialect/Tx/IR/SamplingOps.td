// Ops that read an image at fractional coordinates.

#ifndef TENSOR_OPT_DIALECT_TX_IR_SAMPLINGOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_SAMPLINGOPS_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_ResizeOp : Tx_InferredOp<"resize", [AttrSizedOperandSegments]> {
  let summary = "Resamples any set of axes to new sizes";
  let description = [{
    Each of `axes` is resampled on its own, to its entry of `sizes`. Pixel `j`
    sits at coordinate `j`, and output `i` is read at `c`:

    | `coord` | `c` | if `m` is 1 |
    |---|---|---|
    | `asymmetric` | `scaled(i)` | |
    | `half_pixel` | `f32{scaled(i + 0.5) - 0.5}` | |
    | `pytorch_half_pixel` | as `half_pixel` | 0 |
    | `tf_half_pixel_for_nn` | `scaled(i + 0.5)` | |
    | `half_pixel_symmetric` | `f32{(n/2) * (1 - m/(s*n))} + (i + 0.5)/s - 0.5`, the rest in `f64` | |
    | `align_corners` | `f32{i * ((n-1)/(L-1))}` under `mul`, `f32{i * (n-1) / (L-1)}` under `div` | 0 (if `L <= 1`) |
    | `tf_crop_and_resize` | `f32{p*(n-1) + i*(q-p)*(n-1)/(m-1)}` | `f32{0.5 * (p+q) * (n-1)}` |
    | `half_pixel_corner_ratio` | as `half_pixel`, with `scaled(x) = f32{x * ((n-1)/(m-1))}` | `scaled(x)` is 0 |
    | `tf_scale_and_translate` | `u - 0.5`, with `u = f32{scaled(i + 0.5) - scaled(t)}` | |

    `s` is the axis's entry of `scales` rounded to `f32`, or else `f32{m/n}`.
    `L` is `f32{s*n}` if scales are given, or else `m`. Under `arith div` (ONNX
    Runtime) `scaled(x)` is `f32{x/s}`. Under `arith mul` (TensorFlow, PyTorch)
    it is `f32{x*r}`, where `r` is `1/scale` in `f64` rounded to `f32`, or else
    `f32{n/m}`. `roi` holds each axis's `p`, then each axis's `q`; with it the
    result is `extrapolation` wherever some `c` is not in `[0, n-1]`. `t` is the
    axis's entry of `translations`; with them the result is `extrapolation`
    (default 0) wherever some `u` is not in `[0, n]`.

    - `nearest` reads the pixel that `rounding` picks, clamped to the axis. Ties
      are exact. Any element type is allowed, and `extrapolation` is converted
      as by `tx.cast`.
    - `linear` clamps `c` to `[0, n-1]`; let `t = c - floor(c)`. With
      `upper_tap next` (PyTorch, ONNX) it is `(1-t)*lo + t*hi` of the pixels
      `floor(c)` and `min(floor(c)+1, n-1)`. With `upper_tap ceil` (TensorFlow)
      it is `lo + (hi-lo)*t` of `floor(c)` and `ceil(c)`, so that an integer
      coordinate ignores a NaN beside it.
    - `cubic` clamps `c` to `[-3, n+2]` and weighs the pixels `floor(c)-1` to
      `floor(c)+2`, clamped to the axis, by Keys' kernel with coefficient
      `cubic_a`. A nonzero `phase_steps` first rounds `t` to a multiple of its
      inverse, ties to even (TensorFlow uses 1024). `exclude_outside` gives
      weight 0 to the pixels outside the axis, and divides the weights by their
      sum unless that is 0.

    The other kernels are *filters*. So are `linear` and `cubic` with
    `antialias` or `translations`, and `linear` with `exclude_outside`; they
    then ignore `upper_tap` and `phase_steps`. Let `u` be `f32{c + 0.5}` unless
    it is given above, and `W` be 1, or under `antialias` `max(scaled(1), 1)`. A
    filter gives each integer `j` from `f32{u - R*W - 0.5}` to
    `f32{u + R*W - 0.5}` the weight `K(abs(f32{(j + 0.5 - u) * (1/W)}))`, and
    divides the weights by their sum unless that is 0. A `j` outside the axis
    has weight 0 under `exclude_outside`. Otherwise it stands for the edge
    pixel, `W` is at most `min(4n, 2^26)`, and `u` is clamped to `[-6W, n+6W]`.
    A pixel of weight 0 is left out, so a NaN there stays out.

    | `kernel` | `R` | `K(x)`, which is 0 from `R` on |
    |---|---|---|
    | `linear` | 1 | `1 - x` |
    | `cubic` | 2 | Keys' kernel with coefficient `cubic_a` |
    | `mitchell` | 2 | Mitchell and Netravali's cubic with `B = C = 1/3` |
    | `lanczos1`, `lanczos3`, `lanczos5` | 1, 3, 5 | `sinc(x) * sinc(x/R)`, but 1 up to 0.001 |
    | `gaussian` | 1.5 | `exp(-2x^2)` |
    | `box` | 1 | 1 below 0.5, 0.5 at 0.5, and else 0 |

    Two filters have no `c`:

    - `area` weighs pixel `j` by the overlap of `[j, j+1]` with the range from
      `f32{i*r}` to `f32{(i+1)*r}`, divided by `r`, or by 1 if it holds both
      ends. `r` is `f32{n/m}`, or `f32{(n-1)/(m-1)}` under `align_corners` if
      `n` and `m` exceed 1. A `j` past the axis stands for the edge pixel.
    - `average` is the mean of the pixels `floor(i*n/m)` to
      `ceil((i+1)*n/m) - 1`.

    These are the frameworks' calls. Modes that a row omits have their defaults.

    | Call | Modes |
    |---|---|
    | TensorFlow `ResizeNearestNeighbor` | `nearest asymmetric`; with `align_corners`, `nearest align_corners rounding half_up`; with `half_pixel_centers`, `nearest tf_half_pixel_for_nn` |
    | TensorFlow `ResizeBilinear` | `linear upper_tap ceil`, and `asymmetric`, `align_corners` or `half_pixel` by its flags |
    | TensorFlow `ResizeBicubic` | `cubic phase_steps 1024`, and `asymmetric` or `align_corners`; with `half_pixel_centers`, `half_pixel exclude_outside` and `cubic_a` -0.5 |
    | TensorFlow `ResizeArea` | `area asymmetric`, or `area align_corners` |
    | TensorFlow `ScaleAndTranslate` | `tf_scale_and_translate exclude_outside` with its `scales`, `translations` and `antialias`; `triangle` is `linear`, `keyscubic` is `cubic` with `cubic_a` -0.5, and `mitchellcubic` is `mitchell` |
    | PyTorch `nearest`, `nearest-exact` | `nearest asymmetric`, `nearest tf_half_pixel_for_nn` |
    | PyTorch `linear`, `bilinear`, `trilinear`, `bicubic` | `linear` or `cubic`, and `half_pixel`, or `align_corners` without `scales` |
    | the same with `antialias` | `antialias exclude_outside`, `cubic_a` -0.5, and `half_pixel`, or with `align_corners` `half_pixel_corner_ratio` without `scales` |
    | PyTorch `area`, `adaptive_avg_pool` | `average asymmetric` |
    | ONNX `Resize` | `arith div`, and its attributes by their names. `exclude_outside` applies to `cubic`, and to `linear` with `antialias` |

    PyTorch (but for plain `bicubic` and `nearest-exact`) and ONNX Runtime (under
    `antialias`) copy an axis whose size stays. The op does not, so an importer
    leaves such an axis out, or gives it a scale of 1.

    Axes are blended in the order of `axes`, the last listed first. A NaN
    coordinate counts as minus infinity. `f16` and `bf16` are blended in `f32`
    and rounded once.

    - C1: `axes` are distinct axes of the input, with one size each, and one
      scale each or none.
    - C2: `roi` is present exactly under `tf_crop_and_resize`, and
      `translations` exactly under `tf_scale_and_translate`, which needs
      `scales` too.
    - C3: every kernel but `nearest` needs float elements.
    - C4: input and output sizes on `axes` are in `[0, 2^30]`, and an empty axis
      stays empty.
    - C5: each scale is positive and finite in `f32`.
    - C6: `phase_steps` is in `[0, 2^24]`.
    - C7: `nearest` takes neither `antialias` nor `translations`.
    - C8: `area` is `asymmetric` or `align_corners`, and `average` is
      `asymmetric`. Neither takes `scales`, `antialias` or `exclude_outside`.

    ```mlir
    %y = tx.resize %x linear half_pixel axes [2, 3] to [%h, 640]
        : tensor<1x3x?x?xf32> -> tensor<1x3x?x640xf32>
    %z = tx.resize %x nearest asymmetric axes [3] to [9] scales [%s] arith div rounding half_down
        : tensor<1x3x?x?xf32> -> tensor<1x3x?x9xf32>
    %w = tx.resize %x cubic half_pixel axes [2, 3] to [224, 224] exclude_outside antialias {cubic_a = -0.5 : f32}
        : tensor<1x3x?x?xf32> -> tensor<1x3x224x224xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Variadic<Index>:$sizes,
      Variadic<F64>:$scales, Variadic<F32>:$roi, Variadic<F32>:$translations,
      DenseI64ArrayAttr:$axes, DenseI64ArrayAttr:$static_sizes,
      Tx_KernelAttr:$kernel, Tx_CoordModeAttr:$coord,
      DefaultValuedAttr<Tx_CoordArithAttr, "::mlir::tx::CoordArith::Mul">:$arith,
      DefaultValuedAttr<Tx_RoundingAttr, "::mlir::tx::Rounding::Floor">:$rounding,
      DefaultValuedAttr<Tx_UpperTapAttr, "::mlir::tx::UpperTap::Next">:$upper_tap,
      DefaultValuedAttr<F32Attr, "-0.75f">:$cubic_a,
      DefaultValuedAttr<Tx_IntAttr, "0">:$phase_steps,
      UnitAttr:$exclude_outside, UnitAttr:$antialias,
      OptionalAttr<F32Attr>:$extrapolation);
  let results = (outs Tx_Tensor:$result);
  let mixedLists = ["Sizes"];
  let declarations = [{
    ResizeModes getModes();
  }];
  let builders = [OpBuilder<(ins "Value":$input, "ArrayRef<int64_t>":$axes,
      "ArrayRef<OpFoldResult>":$sizes, "const ResizeModes &":$modes,
      CArg<"ValueRange", "{}">:$scales, CArg<"ValueRange", "{}">:$roi,
      CArg<"ValueRange", "{}">:$translations)>];
  let assemblyFormat = [{
    $input `` $kernel `` $coord `axes` $axes `to` custom<MixedList>($sizes, $static_sizes)
    oilist(`scales` ` ` `[` $scales `]` | `roi` ` ` `[` $roi `]` |
           `translations` ` ` `[` $translations `]` | `arith` `` $arith |
           `rounding` `` $rounding | `upper_tap` `` $upper_tap |
           `phase_steps` $phase_steps | `exclude_outside` $exclude_outside |
           `antialias` $antialias)
    attr-dict `:` type($input) `->` type($result)
  }];
}

def Tx_CropAndResizeOp : Tx_InferredOp<"crop_and_resize", [],
                                       "::mlir::Float32Type::get(context)"> {
  let summary = "Cuts boxes out of a batch of images and resizes them";
  let description = [{
    Matches TensorFlow's `CropAndResize`. `axes` names the image's `y` and `x`
    axes, and axis 0 is the batch. The result has the image's layout, with one
    entry on axis 0 for each box. Box `k` is `[y1, x1, y2, x2]` in image
    `box_indices[k]`, where 0 and 1 are the first and the last pixel. On an axis
    with box ends `p` and `q`:

    - `c = f32{p*(n-1) + i*step}`, with `step = f32{(q-p)*(n-1)/(m-1)}`. If `m`
      is 1, `c = f32{0.5*(p+q)*(n-1)}`. A box with `q < p` is flipped.
    - The result is `extrapolation` (default 0) if `c` is not in `[0, n-1]` on
      either axis.
    - `linear` is `lo + (hi-lo)*(c - floor(c))` of the pixels `floor(c)` and
      `ceil(c)`, `x` first. At an integer coordinate they coincide, so a NaN
      beside it stays out. `nearest` rounds ties up.

    Pixels are converted to `f32` first.

    - C1: the image has rank 4, and `axes` are two of its axes 1 to 3.
    - C2: `boxes` is `k x 4` and `box_indices` has size `k`.
    - C3: the image's sizes on `axes` and both `sizes` are in `[1, 2^30]`.
    - C4: the kernel is `nearest` or `linear`.
    - C5: every box coordinate is finite and every box index is in `[0, batch)`.

    ```mlir
    %y = tx.crop_and_resize %image, %boxes, %which linear axes [1, 2] to [7, 7]
        : tensor<2x?x?x3xui8>, tensor<?x4xf32>, tensor<?xi32> -> tensor<?x7x7x3xf32>
    ```
  }];
  let arguments = (ins Tx_NumberTensor:$input, Tx_TensorOf<[F32]>:$boxes,
      Tx_IndexTensor:$box_indices, Variadic<Index>:$sizes,
      DenseI64ArrayAttr:$axes, DenseI64ArrayAttr:$static_sizes,
      Tx_KernelAttr:$kernel, OptionalAttr<F32Attr>:$extrapolation);
  let results = (outs Tx_TensorOf<[F32]>:$result);
  let mixedLists = ["Sizes"];
  let declarations = [{
    float getExtrapolationValue();
  }];
  let builders = [OpBuilder<(ins "Value":$input, "Value":$boxes,
      "Value":$boxIndices, "ArrayRef<int64_t>":$axes, "ArrayRef<OpFoldResult>":$sizes,
      "Kernel":$kernel, CArg<"float", "0">:$extrapolation)>];
  let assemblyFormat = [{
    $input `,` $boxes `,` $box_indices `` $kernel `axes` $axes
    `to` custom<MixedList>($sizes, $static_sizes) attr-dict
    `:` type($input) `,` type($boxes) `,` type($box_indices) `->` type($result)
  }];
}

def Tx_GridSampleOp : Tx_InferredOp<"grid_sample"> {
  let summary = "Reads a batch of images at the points of a grid";
  let description = [{
    Matches PyTorch's `grid_sample`, and with `round_before_fold` ONNX's
    `GridSample`. `axes` names the input's `y` and `x` axes, or its `z`, `y` and
    `x` axes, and axis 0 is the batch. The grid is `batch x height x width x 2`
    and holds `x, y` pairs, or is `batch x depth x height x width x 3` and holds
    `x, y, z`. The result has the input's layout, with the grid's sizes on
    `axes`.

    A grid value `g` gives `c = (g+1)/2*(n-1)` under `align_corners`, and
    otherwise `c = ((g+1)*n - 1)/2`. These and the formulas below round to `f32`
    after every operation, or to `f64` for an `f64` grid. `c` is clamped to
    `[-2^30, 2^30]`, and NaN counts as minus infinity. `fold(c)` is:

    | `padding` | `fold(c)` |
    |---|---|
    | `zeros` | `c` |
    | `border` | `clamp(c, 0, n-1)` |
    | `reflection` | `clamp(min(e, w-e) + lo, 0, n-1)`, with `d = abs(c-lo)` and `e = d - trunc(d/w)*w`. Under `align_corners` `lo = 0` and `w = 2(n-1)`, and the result is 0 if `n` is 1; otherwise `lo = -0.5` and `w = 2n` |

    - `nearest` rounds `fold(c)`, ties to even. With `round_before_fold` it
      rounds `c` as well, before the fold.
    - `linear` weighs the pixels `floor(fold(c))` and the next.
    - `cubic` weighs `fold(floor(c)-1)` to `fold(floor(c)+2)` by Keys' kernel
      with coefficient -0.75, at the distances from the unfolded `c`.

    A pixel outside the input counts as 0. `f16` and `bf16` are blended in `f32`
    and rounded once.

    - C1: there are `k` distinct `axes`, 2 or 3, none of them 0, and the input
      has rank `k+2`.
    - C2: the grid has the input's rank and batch size, and a last size of `k`.
    - C3: the input's sizes on `axes` are in `[1, 2^30]`.
    - C4: the kernel is `nearest`, `linear` or `cubic`, and the last two need
      float elements.

    ```mlir
    %y = tx.grid_sample %x, %grid linear zeros axes [2, 3] align_corners
        : tensor<2x3x8x8xf32>, tensor<2x5x6x2xf32> -> tensor<2x3x5x6xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input, Tx_FloatTensor:$grid,
      DenseI64ArrayAttr:$axes, Tx_KernelAttr:$kernel, Tx_GridPaddingAttr:$padding,
      UnitAttr:$align_corners, UnitAttr:$round_before_fold);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $input `,` $grid `` $kernel `` $padding `axes` $axes
    oilist(`align_corners` $align_corners | `round_before_fold` $round_before_fold)
    attr-dict `:` type($input) `,` type($grid) `->` type($result)
  }];
}

def Tx_AffineGridOp : Tx_InferredOp<"affine_grid"> {
  let summary = "The sampling grid of a batch of affine maps";
  let description = [{
    `result[b, (z,) y, x, :] = theta[b] * (base(x), base(y), (base(z),) 1)`, for
    `tx.grid_sample`. `base(i)` is `2i/(m-1) - 1` under `align_corners`, and
    otherwise `(2i+1)/m - 1`. Under `align_corners` an axis of size 1 has
    `unit_base`, which is 0 for PyTorch's `affine_grid` and 1 for ONNX's
    `AffineGrid`.

    The grid picks pixels, so it is rounded as in PyTorch. With
    `step = 2/(m-1)`, `base(i)` is `fma(i, step, -1)` for `i < floor(m/2)` and
    else `fma(i-(m-1), step, 1)`; without `align_corners` that is multiplied by
    `m-1` and divided by `m`. The products are added from the left, unfused.
    `f16` and `bf16` are computed in `f32` and rounded once.

    - C1: there are `k` sizes, 2 or 3, and `theta` is `batch x k x (k+1)`.
    - C2: every size is in `[0, 2^30]`.

    ```mlir
    %g = tx.affine_grid %theta to [%h, 64] align_corners : tensor<2x2x3xf32> -> tensor<2x?x64x2xf32>
    ```
  }];
  let arguments = (ins Tx_FloatTensor:$theta, Variadic<Index>:$sizes,
      DenseI64ArrayAttr:$static_sizes, UnitAttr:$align_corners,
      DefaultValuedAttr<Tx_IntAttr, "0">:$unit_base);
  let results = (outs Tx_FloatTensor:$result);
  let mixedLists = ["Sizes"];
  let builders = [OpBuilder<(ins "Value":$theta, "ArrayRef<OpFoldResult>":$sizes,
      "bool":$alignCorners, "int64_t":$unitBase)>];
  let assemblyFormat = [{
    $theta `to` custom<MixedList>($sizes, $static_sizes)
    oilist(`align_corners` $align_corners | `unit_base` $unit_base)
    attr-dict `:` type($theta) `->` type($result)
  }];
}

def Tx_RoiAlignOp : Tx_InferredOp<"roi_align"> {
  let summary = "Pools boxes of a batch of images into bins";
  let description = [{
    Matches torchvision's `roi_align` and ONNX's `RoiAlign`. `axes` names the
    image's `y` and `x` axes, and axis 0 is the batch. The result has the
    image's layout, with one entry on axis 0 for each box. Box `k` is
    `[x1, y1, x2, y2]` in image `box_indices[k]`, in pixels before
    `spatial_scale`. On an axis with box ends `p` and `q`, rounding to `f32`
    after every operation, or to `f64` for `f64` boxes:

    - `lo = p*spatial_scale - o` and `hi = q*spatial_scale - o`, where `o` is
      0.5 if `aligned` and else 0. `len = hi - lo`, raised to 1 unless
      `aligned`, and `bin = len/m`.
    - A bin has `g` samples: `sampling_ratio` if that is positive, and else
      `max(ceil(bin), 0)`. Sample `k` of bin `i` is at
      `c = lo + i*bin + (k+0.5)*bin/g`.
    - A sample is 0 if `c` is not in `[-1, n]` on either axis. Otherwise `c` is
      clamped to `[0, n-1]`, and its four taps are the pixels `floor(c)` and
      `min(floor(c)+1, n-1)` of each axis, with linear weights.

    The result is the mean of a bin's samples. With `max_weighted_tap` (ONNX's
    `max` mode) it is the greatest product of a tap's weight and its pixel, over
    all of them, and NaN if one is. A bin without samples is 0. `f16` and `bf16`
    are computed in `f32` and rounded once.

    - C1: the image has rank 4, and `axes` are two of its axes 1 to 3.
    - C2: `boxes` is `k x 4` and `box_indices` has size `k`.
    - C3: the image's sizes on `axes` are in `[1, 2^30]`, and both `sizes` in
      `[0, 2^30]`.
    - C4: `spatial_scale` is finite, and `sampling_ratio` is in `[0, 2^14]`. The
      frameworks' negative ratios mean 0.
    - C5: every box coordinate is finite and every box index is in `[0, batch)`.
    - C6: if `sampling_ratio` is 0, no box covers more than `2^28` pixels, with
      each `len` counted as at least 1. This bounds the number of samples.

    ```mlir
    %y = tx.roi_align %image, %boxes, %which axes [2, 3] to [7, 7] sampling_ratio 2 aligned {spatial_scale = 0.25}
        : tensor<2x16x?x?xf32>, tensor<?x4xf32>, tensor<?xi64> -> tensor<?x16x7x7xf32>
    ```
  }];
  let arguments = (ins Tx_FloatTensor:$input, Tx_FloatTensor:$boxes,
      Tx_IndexTensor:$box_indices, Variadic<Index>:$sizes,
      DenseI64ArrayAttr:$axes, DenseI64ArrayAttr:$static_sizes,
      DefaultValuedAttr<F64Attr, "1.0">:$spatial_scale,
      DefaultValuedAttr<Tx_IntAttr, "0">:$sampling_ratio,
      UnitAttr:$aligned, UnitAttr:$max_weighted_tap);
  let results = (outs Tx_FloatTensor:$result);
  let mixedLists = ["Sizes"];
  let declarations = [{
    RoiModes getModes();
  }];
  let builders = [OpBuilder<(ins "Value":$input, "Value":$boxes, "Value":$boxIndices,
      "ArrayRef<int64_t>":$axes, "ArrayRef<OpFoldResult>":$sizes, "const RoiModes &":$modes)>];
  let assemblyFormat = [{
    $input `,` $boxes `,` $box_indices `axes` $axes `to` custom<MixedList>($sizes, $static_sizes)
    oilist(`sampling_ratio` $sampling_ratio | `aligned` $aligned |
           `max_weighted_tap` $max_weighted_tap)
    attr-dict `:` type($input) `,` type($boxes) `,` type($box_indices) `->` type($result)
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_SAMPLINGOPS_TD
