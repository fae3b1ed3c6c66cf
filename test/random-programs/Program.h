// A function, and inputs on which it runs.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_PROGRAM_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_PROGRAM_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::test {

using Tensors = SmallVector<Tensor>;

struct Program {
  func::FuncOp getFunction() const {
    return cast<func::FuncOp>(module.get().getBody()->front());
  }
  Program clone() const { return {module.get().clone(), calls}; }

  /// Makes the function return `results`, and erases the ops and arguments
  /// that they do not need.
  void setResults(ArrayRef<Value> results);

  /// Writes `program.mlir`, which starts with `comment`, and a `.npy` file for
  /// each input.
  llvm::Error save(StringRef folder, StringRef comment) const;

  OwningOpRef<ModuleOp> module;
  /// The inputs of each call.
  SmallVector<Tensors, 1> calls;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_PROGRAM_H
