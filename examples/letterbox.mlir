// Fits a photograph of any size into a 512x512 square, between grey bars.
//
//   tensor-run examples/letterbox.mlir --input photo.jpg --output square.png
//
// Like an exporter's output, it has an op for each step of the Python code
// in the comments, needed or not. `tensor-opt --canonicalize` tidies it up.
func.func @main(%photo: tensor<?x?x3xui8> {tx.name = "photo"}) -> tensor<512x512x3xui8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %side = arith.constant 512 : index

  // The longer side becomes 512, and the shorter at least 1.
  %h = tensor.dim %photo, %c0 : tensor<?x?x3xui8>
  %w = tensor.dim %photo, %c1 : tensor<?x?x3xui8>
  %hw = arith.maxsi %h, %w : index
  %longer = arith.maxsi %hw, %c1 : index
  %h_side = arith.muli %h, %side : index
  %w_side = arith.muli %w, %side : index
  %new_h = arith.ceildivsi %h_side, %longer : index
  %new_w = arith.ceildivsi %w_side, %longer : index

  // x = photo[:, :, :3][None].transpose(1, 3).transpose(2, 3).float()
  %rgb = tx.strided_slice %photo begin [0, 0, 0] end [0, 0, 3] strides [1, 1, 1]
      begin_mask 7 end_mask 3 : tensor<?x?x3xui8> -> tensor<?x?x3xui8>
  %batch = tx.strided_slice %rgb begin [0] end [0] strides [1] new_axis_mask 1
      : tensor<?x?x3xui8> -> tensor<1x?x?x3xui8>
  %ncwh = tx.transpose %batch [0, 3, 2, 1] : tensor<1x?x?x3xui8> -> tensor<1x3x?x?xui8>
  %nchw = tx.transpose %ncwh [0, 1, 3, 2] : tensor<1x3x?x?xui8> -> tensor<1x3x?x?xui8>
  %x = tx.cast %nchw : tensor<1x3x?x?xui8> -> tensor<1x3x?x?xf32>

  // x = interpolate(x.float(), (new_h, new_w), mode="bilinear")
  %float = tx.cast %x : tensor<1x3x?x?xf32> -> tensor<1x3x?x?xf32>
  %resized = tx.resize %float linear half_pixel axes [2, 3] to [%new_h, %new_w]
      : tensor<1x3x?x?xf32> -> tensor<1x3x?x?xf32>

  // x = pad(x, (left, right, top, bottom), value=114)
  %spare_h = arith.subi %side, %new_h : index
  %spare_w = arith.subi %side, %new_w : index
  %top = arith.divsi %spare_h, %c2 : index
  %left = arith.divsi %spare_w, %c2 : index
  %bottom = arith.subi %spare_h, %top : index
  %right = arith.subi %spare_w, %left : index
  %level = tx.constant dense<114> : tensor<1xi64>
  %scalar = tx.reshape %level to [] : tensor<1xi64> -> tensor<i64>
  %grey = tx.cast %scalar : tensor<i64> -> tensor<f32>
  %padded = tx.pad %resized constant %grey low [0, 0, %top, %left] high [0, 0, %bottom, %right]
      : tensor<1x3x?x?xf32> -> tensor<1x3x512x512xf32>

  // return x.round().byte().permute(0, 2, 3, 1)[0]
  %rounded = tx.round %padded : tensor<1x3x512x512xf32>
  %bytes = tx.cast %rounded : tensor<1x3x512x512xf32> -> tensor<1x3x512x512xui8>
  %nhwc = tx.transpose %bytes [0, 2, 3, 1] : tensor<1x3x512x512xui8> -> tensor<1x512x512x3xui8>
  %square = tx.strided_slice %nhwc begin [0] end [1] strides [1] shrink_axis_mask 1
      : tensor<1x512x512x3xui8> -> tensor<512x512x3xui8>
  return %square : tensor<512x512x3xui8>
}
