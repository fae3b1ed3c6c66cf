// RUN: tensor-opt %s --convert-tx-to-linalg="checks=clamp strategy=cpu" --cse --tx-fuse \
// RUN:   --remarks-filter-missed=tx-fuse 2>%t | FileCheck %s --implicit-check-not=linalg.generic
// RUN: FileCheck %s --check-prefix=REMARK --input-file=%t

// CHECK-LABEL: @chain_is_one_kernel(
// CHECK:         linalg.generic
// CHECK-NOT:       ins(
// CHECK:           %[[X:.+]] = tensor.extract %arg0
// CHECK:           %[[N:.+]] = arith.negf %[[X]]
// CHECK:           arith.mulf %[[N]], %[[N]]
func.func @chain_is_one_kernel(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.neg %x : tensor<?xf32>
  %1 = tx.mul %0, %0 : tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @maps_become_indices(
// CHECK:         linalg.generic
// CHECK-DAG:       %[[I:.+]] = linalg.index 0
// CHECK-DAG:       %[[J:.+]] = linalg.index 1
// CHECK-DAG:       %[[K:.+]] = linalg.index 2
// CHECK:           tensor.extract %arg0[%[[K]], %[[I]], %[[J]]]
func.func @maps_become_indices(%x: tensor<7x8x9xf32>) -> tensor<8x9x7xf32> {
  %0 = tx.transpose %x [1, 2, 0] : tensor<7x8x9xf32> -> tensor<8x9x7xf32>
  return %0 : tensor<8x9x7xf32>
}

// CHECK-LABEL: @costly_producer_read_sparsely(
// CHECK:         linalg.generic {{.+}} : tensor<8xf32>)
// CHECK:           math.powf
func.func @costly_producer_read_sparsely(%x: tensor<999xf32>, %i: tensor<8xi32>) -> tensor<8xf32> {
  %0 = tx.pow %x, %x : tensor<999xf32>
  %1 = tx.gather %0[%i] axis 0 : tensor<999xf32>, tensor<8xi32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @costly_producer_read_repeatedly(
// CHECK:         %[[P:.+]] = linalg.generic {{.+}} : tensor<64xf32>)
// CHECK:         linalg.generic {{.+}} : tensor<99x64xf32>)
// CHECK-NOT:       math.powf
// CHECK:           tensor.extract %[[P]][
func.func @costly_producer_read_repeatedly(%x: tensor<64xf32>) -> tensor<99x64xf32> {
  // REMARK-DAG: fuse.mlir:[[@LINE+1]]:8: remark: [Missed] {{.+}}fused, it would cost {{[0-9.]+}} times as much
  %0 = tx.pow %x, %x : tensor<64xf32>
  %1 = tx.broadcast %0 to [99, 64] axes [1] : tensor<64xf32> -> tensor<99x64xf32>
  return %1 : tensor<99x64xf32>
}

// CHECK-LABEL: @cheap_producer_joins_both_readers(
// CHECK:         linalg.generic
// CHECK:           arith.negf
// CHECK:         linalg.generic
// CHECK:           arith.negf
func.func @cheap_producer_joins_both_readers(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %0 = tx.neg %x : tensor<64xf32>
  %1 = tx.floor %0 : tensor<64xf32>
  %2 = tx.ceil %0 : tensor<64xf32>
  return %1, %2 : tensor<64xf32>, tensor<64xf32>
}

// CHECK-LABEL: @returned_producer_is_not_computed_again(
// CHECK:         %[[P:.+]] = linalg.generic
// CHECK:         linalg.generic
// CHECK-NOT:       math.sqrt
// CHECK:           tensor.extract %[[P]][
func.func @returned_producer_is_not_computed_again(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  // REMARK-DAG: fuse.mlir:[[@LINE+1]]:8: remark: [Missed] {{.+}}fused, it would cost
  %0 = tx.sqrt %x : tensor<64xf32>
  %1 = tx.neg %0 : tensor<64xf32>
  return %0, %1 : tensor<64xf32>, tensor<64xf32>
}

// CHECK-LABEL: @tap_table_stays(
// CHECK:         linalg.generic {{.+}} : tensor<256xi32>, tensor<256xf32>)
// CHECK:         linalg.generic {{.+}} : tensor<99x256xf32>)
// CHECK-NOT:       math.floor
func.func @tap_table_stays(%x: tensor<99x50xf32>) -> tensor<99x256xf32> {
  %0 = tx.resize %x linear half_pixel axes [1] to [256] : tensor<99x50xf32> -> tensor<99x256xf32>
  return %0 : tensor<99x256xf32>
}

// CHECK-LABEL: @piece_is_computed_in_place(
// CHECK:         %[[PLACE:.+]] = tensor.extract_slice %arg1[3] [8] [1]
// CHECK:         %[[PIECE:.+]] = linalg.generic {{.+}} outs(%[[PLACE]] :
// CHECK:           arith.negf
// CHECK:         tensor.insert_slice %[[PIECE]] into %arg1[3] [8] [1]
func.func @piece_is_computed_in_place(%x: tensor<8xf32>, %into: tensor<20xf32>) -> tensor<20xf32> {
  %0 = tx.neg %x : tensor<8xf32>
  %1 = tensor.insert_slice %0 into %into[3] [8] [1] : tensor<8xf32> into tensor<20xf32>
  return %1 : tensor<20xf32>
}

// CHECK-LABEL: @piece_of_lower_rank_is_left(
// CHECK-NEXT:    tensor.insert_slice %arg0
func.func @piece_of_lower_rank_is_left(%x: tensor<8xf32>, %into: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %0 = tensor.insert_slice %x into %into[1, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<2x8xf32>
  return %0 : tensor<2x8xf32>
}

// CHECK-LABEL: @kernels_share_no_empty_tensor(
// CHECK:         %[[A:.+]] = tensor.empty
// CHECK:         linalg.generic {{.+}} outs(%[[A]] :
// CHECK:         %[[B:.+]] = tensor.empty
// CHECK:         linalg.generic {{.+}} outs(%[[B]] :
func.func @kernels_share_no_empty_tensor(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = tx.floor %x : tensor<8xf32>
  %1 = tx.ceil %x : tensor<8xf32>
  return %0, %1 : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @nothing_is_fused_into_a_loop(
// CHECK:         %[[P:.+]] = linalg.generic
// CHECK:         scf.for
// CHECK:           linalg.generic
// CHECK:             tensor.extract %[[P]][
func.func @nothing_is_fused_into_a_loop(%x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %0 = tx.neg %x : tensor<8xf32>
  %1 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> tensor<8xf32> {
    %b = tx.add %a, %0 : tensor<8xf32>
    scf.yield %b : tensor<8xf32>
  }
  return %1 : tensor<8xf32>
}

#same = affine_map<(i) -> (i)>

// CHECK-LABEL: @generic_that_reads_its_output_is_no_kernel(
// CHECK:         %[[P:.+]] = linalg.generic
// CHECK:         linalg.generic {{.+}} ins(%[[P]] :
func.func @generic_that_reads_its_output_is_no_kernel(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tx.neg %x : tensor<8xf32>
  %1 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%0 : tensor<8xf32>) outs(%x : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %out : f32
    linalg.yield %sum : f32
  } -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @generic_with_an_effect_is_no_kernel(
// CHECK:         %[[P:.+]] = linalg.generic {{.+}} ins(%arg0 :
// CHECK:         linalg.generic
// CHECK:           tensor.extract %[[P]][
func.func @generic_with_an_effect_is_no_kernel(%x: tensor<8xi1>) -> tensor<8xi1> {
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%x : tensor<8xi1>) outs(%x : tensor<8xi1>) {
  ^bb0(%in: i1, %out: i1):
    cf.assert %in, "false"
    linalg.yield %in : i1
  } -> tensor<8xi1>
  %1 = tx.not %0 : tensor<8xi1>
  return %1 : tensor<8xi1>
}
