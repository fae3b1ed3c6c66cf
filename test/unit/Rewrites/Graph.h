// A function under construction, with inputs on which it runs.

#ifndef TENSOR_OPT_TEST_UNIT_REWRITES_GRAPH_H
#define TENSOR_OPT_TEST_UNIT_REWRITES_GRAPH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::test {

using Dims = SmallVector<int64_t>;

/// The bit mask that makes every axis of an input dynamic.
inline constexpr uint64_t kAllAxes = ~uint64_t(0);

/// Floats that all differ, also between two `salt`s. The first of salt 0 is -0.
Tensor makeDistinct(ArrayRef<int64_t> shape, int64_t salt);

bool haveSameBits(const Tensor &lhs, const Tensor &rhs);

class Graph {
public:
  explicit Graph(MLIRContext &context);

  /// An argument of distinct floats, whose type hides the `dynamicAxes`.
  Value addInput(ArrayRef<int64_t> shape, uint64_t dynamicAxes = 0);
  /// An `index` argument.
  Size addSizeInput(int64_t value);
  Value addConstant(const Tensor &tensor);
  Value addIndices(ArrayRef<int64_t> shape, ArrayRef<int64_t> indices);

  template <typename OpTy, typename... Args>
  Value add(Args &&...args) {
    return OpTy::create(builder, builder.getUnknownLoc(),
                        std::forward<Args>(args)...);
  }
  Value reshape(Value x, ArrayRef<Size> shape);
  Value transpose(Value x, ArrayRef<int64_t> permutation);
  Value slice(Value x, int64_t axis, const SliceRange &range);
  Value flip(Value x, int64_t axis);

  /// The sizes of `x` as the program computes them.
  Shape getShape(Value x) { return sizes.getShape(x); }
  SmallVector<OpFoldResult> toList(ArrayRef<Size> list);

  /// What `x` is on the inputs.
  Tensor evaluate(Value x);
  Dims getDims(Value x) { return Dims(evaluate(x).getShape()); }

  func::FuncOp finish(ValueRange results);
  ArrayRef<Tensor> getInputs() const { return inputs; }

private:
  Value addArgument(Type type, const Tensor &input);

  OpBuilder builder;
  SizeBuilder sizes{builder, builder.getUnknownLoc()};
  OwningOpRef<func::FuncOp> function;
  SmallVector<Tensor> inputs;
  DenseMap<Value, Tensor> values;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_REWRITES_GRAPH_H
