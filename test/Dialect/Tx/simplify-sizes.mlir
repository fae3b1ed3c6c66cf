// RUN: tensor-opt %s --tx-simplify -o %t
// RUN: FileCheck %s < %t
// RUN: tensor-opt %t --tx-simplify | diff %t -

// CHECK-LABEL: @cancels
// CHECK: %[[N:.*]] = tensor.dim
// CHECK-NEXT: return %[[N]], %[[N]], %[[N]], %[[N]], %[[N]], %c1 :
func.func @cancels(%x: tensor<?xf32>, %k: index) -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %n1 = arith.addi %n, %c1 : index
  %k1 = arith.addi %k, %c1 : index
  %sum = arith.addi %n1, %k : index
  %a = arith.subi %sum, %k1 : index
  %n6 = arith.muli %n, %c6 : index
  %b = arith.divsi %n6, %c6 : index
  %odd = arith.addi %n6, %c1 : index
  %c = arith.divui %odd, %c6 : index
  %d = arith.maxsi %n, %c0 : index
  %e = arith.minsi %n, %n1 : index
  %f = arith.remui %odd, %c6 : index
  return %a, %b, %c, %d, %e, %f : index, index, index, index, index, index
}

// An argument may be negative, and 64 times a size may wrap.
// CHECK-LABEL: @may_wrap
// CHECK: arith.divsi
// CHECK: arith.divsi
// CHECK: arith.maxsi
// CHECK: arith.minsi
func.func @may_wrap(%x: tensor<?xf32>, %k: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %k64 = arith.muli %k, %c64 : index
  %a = arith.divsi %k64, %c64 : index
  %n64 = arith.muli %n, %c64 : index
  %b = arith.divsi %n64, %c64 : index
  %c = arith.maxsi %k, %c0 : index
  %more = arith.addi %k, %c64 : index
  %d = arith.minsi %k, %more : index
  return %a, %b, %c, %d : index, index, index, index
}

// The number of elements bounds the product, but `w` may be 0.
// CHECK-LABEL: @divides_product
// CHECK: %[[N:.*]] = tensor.dim %arg0, %c0
// CHECK: %[[W:.*]] = tensor.dim %arg0, %c1
// CHECK: %[[NW:.*]] = arith.muli %[[N]], %[[W]]
// CHECK: %[[Q:.*]] = arith.divui %[[NW]], %[[W]]
// CHECK-NEXT: return %[[NW]], %[[Q]]
func.func @divides_product(%x: tensor<?x?x768xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c768 = arith.constant 768 : index
  %n = tensor.dim %x, %c0 : tensor<?x?x768xf32>
  %w = tensor.dim %x, %c1 : tensor<?x?x768xf32>
  %nw = arith.muli %n, %w : index
  %count = arith.muli %nw, %c768 : index
  %a = arith.divui %count, %c768 : index
  %b = arith.divui %nw, %w : index
  return %a, %b : index, index
}

// CHECK-LABEL: @divides_by_positive
// CHECK: %[[N:.*]] = arith.remui
// CHECK-NEXT: return %[[N]]
func.func @divides_by_positive(%x: tensor<?x?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %d0 = tensor.dim %x, %c0 : tensor<?x?xf32>
  %d1 = tensor.dim %x, %c1 : tensor<?x?xf32>
  %n = arith.remui %d0, %c9 : index
  %w = arith.maxsi %d1, %c1 : index
  %nw = arith.muli %n, %w : index
  %q = arith.divui %nw, %w : index
  return %q : index
}

// CHECK-LABEL: @comparisons
// CHECK: %[[POSITIVE:.*]] = arith.cmpi sgt
// CHECK-NEXT: tx.assert %[[POSITIVE]], "may be 0"
// CHECK-NEXT: %[[U:.*]] = arith.cmpi ugt
// CHECK-NEXT: return %dim, %[[U]]
func.func @comparisons(%x: tensor<?xf32>, %k: index) -> (index, i1) {
  %c0 = arith.constant 0 : index
  %minus = arith.constant -1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %last = arith.addi %n, %minus : index
  %below = arith.cmpi slt, %last, %n : index
  tx.assert %below, "always"
  %inferred = arith.cmpi eq, %n, %minus : index
  %size = arith.select %inferred, %k, %n : index
  %positive = arith.cmpi sgt, %n, %c0 : index
  tx.assert %positive, "may be 0"
  %wraps = arith.cmpi ugt, %n, %last : index
  return %size, %wraps : index, i1
}

// CHECK-LABEL: @one_value
// CHECK: %[[A:.*]] = arith.muli
// CHECK-NEXT: %[[B:.*]] = arith.addi %arg0, %arg1
// CHECK-NEXT: return %[[A]], %[[A]], %[[B]]
func.func @one_value(%n: index, %w: index) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %n1 = arith.addi %n, %c1 : index
  %a = arith.muli %n1, %w : index
  %nw = arith.muli %n, %w : index
  %b = arith.addi %w, %nw : index
  %c = arith.addi %n, %w : index
  return %a, %b, %c : index, index, index
}

// Only what follows the assertion may rely on it.
// CHECK-LABEL: @asserted
// CHECK: tx.iota [%arg0]
// CHECK: arith.cmpi eq, %arg0, %arg1
// CHECK: tx.assert
// CHECK: tx.iota [%arg1, %arg2]
func.func @asserted(%n: index, %m: index, %k: index) -> (tensor<?xi32>, tensor<?x?xi32>) {
  %before = tx.iota [%n] axis 0 : tensor<?xi32>
  %same = arith.cmpi eq, %n, %m : index
  tx.assert %same, "differ"
  %other = arith.cmpi ne, %k, %m : index
  tx.assert %other, "equal"
  %after = tx.iota [%n, %k] axis 0 : tensor<?x?xi32>
  return %before, %after : tensor<?xi32>, tensor<?x?xi32>
}

// CHECK-LABEL: @same_size_views
// CHECK: %[[SUM:.*]] = tx.add
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[SUM]]
func.func @same_size_views(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>)
    -> (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %y, %c0 : tensor<?x?xf32>
  %w = tensor.dim %y, %c1 : tensor<?x?xf32>
  %sum = tx.add %x, %y : tensor<?x?xf32>
  %a = tx.reshape %sum to [%n, %w] : tensor<?x?xf32> -> tensor<?x?xf32>
  %b = tx.broadcast %sum to [%n, %w] axes [0, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %c = tx.slice %sum [0, 0] [%n, %w] [1, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %a, %b, %c : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: @whole_concat
// CHECK: %[[ALL:.*]] = tx.concat
// CHECK-NEXT: return %[[ALL]]
func.func @whole_concat(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %m = tensor.dim %y, %c0 : tensor<?xf32>
  %sum = arith.addi %m, %n : index
  %all = tx.concat %x, %y axis 0 : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  %s = tx.slice %all [0] [%sum] [1] : tensor<?xf32> -> tensor<?xf32>
  return %s : tensor<?xf32>
}

// CHECK-LABEL: @other_views
// CHECK: tx.reshape
// CHECK: tx.slice
func.func @other_views(%x: tensor<?x?xf32>, %k: index) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?x?xf32>
  %w = tensor.dim %x, %c1 : tensor<?x?xf32>
  %a = tx.reshape %x to [%w, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  %b = tx.slice %x [%k, 0] [%n, %w] [-1, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %a, %b : tensor<?x?xf32>, tensor<?x?xf32>
}
