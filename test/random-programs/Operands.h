// Finds further operands for an op, and adapts values to what it takes.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_OPERANDS_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_OPERANDS_H

#include "Draft.h"

namespace mlir::tx::test {

/// An earlier node, new data, a splat, an iota, or a view of new data.
Value addOperand(Draft &d, ElementType type, ArrayRef<int64_t> dims);
/// The same with the sizes of `x`.
Value addOperandLike(Draft &d, ElementType type, Value x);

Value addSplatLike(Draft &d, Value x, double value);

/// Valid indices for an axis of size `n`, which may be computed. Null if there
/// are none.
Value addIndices(Draft &d, ArrayRef<int64_t> dims, int64_t n, bool wraps);

/// These add no op if `x` already is what they ask for.
Value toType(Draft &d, Value x, ElementType type);
Value toNumber(Draft &d, Value x);
Value toInteger(Draft &d, Value x);
Value toFloat(Draft &d, Value x);
Value toRank(Draft &d, Value x, int64_t rank);
/// Crops and pads `x` to the sizes of `like`, and gives it the same type.
Value toTypeOf(Draft &d, Value x, Value like);
/// By `tensor.cast`.
Value toTensorType(Draft &d, Value x, Type type);

/// Some of the axes below `rank`, in any order.
Dims drawAxes(Draft &d, int64_t rank, int64_t count);

/// Any case of an enum.
template <typename Enum>
Enum drawCase(Choices &choices) {
  int64_t count = 0;
  while (!stringifyEnum(static_cast<Enum>(count)).empty())
    ++count;
  return static_cast<Enum>(choices.below(count));
}

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_OPERANDS_H
