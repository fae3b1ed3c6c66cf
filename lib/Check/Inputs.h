// Makes up inputs on which a function succeeds.

#ifndef TENSOR_OPT_LIB_CHECK_INPUTS_H
#define TENSOR_OPT_LIB_CHECK_INPUTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tensor-opt/Reference/Tensor.h"

#include <optional>
#include <random>

namespace mlir::tx::check {

/// Whether the checker leaves a tensor of this shape alone. Sizes that are 0
/// or dynamic count as 1.
bool isTooLarge(ArrayRef<int64_t> shape);

bool canMakeInput(Type type);

/// Climbs towards valid inputs: it changes one choice at a time, and keeps the
/// change unless the function then fails earlier.
class InputSearch {
public:
  InputSearch(func::FuncOp function, uint64_t seed);

  /// Nothing if an input is too large.
  std::optional<SmallVector<Tensor>> makeInputs();

  /// Makes all choices afresh.
  void restart();

  /// Takes note that the last inputs failed after `opsDone` ops.
  void retry(int64_t opsDone);

private:
  /// What is free in an input.
  struct Choice {
    enum Kind : uint8_t { Size, Integer, Filling };
    Kind kind;
    int64_t value = 0;
  };

  int64_t draw(Choice::Kind kind);

  SmallVector<Type> types;
  std::mt19937_64 random;
  /// The function's own sizes, which dynamic ones may have to match.
  SmallVector<int64_t> staticSizes;
  SmallVector<Choice> choices, best;
  int64_t bestOpsDone = -1;
  int64_t restarts = 0;
  int64_t retries = 0;
};

} // namespace mlir::tx::check

#endif // TENSOR_OPT_LIB_CHECK_INPUTS_H
