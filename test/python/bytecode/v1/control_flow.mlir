// What the importers write around tx ops: names, sizes, calls, branches and loops.

func.func private @square(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = tx.mul %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @main(%x: tensor<3xf32> {tx.name = "x"}) -> (tensor<?xf32> {tx.name = "y"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %start = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  %long = scf.while (%v = %start) : (tensor<?xf32>) -> tensor<?xf32> {
    %n = tensor.dim %v, %c0 : tensor<?xf32>
    %short = arith.cmpi slt, %n, %c9 : index
    scf.condition(%short) %v : tensor<?xf32>
  } do {
  ^bb0(%v: tensor<?xf32>):
    %twice = tx.concat %v, %v axis 0 : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
    scf.yield %twice : tensor<?xf32>
  }
  %y = scf.for %i = %c0 to %c9 step %c1 iter_args(%v = %long) -> tensor<?xf32> {
    %first = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %first -> tensor<?xf32> {
      %squared = func.call @square(%v) : (tensor<?xf32>) -> tensor<?xf32>
      scf.yield %squared : tensor<?xf32>
    } else {
      %doubled = tx.add %v, %v : tensor<?xf32>
      scf.yield %doubled : tensor<?xf32>
    }
    scf.yield %next : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
