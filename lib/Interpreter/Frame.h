// The values of one call, each of which is dropped at its last use.

#ifndef TENSOR_OPT_LIB_INTERPRETER_FRAME_H
#define TENSOR_OPT_LIB_INTERPRETER_FRAME_H

#include "mlir/IR/Operation.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::tx {

/// Where each value of a function dies.
class Lifetimes {
public:
  explicit Lifetimes(Region &body);

private:
  friend class Frame;

  void endIn(Block &block, Value value);

  /// What dies once an op has read its operands, and once a loop has ended.
  DenseMap<Operation *, SmallVector<Value, 2>> atStart, atEnd;
};

class Frame {
public:
  explicit Frame(const Lifetimes &lifetimes) : lifetimes(lifetimes) {}

  void define(ValueRange values, SmallVector<Tensor> tensors);
  /// Returns the op's operands. The frame keeps none that is not used again.
  SmallVector<Tensor> start(Operation *op);
  void end(Operation *op, SmallVector<Tensor> results);

private:
  const Lifetimes &lifetimes;
  DenseMap<Value, Tensor> live;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_INTERPRETER_FRAME_H
