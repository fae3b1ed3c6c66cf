// How far compiled code may stray from the interpreter, element by element.
//
// Only sums, blends and functions such as `exp` have a tolerance. Each later op
// carries that error along. So a comparison of two sums must be exact wherever
// they are further apart than their errors, and is open only at the rest.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_ESTIMATE_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_ESTIMATE_H

#include "mlir/IR/Operation.h"
#include "tensor-opt/Reference/Tensor.h"

#include <optional>
#include <string>

namespace mlir::tx::test {

struct Estimate {
  /// The interpreter's.
  Tensor value;
  /// In `f64`, and absent if 0 throughout. Where it is 0 the bits must be the
  /// same, but for those of a NaN. Where it is infinite the element is open:
  /// any will do. Otherwise a NaN or an infinity must stay what it is.
  std::optional<Tensor> radius = std::nullopt;

  int64_t countOpen() const;

  /// Describes the first way in which `actual` is not allowed.
  std::optional<std::string> findMismatch(const Tensor &actual) const;
};

/// The estimate of an op's `result`. There is none if an error in `operands`
/// could move other elements, change a size or make the op fail.
std::optional<Estimate> estimateResult(Operation *op,
                                       ArrayRef<Estimate> operands,
                                       const Tensor &result);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_ESTIMATE_H
