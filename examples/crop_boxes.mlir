// Cuts four boxes out of a photograph of any size, and lays them out two by two.
// A box is [y1, x1, y2, x2], from 0 to 1; swapping its ends mirrors it.
//
//   tensor-run examples/crop_boxes.mlir --input photo.jpg --input boxes.npy --output sheet.png
func.func @main(%photo: tensor<?x?x3xui8> {tx.name = "photo"},
                %boxes: tensor<4x4xf32> {tx.name = "boxes"}) -> tensor<512x512x3xui8> {
  // crops = tf.image.crop_and_resize(photo[None, ...], boxes[:, :4], tf.zeros([4], tf.int32), [256, 256])
  %batch = tx.strided_slice %photo begin [0, 0] end [0, 0] strides [1, 1]
      ellipsis_mask 2 new_axis_mask 1 : tensor<?x?x3xui8> -> tensor<1x?x?x3xui8>
  %corners = tx.strided_slice %boxes begin [0, 0] end [0, 4] strides [1, 1]
      begin_mask 3 end_mask 1 : tensor<4x4xf32> -> tensor<4x4xf32>
  %zero = tx.constant dense<0> : tensor<i32>
  %which = tx.broadcast %zero to [4] axes [] : tensor<i32> -> tensor<4xi32>
  %crops = tx.crop_and_resize %batch, %corners, %which linear axes [1, 2] to [256, 256]
      : tensor<1x?x?x3xui8>, tensor<4x4xf32>, tensor<4xi32> -> tensor<4x256x256x3xf32>

  // crops = tf.cast(tf.round(crops), tf.uint8)
  %rounded = tx.round %crops : tensor<4x256x256x3xf32>
  %bytes = tx.cast %rounded : tensor<4x256x256x3xf32> -> tensor<4x256x256x3xui8>

  // return einops.rearrange(crops, "(row col) h w c -> (row h) (col w) c", row=2)
  %cells = tx.reshape %bytes to [2, 2, 256, 256, 3]
      : tensor<4x256x256x3xui8> -> tensor<2x2x256x256x3xui8>
  %rows = tx.transpose %cells [0, 2, 1, 3, 4]
      : tensor<2x2x256x256x3xui8> -> tensor<2x256x2x256x3xui8>
  %tall = tx.reshape %rows to [512, 2, 256, 3]
      : tensor<2x256x2x256x3xui8> -> tensor<512x2x256x3xui8>
  %sheet = tx.reshape %tall to [512, 512, 3] : tensor<512x2x256x3xui8> -> tensor<512x512x3xui8>
  return %sheet : tensor<512x512x3xui8>
}
