// A program under construction, which knows each of its values.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_DRAFT_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_DRAFT_H

#include "../unit/Rewrites/Choices.h"
#include "Estimate.h"
#include "Program.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

namespace mlir::tx::test {

using Dims = SmallVector<int64_t>;

class Draft;

/// Adds ops that use `x`, and returns their result. Null if `x` does not suit.
/// The ops must be valid on the draft's inputs.
using Step = Value (*)(Draft &draft, Value x);

class Draft : public Choices {
public:
  /// No size that is drawn exceeds `maxSize`.
  Draft(MLIRContext &context, uint64_t seed, int64_t maxSize);

  /// Tries `step`, and takes it back if its result is too large, tells little,
  /// or has no estimate. Otherwise that becomes one of the nodes. With
  /// `choices` of its own, a step stays the same when others change.
  Value attempt(Step step, Value x, const Choices &choices);

  /// Returns the nodes that nothing uses, and a few others.
  Program finish();

  // What a value is on the inputs.

  Estimate getEstimate(Value x);
  Dims getDims(Value x) { return Dims(getEstimate(x).value.getShape()); }
  ElementType getType(Value x);
  /// Gives a region's argument the value that it has first.
  void define(Value argument, const Estimate &estimate);
  /// Finds the results of a finished branch or loop, if they have estimates.
  bool runFlow(Operation *op);

  // Random sizes and types.

  int64_t drawSize();
  /// From 1 to `most`.
  int64_t drawCount(int64_t most) {
    return std::min(between(1, most), maxSize);
  }
  Dims drawDims(int64_t rank);
  /// Whether a result of these sizes is small enough.
  bool fits(ArrayRef<int64_t> dims) const;
  ElementType drawType();
  ElementType drawFloatType();

  // New ops and arguments.

  template <typename OpTy, typename... Args>
  OpTy add(Args &&...args) {
    return OpTy::create(builder, builder.getUnknownLoc(),
                        std::forward<Args>(args)...);
  }
  /// An argument, some of whose first `numFree` sizes may be dynamic.
  Value addInput(const Tensor &tensor, size_t numFree = SIZE_MAX);
  /// Such an argument, or a constant.
  Value addData(const Tensor &tensor, size_t numFree = SIZE_MAX);
  Value addConstant(const Tensor &tensor);
  /// An argument or a constant.
  Value addScalar(Type type, const Tensor &scalar);
  /// A literal, or a value from one of the places where sizes come from.
  Size addSize(int64_t value);
  Shape addSizes(ArrayRef<int64_t> values);

  /// As the program computes them, though at times as a literal.
  Size getDim(Value x, int64_t axis);
  Shape getShape(Value x);
  SmallVector<OpFoldResult> toList(ArrayRef<Size> list);

  OpBuilder builder;
  SizeBuilder sizes{builder, builder.getUnknownLoc()};
  /// The results of the steps that are visible at the insertion point.
  SmallVector<Value> nodes;

private:
  Value addArgument(Type type, const Tensor &input);
  void evaluate(Operation *op);
  bool isWorthKeeping(Value y);
  void varyType(Value y);

  Program program;
  DenseMap<Value, Estimate> estimates;
  /// Whether an op of the current step has no estimate.
  bool isSpoiled = false;
  int64_t maxSize;
  int64_t maxElements;
  /// Of the sizes, in percent.
  int64_t dynamicShare;
  uint64_t salt;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_DRAFT_H
