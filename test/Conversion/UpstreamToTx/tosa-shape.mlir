// RUN: tensor-opt %s --tx-raise | FileCheck %s

// CHECK-LABEL: @const
// CHECK-NEXT:    tx.constant dense<[1, 200]> : tensor<2xui8>
// CHECK-NEXT:    tosa.const
func.func @const() -> (tensor<2xui8>, tensor<2xi48>) {
  %0 = "tosa.const"() <{values = dense<[1, 200]> : tensor<2xui8>}> : () -> tensor<2xui8>
  %1 = "tosa.const"() <{values = dense<1> : tensor<2xi48>}> : () -> tensor<2xi48>
  return %0, %1 : tensor<2xui8>, tensor<2xi48>
}

// CHECK-LABEL: @const_of_too_many_elements_stays
// CHECK-NEXT:    tosa.const
func.func @const_of_too_many_elements_stays() -> tensor<1073741824x1073741824xi8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1073741824x1073741824xi8>}> : () -> tensor<1073741824x1073741824xi8>
  return %0 : tensor<1073741824x1073741824xi8>
}

// CHECK-LABEL: @identity
// CHECK-NEXT:    return %arg0
func.func @identity(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.identity %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @unranked_stays
// CHECK:         tosa.identity %arg0
func.func @unranked_stays(%x: tensor<*xf32>) -> tensor<4xf32> {
  %0 = tosa.identity %x : (tensor<*xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @reshape
// CHECK-NEXT:    tx.reshape %arg0 to [3, 2]
func.func @reshape(%x: tensor<6xf32>) -> tensor<3x2xf32> {
  %s = tosa.const_shape {values = dense<[3, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %s : (tensor<6xf32>, !tosa.shape<2>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @reshape_dynamic
// CHECK:         %[[N:.*]] = arith.divui %dim, %c3
// CHECK-NEXT:    tx.reshape %arg0 to [3, %[[N]]]
func.func @reshape_dynamic(%x: tensor<?xf32>) -> tensor<3x?xf32> {
  %s = tosa.const_shape {values = dense<[3, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %s : (tensor<?xf32>, !tosa.shape<2>) -> tensor<3x?xf32>
  return %0 : tensor<3x?xf32>
}

// CHECK-LABEL: @transpose
// CHECK-NEXT:    tx.transpose %arg0 [1, 0]
func.func @transpose(%x: tensor<2x?xf32>) -> tensor<?x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x?xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: @slice
// CHECK-NEXT:    tx.slice %arg0 [1, 2] [2, 3] [1, 1]
func.func @slice(%x: tensor<?x5xf32>) -> tensor<2x3xf32> {
  %start = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %x, %start, %size : (tensor<?x5xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @slice_with_unknown_start_stays
// CHECK:         tosa.slice %arg0
func.func @slice_with_unknown_start_stays(%x: tensor<?xf32>) -> tensor<2xf32> {
  %start = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %start, %size : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @reverse
// CHECK-NEXT:    tx.slice %arg0 [0, 4] [2, 5] [1, -1]
func.func @reverse(%x: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %0 = tosa.reverse %x {axis = 1 : i32} : (tensor<2x5xf32>) -> tensor<2x5xf32>
  return %0 : tensor<2x5xf32>
}

// CHECK-LABEL: @quantized_stays
// CHECK:         tosa.reverse %arg0
func.func @quantized_stays(%x: tensor<4x!quant.uniform<i8:f32, 0.5>>) -> tensor<4x!quant.uniform<i8:f32, 0.5>> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<4x!quant.uniform<i8:f32, 0.5>>) -> tensor<4x!quant.uniform<i8:f32, 0.5>>
  return %0 : tensor<4x!quant.uniform<i8:f32, 0.5>>
}

// CHECK-LABEL: @concat
// CHECK-NEXT:    tx.concat %arg0, %arg1 axis 0
func.func @concat(%x: tensor<2xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.concat %x, %y {axis = 0 : i32} : (tensor<2xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @pad
// CHECK-NEXT:    %[[C:.*]] = tx.constant
// CHECK-NEXT:    %[[V:.*]] = tx.reshape %[[C]] to []
// CHECK-NEXT:    tx.pad %arg0 constant %[[V]] low [1, 3] high [2, 4]
func.func @pad(%x: tensor<2x?xf32>) -> tensor<5x?xf32> {
  %p = tosa.const_shape {values = dense<[1, 2, 3, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %v = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %p, %v : (tensor<2x?xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<5x?xf32>
  return %0 : tensor<5x?xf32>
}

// CHECK-LABEL: @pad_by_unknown_amount_stays
// CHECK:         tosa.pad %arg0
func.func @pad_by_unknown_amount_stays(%x: tensor<2xf32>) -> tensor<?xf32> {
  %p = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %v = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %p, %v : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @tile
// CHECK-NEXT:    tx.tile %arg0 [2, 3]
func.func @tile(%x: tensor<2x?xf32>) -> tensor<4x?xf32> {
  %m = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %m : (tensor<2x?xf32>, !tosa.shape<2>) -> tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}

// CHECK-LABEL: @tile_by_unknown_multiple_stays
// CHECK:         tosa.tile %arg0
func.func @tile_by_unknown_multiple_stays(%x: tensor<2xf32>) -> tensor<?xf32> {
  %m = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %x, %m : (tensor<2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @gather
// CHECK-NEXT:    tx.gather %arg0[%arg1] axis 1 batch_dims 1
func.func @gather(%x: tensor<2x9x3xf32>, %y: tensor<2x4xi32>) -> tensor<2x4x3xf32> {
  %0 = tosa.gather %x, %y : (tensor<2x9x3xf32>, tensor<2x4xi32>) -> tensor<2x4x3xf32>
  return %0 : tensor<2x4x3xf32>
}

// CHECK-LABEL: @gather_from_one_batch
// CHECK-NEXT:    %[[I:.*]] = tx.reshape %arg1 to [4]
// CHECK-NEXT:    tx.gather %arg0[%[[I]]] axis 1 :
func.func @gather_from_one_batch(%x: tensor<1x9x3xf32>, %y: tensor<1x4xi32>) -> tensor<1x4x3xf32> {
  %0 = tosa.gather %x, %y : (tensor<1x9x3xf32>, tensor<1x4xi32>) -> tensor<1x4x3xf32>
  return %0 : tensor<1x4x3xf32>
}

// CHECK-LABEL: @resize
// CHECK-NEXT:    tx.resize %arg0 nearest asymmetric axes [2] to [6]
func.func @resize(%x: tensor<?x3x3x2xf32>) -> tensor<?x3x6x2xf32> {
  %scale = tosa.const_shape {values = dense<[1, 1, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR} : (tensor<?x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x3x6x2xf32>
  return %0 : tensor<?x3x6x2xf32>
}

// CHECK-LABEL: @resize_to_gather
// CHECK-NEXT:    %[[I:.*]] = tx.constant dense<[1, 2, 2, 3]>
// CHECK-NEXT:    tx.gather %arg0[%[[I]]] axis 1
func.func @resize_to_gather(%x: tensor<1x4x3x2xi8>) -> tensor<1x4x3x2xi8> {
  %scale = tosa.const_shape {values = dense<[2, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR} : (tensor<1x4x3x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x3x2xi8>
  return %0 : tensor<1x4x3x2xi8>
}

// CHECK-LABEL: @resize_that_changes_nothing
// CHECK-NEXT:    return %arg0
func.func @resize_that_changes_nothing(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %scale = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @bilinear_resize_stays
// CHECK:         tosa.resize %arg0
func.func @bilinear_resize_stays(%x: tensor<1x3x3x2xf32>) -> tensor<1x5x5x2xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x5x2xf32>
  return %0 : tensor<1x5x5x2xf32>
}

// CHECK-LABEL: @resize_of_dynamic_height_stays
// CHECK:         tosa.resize %arg0
func.func @resize_of_dynamic_height_stays(%x: tensor<1x?x3x2xf32>) -> tensor<1x?x5x2xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR} : (tensor<1x?x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x5x2xf32>
  return %0 : tensor<1x?x5x2xf32>
}

// CHECK-LABEL: @resize_in_steps_finer_than_its_floats_stays
// CHECK:         tosa.resize %arg0
func.func @resize_in_steps_finer_than_its_floats_stays(%x: tensor<1x3x3x2xbf16>) -> tensor<1x5x3x2xbf16> {
  %scale = tosa.const_shape {values = dense<[1024, 512, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR} : (tensor<1x3x3x2xbf16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x3x2xbf16>
  return %0 : tensor<1x5x3x2xbf16>
}
