// Runs two functions on the same inputs.

#ifndef TENSOR_OPT_LIB_CHECK_COMPARE_H
#define TENSOR_OPT_LIB_CHECK_COMPARE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <cstdint>
#include <string>

namespace mlir::tx::check {

struct Verdict {
  enum Kind : uint8_t { Passed, Failed, Unchecked };

  static Verdict unchecked(const Twine &reason) {
    return {Unchecked, reason.str()};
  }

  Kind kind = Passed;
  /// What went wrong, or why nothing is known.
  std::string reason = {};
  /// For a failure: IR, with the inputs in comments.
  std::string reproducer = {};
};

/// Passes if `after` gives every bit of `before`'s results on the inputs tried
/// for which `before` succeeds. The interpreter must know all their ops.
Verdict compare(func::FuncOp before, func::FuncOp after, uint64_t seed);

} // namespace mlir::tx::check

#endif // TENSOR_OPT_LIB_CHECK_COMPARE_H
