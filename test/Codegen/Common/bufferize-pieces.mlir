// RUN: tensor-opt %s --tx-bufferize --cse --canonicalize | FileCheck %s

#fill = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

// CHECK-LABEL: @pieces_share_one_buffer(
// CHECK:         %[[WHOLE:.+]] = memref.alloc
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         memref.subview %[[WHOLE]][0]
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         memref.subview %[[WHOLE]][4]
// CHECK-NOT:     {{memref.alloc|memref.copy}}
// CHECK:         return %[[WHOLE]]
func.func @pieces_share_one_buffer(%a: f32, %b: f32) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = tensor.extract_slice %empty[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = linalg.generic #fill outs(%0 : tensor<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  %2 = tensor.insert_slice %1 into %empty[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %3 = tensor.extract_slice %2[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %4 = linalg.generic #fill outs(%3 : tensor<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %b : f32
  } -> tensor<4xf32>
  %5 = tensor.insert_slice %4 into %2[4] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %5 : tensor<8xf32>
}

// CHECK-LABEL: @piece_that_is_read_later_is_not_overwritten(
// CHECK:         memref.alloc
// CHECK:         memref.alloc
// CHECK:         return
func.func @piece_that_is_read_later_is_not_overwritten(%a: f32, %b: f32, %i: index)
    -> (tensor<8xf32>, f32) {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = tensor.extract_slice %empty[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = linalg.generic #fill outs(%0 : tensor<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  %2 = tensor.insert_slice %1 into %empty[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %3 = tensor.extract_slice %2[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %4 = linalg.generic #fill outs(%3 : tensor<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %b : f32
  } -> tensor<4xf32>
  %5 = tensor.insert_slice %4 into %2[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %6 = tensor.extract %1[%i] : tensor<4xf32>
  return %5, %6 : tensor<8xf32>, f32
}

// The result may be the argument, so the last piece is written to a copy.
// CHECK-LABEL: @copy_holds_the_earlier_pieces(
// CHECK:         %[[FIRST:.+]] = memref.alloc() {{.+}} : memref<8xf32>
// CHECK:         memref.subview %[[FIRST]][0]
// CHECK:         memref.copy %[[FIRST]],
func.func @copy_holds_the_earlier_pieces(%a: f32, %b: f32, %c: i1, %x: tensor<8xf32>)
    -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %0 = tensor.extract_slice %empty[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = linalg.generic #fill outs(%0 : tensor<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  %2 = tensor.insert_slice %1 into %empty[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %3 = tensor.extract_slice %2[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %4 = linalg.generic #fill outs(%3 : tensor<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %b : f32
  } -> tensor<4xf32>
  %5 = tensor.insert_slice %4 into %2[4] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %6 = arith.select %c, %5, %x : tensor<8xf32>
  return %6 : tensor<8xf32>
}
