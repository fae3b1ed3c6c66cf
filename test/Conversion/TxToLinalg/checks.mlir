// RUN: tensor-opt %s --convert-tx-to-linalg | mlir-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ASSERT --implicit-check-not=__tx_fail
// RUN: tensor-opt %s --convert-tx-to-linalg=checks=status | mlir-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STATUS --implicit-check-not=cf.assert
// RUN: tensor-opt %s --convert-tx-to-linalg=checks=clamp | mlir-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CLAMP --implicit-check-not=cf.assert \
// RUN:     --implicit-check-not=__tx_fail --implicit-check-not='"reduction"'

// STATUS: func.func private @__tx_fail_2(index, index)

// CHECK-LABEL: @user_assert(
// ASSERT:        cf.assert %arg0, "tx.assert at node 'a \22b\22 {} {0} %s': ? is not 3"
// STATUS:        scf.if
// STATUS-NEXT:     call @__tx_fail_2(%arg1, %c3)
// STATUS-SAME:       "{} is not {}"
// STATUS-SAME:       "tx.assert at node 'a \22b\22 {} {0} %s'"
func.func @user_assert(%ok: i1, %n: index) {
  %three = arith.constant 3 : index
  tx.assert %ok, "{} is not {}"(%n, %three) loc("a \22b\22 {} {0} %s")
  return
}

// CHECK-LABEL: @elements(
// ASSERT:        "reduction"
// ASSERT:        cf.assert %{{.+}}, "tx.gather at node 'g': index ? is out of range for axis 0 of size ?"
// STATUS:        "reduction"
// STATUS:        scf.if
// STATUS:          tensor.extract %arg1
// STATUS:          call @__tx_fail_2
// CHECK:         "parallel"
// CHECK-DAG:       arith.minsi
// CHECK-DAG:       arith.maxsi
// CHECK:           tensor.extract %arg0
func.func @elements(%x: tensor<?xf32>, %i: tensor<4xi64>) -> tensor<4xf32> {
  %0 = tx.gather %x[%i] axis 0 : tensor<?xf32>, tensor<4xi64> -> tensor<4xf32> loc("g")
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @sizes_that_may_differ(
// ASSERT:        cf.assert %{{.+}}, "tx.add at {{.*}}checks.mlir:[[@LINE+4]]:8:
// STATUS:        call @__tx_fail_2
// CHECK:         linalg.generic
func.func @sizes_that_may_differ(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tx.add %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @static_sizes(
// CHECK-NEXT:    tensor.empty
// CHECK-NEXT:    linalg.generic
func.func @static_sizes(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tx.add %a, %b : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @cast_claims_a_size(
// ASSERT:        cf.assert {{.+}} axis 0 has size ?, but the cast claims 4"
// STATUS:        call @__tx_fail_2
// CLAMP-NOT:     scf.if
// CHECK:         tensor.cast
func.func @cast_claims_a_size(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @cast_forgets_a_size(
// CHECK-NEXT:    tensor.cast
func.func @cast_forgets_a_size(%x: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}
