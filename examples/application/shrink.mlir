// Scales a photograph of any size so that its longer side is `side`. The result's size is known
// only when it runs.
func.func @main(%photo: tensor<?x?x3xui8> {tx.name = "photo"}, %side: index {tx.name = "side"})
    -> (tensor<?x?x3xui8> {tx.name = "thumbnail"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = tensor.dim %photo, %c0 : tensor<?x?x3xui8>
  %w = tensor.dim %photo, %c1 : tensor<?x?x3xui8>
  %hw = arith.maxsi %h, %w : index
  %longer = arith.maxsi %hw, %c1 : index
  %h_side = arith.muli %h, %side : index
  %w_side = arith.muli %w, %side : index
  %new_h = arith.ceildivsi %h_side, %longer : index
  %new_w = arith.ceildivsi %w_side, %longer : index

  %x = tx.cast %photo : tensor<?x?x3xui8> -> tensor<?x?x3xf32>
  %resized = tx.resize %x linear half_pixel axes [0, 1] to [%new_h, %new_w]
      : tensor<?x?x3xf32> -> tensor<?x?x3xf32>
  %rounded = tx.round %resized : tensor<?x?x3xf32>
  %thumbnail = tx.cast %rounded : tensor<?x?x3xf32> -> tensor<?x?x3xui8>
  return %thumbnail : tensor<?x?x3xui8>
}
