// Twists the central square of a photograph of any size, by sampling it on a grid.
//
//   tensor-run examples/swirl.mlir --input photo.jpg --output swirl.png
!plane = tensor<512x512xf32>

func.func @main(%photo: tensor<?x?x3xui8> {tx.name = "photo"}) -> tensor<512x512x3xui8> {
  // y, x = meshgrid(arange(512), arange(512)) / 255.5 - 1
  %one_scalar = tx.constant dense<1.0> : tensor<f32>
  %half_scalar = tx.constant dense<255.5> : tensor<f32>
  %one = tx.broadcast %one_scalar to [512, 512] axes [] : tensor<f32> -> !plane
  %half = tx.broadcast %half_scalar to [512, 512] axes [] : tensor<f32> -> !plane
  %row = tx.iota [512, 512] axis 0 : !plane
  %column = tx.iota [512, 512] axis 1 : !plane
  %y_from_0 = tx.div %row, %half : !plane
  %x_from_0 = tx.div %column, %half : !plane
  %y = tx.sub %y_from_0, %one : !plane
  %x = tx.sub %x_from_0, %one : !plane

  // t = 0.5 * (1 - min(x*x + y*y, 1)) ** 2 is the tangent of half the twist.
  %xx = tx.mul %x, %x : !plane
  %yy = tx.mul %y, %y : !plane
  %rr = tx.add %xx, %yy : !plane
  %inside = tx.min %rr, %one : !plane
  %depth = tx.sub %one, %inside : !plane
  %fade = tx.mul %depth, %depth : !plane
  %strength = tx.constant dense<0.5> : !plane
  %t = tx.mul %fade, %strength : !plane

  // cos, sin = (1 - t*t) / (1 + t*t), 2*t / (1 + t*t)
  %tt = tx.mul %t, %t : !plane
  %norm = tx.add %one, %tt : !plane
  %adjacent = tx.sub %one, %tt : !plane
  %opposite = tx.add %t, %t : !plane
  %cos = tx.div %adjacent, %norm : !plane
  %sin = tx.div %opposite, %norm : !plane

  // u, v = x*cos - y*sin, x*sin + y*cos
  %x_cos = tx.mul %x, %cos : !plane
  %y_sin = tx.mul %y, %sin : !plane
  %x_sin = tx.mul %x, %sin : !plane
  %y_cos = tx.mul %y, %cos : !plane
  %u = tx.sub %x_cos, %y_sin : !plane
  %v = tx.add %x_sin, %y_cos : !plane

  // grid = stack([u, v], -1)[None] * (min(h, w) / tensor([w, h]))
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = tensor.dim %photo, %c0 : tensor<?x?x3xui8>
  %w = tensor.dim %photo, %c1 : tensor<?x?x3xui8>
  %h_i64 = arith.index_cast %h : index to i64
  %w_i64 = arith.index_cast %w : index to i64
  %sizes = tensor.from_elements %w_i64, %h_i64 : tensor<2xi64>
  %wh = tx.cast %sizes : tensor<2xi64> -> tensor<2xf32>
  %hw = tx.strided_slice %wh begin [0] end [0] strides [-1] begin_mask 1 end_mask 1
      : tensor<2xf32> -> tensor<2xf32>
  %shorter = tx.min %wh, %hw : tensor<2xf32>
  %ratio = tx.div %shorter, %wh : tensor<2xf32>
  %ratios = tx.broadcast %ratio to [1, 512, 512, 2] axes [3]
      : tensor<2xf32> -> tensor<1x512x512x2xf32>
  %u3 = tx.reshape %u to [512, 512, 1] : !plane -> tensor<512x512x1xf32>
  %v3 = tx.reshape %v to [512, 512, 1] : !plane -> tensor<512x512x1xf32>
  %u4 = tx.reshape %u3 to [1, 512, 512, 1] : tensor<512x512x1xf32> -> tensor<1x512x512x1xf32>
  %v4 = tx.reshape %v3 to [1, 512, 512, 1] : tensor<512x512x1xf32> -> tensor<1x512x512x1xf32>
  %uv = tx.concat %u4, %v4 axis 3
      : tensor<1x512x512x1xf32>, tensor<1x512x512x1xf32> -> tensor<1x512x512x2xf32>
  %grid = tx.mul %uv, %ratios : tensor<1x512x512x2xf32>

  // return grid_sample(photo[None].float(), grid, padding_mode="border")[0].round().byte()
  %batch = tx.strided_slice %photo begin [0] end [0] strides [1] new_axis_mask 1
      : tensor<?x?x3xui8> -> tensor<1x?x?x3xui8>
  %float = tx.cast %batch : tensor<1x?x?x3xui8> -> tensor<1x?x?x3xf32>
  %warped = tx.grid_sample %float, %grid linear border axes [1, 2]
      : tensor<1x?x?x3xf32>, tensor<1x512x512x2xf32> -> tensor<1x512x512x3xf32>
  %first = tx.strided_slice %warped begin [0] end [1] strides [1] shrink_axis_mask 1
      : tensor<1x512x512x3xf32> -> tensor<512x512x3xf32>
  %rounded = tx.round %first : tensor<512x512x3xf32>
  %swirl = tx.cast %rounded : tensor<512x512x3xf32> -> tensor<512x512x3xui8>
  return %swirl : tensor<512x512x3xui8>
}
