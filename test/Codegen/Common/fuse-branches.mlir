// RUN: tensor-opt %s --convert-tx-to-linalg='strategy=cpu checks=status' --cse --tx-fuse --cse \
// RUN:     --remarks-filter-missed=tx-fuse 2>%t \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=arith.remui
// RUN: FileCheck %s --check-prefix=WHY < %t

// CHECK-LABEL: @reader_is_cut_at_the_border(
// CHECK:         linalg.generic {{.+}} tensor<30x100xf32>)
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK:           tensor.extract %arg0[%[[I]],
// CHECK-NEXT:      arith.negf
// CHECK:         tensor.extract_slice %{{.+}}[30, 0] [50, 100]
// CHECK:         linalg.generic
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK:           tensor.extract %arg1[%[[I]],
// CHECK-NEXT:      arith.negf
func.func @reader_is_cut_at_the_border(%a: tensor<30x100xf32>, %b: tensor<50x100xf32>) -> tensor<80x100xf32> {
  %0 = tx.concat %a, %b axis 0 : tensor<30x100xf32>, tensor<50x100xf32> -> tensor<80x100xf32>
  %1 = tx.neg %0 : tensor<80x100xf32>
  return %1 : tensor<80x100xf32>
}

// CHECK-LABEL: @dynamic_border(
// CHECK:         linalg.generic
// CHECK-NOT:       scf.if
// CHECK:           tensor.extract %arg0
// CHECK-NEXT:      arith.negf
// CHECK:         linalg.generic
// CHECK-NOT:       scf.if
// CHECK:           tensor.extract %arg1
// CHECK-NEXT:      arith.negf
func.func @dynamic_border(%a: tensor<100x?xf32>, %b: tensor<100x?xf32>) -> tensor<100x?xf32> {
  %0 = tx.concat %a, %b axis 1 : tensor<100x?xf32>, tensor<100x?xf32> -> tensor<100x?xf32>
  %1 = tx.neg %0 : tensor<100x?xf32>
  return %1 : tensor<100x?xf32>
}

// CHECK-LABEL: @constant_indices_choose_their_pieces(
// CHECK:         linalg.generic
// CHECK-NOT:       scf.if
// CHECK:           tensor.extract %arg0
// CHECK-NOT:       scf.if
// CHECK:           tensor.extract %arg1
func.func @constant_indices_choose_their_pieces(%a: tensor<1x9xf32>, %b: tensor<1x9xf32>) -> tensor<9xf32> {
  %0 = tx.concat %a, %b axis 0 : tensor<1x9xf32>, tensor<1x9xf32> -> tensor<2x9xf32>
  %1 = tx.reduce sum %0 axes [0] : tensor<2x9xf32> -> tensor<9xf32>
  return %1 : tensor<9xf32>
}

// CHECK-LABEL: @unrolled_loop_keeps_its_branch(
// CHECK:         linalg.generic {{.+}} tensor<90x2xf32>)
// CHECK:           scf.if
func.func @unrolled_loop_keeps_its_branch(%a: tensor<90x1xf32>, %b: tensor<90x1xf32>) -> tensor<90x2xf32> {
  %0 = tx.concat %a, %b axis 1 : tensor<90x1xf32>, tensor<90x1xf32> -> tensor<90x2xf32>
  return %0 : tensor<90x2xf32>
}

// CHECK-LABEL: @gathered_rows_keep_their_branch(
// CHECK:         linalg.generic {{.+}} tensor<3x4000xf32>)
// CHECK:           scf.if
// CHECK:             tensor.extract %arg0
// CHECK:             arith.negf
// CHECK:           else
// CHECK:             tensor.extract %arg1
func.func @gathered_rows_keep_their_branch(%a: tensor<2x4000xf32>, %b: tensor<2x4000xf32>) -> tensor<3x4000xf32> {
  %rows = tx.constant dense<[3, 0, 1]> : tensor<3xi64>
  %0 = tx.neg %a : tensor<2x4000xf32>
  %1 = tx.concat %0, %b axis 0 : tensor<2x4000xf32>, tensor<2x4000xf32> -> tensor<4x4000xf32>
  %2 = tx.gather %1[%rows] axis 0 : tensor<4x4000xf32>, tensor<3xi64> -> tensor<3x4000xf32>
  return %2 : tensor<3x4000xf32>
}

// WHY: fused, it would choose a piece in the inner loop
// CHECK-LABEL:   @gathered_columns_are_stored(
// CHECK-COUNT-3:   linalg.generic
func.func @gathered_columns_are_stored(%a: tensor<900x4xf32>, %b: tensor<900x4xf32>) -> tensor<900x5xf32> {
  %columns = tx.constant dense<[3, 0, 7, 1, 5]> : tensor<5xi64>
  %0 = tx.concat %a, %b axis 1 : tensor<900x4xf32>, tensor<900x4xf32> -> tensor<900x8xf32>
  %1 = tx.gather %0[%columns] axis 1 : tensor<900x8xf32>, tensor<5xi64> -> tensor<900x5xf32>
  return %1 : tensor<900x5xf32>
}

// CHECK-LABEL: @roll_chooses_an_index(
// CHECK:         linalg.generic
// CHECK-NOT:       scf.if
// CHECK:           %[[ROW:.+]] = arith.select
// CHECK:           tensor.extract %arg0[%[[ROW]],
func.func @roll_chooses_an_index(%x: tensor<56x96xf32>) -> tensor<7x8x96xf32> {
  %0 = tx.slice %x [3, 0] [53, 96] [1, 1] : tensor<56x96xf32> -> tensor<53x96xf32>
  %1 = tx.slice %x [0, 0] [3, 96] [1, 1] : tensor<56x96xf32> -> tensor<3x96xf32>
  %2 = tx.concat %0, %1 axis 0 : tensor<53x96xf32>, tensor<3x96xf32> -> tensor<56x96xf32>
  %3 = tx.reshape %2 to [8, 7, 96] : tensor<56x96xf32> -> tensor<8x7x96xf32>
  %4 = tx.transpose %3 [1, 0, 2] : tensor<8x7x96xf32> -> tensor<7x8x96xf32>
  return %4 : tensor<7x8x96xf32>
}

// CHECK-LABEL: @loop_splits_at_a_factor(
// CHECK:         linalg.generic {{.+}} tensor<?x2xf32>)
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK:           %[[J:.+]] = linalg.index 1
// CHECK:           tensor.extract %arg0[%[[J]], %[[I]]]
// CHECK:         tensor.collapse_shape
func.func @loop_splits_at_a_factor(%x: tensor<2x?xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c1 : tensor<2x?xf32>
  %twice = arith.muli %n, %c2 : index
  %0 = tx.transpose %x [1, 0] : tensor<2x?xf32> -> tensor<?x2xf32>
  %1 = tx.reshape %0 to [%twice] : tensor<?x2xf32> -> tensor<?xf32>
  %2 = tx.neg %1 : tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @factor_that_wastes_lanes_stays(
// CHECK:         linalg.generic {{.+}} tensor<40x5xf32>)
// CHECK:         linalg.generic {{.+}} tensor<200xf32>)
func.func @factor_that_wastes_lanes_stays(%x: tensor<5x40xf32>) -> tensor<200xf32> {
  %0 = tx.transpose %x [1, 0] : tensor<5x40xf32> -> tensor<40x5xf32>
  %1 = tx.reshape %0 to [200] : tensor<40x5xf32> -> tensor<200xf32>
  %2 = tx.neg %1 : tensor<200xf32>
  return %2 : tensor<200xf32>
}

// CHECK-LABEL: @checked_sizes_need_no_broadcast(
// CHECK:         call @__tx_fail
// CHECK:         linalg.generic
// CHECK:           %[[I:.+]] = linalg.index 0
// CHECK-NEXT:      tensor.extract %arg0[%[[I]]]
func.func @checked_sizes_need_no_broadcast(%x: tensor<?xf32>, %m: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %n, %m : index
  tx.assert %same, "the sizes differ"
  %0 = tx.broadcast %x to [%m] axes [0] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// WHY: fused, a kernel would have 16 versions
// CHECK-LABEL:   @borders_in_unknown_order_make_too_many_pieces(
// CHECK-COUNT-6:   linalg.generic
func.func @borders_in_unknown_order_make_too_many_pieces(%x: tensor<?x?xf32>, %fill: tensor<f32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = tensor.dim %x, %c0 : tensor<?x?xf32>
  %w = tensor.dim %x, %c1 : tensor<?x?xf32>
  %0 = tx.pad %x constant %fill low [1, 1] high [1, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = tx.slice %0 [0, 0] [%h, %w] [1, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %2 = tx.slice %0 [2, 2] [%h, %w] [1, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %3 = tx.sub %1, %2 : tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}
