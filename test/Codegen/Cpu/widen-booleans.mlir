// RUN: tensor-opt %s --tx-cpu-widen-booleans | FileCheck %s

// CHECK: memref.global "private" constant @mask : memref<3xi8> = dense<[1, 0, 1]>
memref.global "private" constant @mask : memref<3xi1> = dense<[true, false, true]>

// CHECK-LABEL: @elements_are_bytes(
// CHECK-SAME:    memref<?xi8>
// CHECK:         %[[BYTE:.+]] = memref.load {{.+}} : memref<3xi8>
// CHECK:         %[[FLAG:.+]] = arith.cmpi ne, %[[BYTE]]
// CHECK:         %[[WIDE:.+]] = arith.extui %[[FLAG]] : i1 to i8
// CHECK:         memref.store %[[WIDE]]
func.func @elements_are_bytes(%out: memref<?xi1>, %i: index) {
  %mask = memref.get_global @mask : memref<3xi1>
  %0 = memref.load %mask[%i] : memref<3xi1>
  memref.store %0, %out[%i] : memref<?xi1>
  return
}

// CHECK-LABEL: @scalars_and_vectors_stay(
// CHECK-SAME:    -> (i1, vector<4xi1>)
func.func @scalars_and_vectors_stay(%a: i1, %b: vector<4xi1>) -> (i1, vector<4xi1>) {
  return %a, %b : i1, vector<4xi1>
}
