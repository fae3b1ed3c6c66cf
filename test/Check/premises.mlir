// A rule may rely on what another op of the function requires.

// RUN: split-file %s %t
// RUN: planted-opt %t/asserted.mlir --tx-check-rewrites --planted --faulty 2>&1 | FileCheck %s --check-prefix=ASSERTED
// RUN: not planted-opt %t/unrelated.mlir --tx-check-rewrites --planted --faulty 2>&1 | FileCheck %s --check-prefix=UNRELATED

// ASSERTED: 1 0 0 DropSameTypeReshape
// UNRELATED: 0 1 0 DropSameTypeReshape

//--- asserted.mlir
func.func @asserted(%x: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %a = arith.cmpi eq, %rows, %m : index
  %b = arith.cmpi eq, %columns, %n : index
  tx.assert %a, "rows"
  tx.assert %b, "columns"
  %0 = tx.reshape %x to [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

//--- unrelated.mlir
func.func @unrelated(%x: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %a = arith.cmpi sle, %m, %n : index
  tx.assert %a, "tall"
  %0 = tx.reshape %x to [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
