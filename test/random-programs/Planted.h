// Faults that are put in on purpose, to test that they are found and shrunk.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_PLANTED_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_PLANTED_H

#include "Program.h"

#include <optional>

namespace mlir::tx::test {

enum class Planted : uint8_t {
  Nothing,
  /// A `tx.sub` of a `tx.transpose` swaps its operands.
  Swap,
  /// The result of a `tx.matmul` of `f32` is rounded to `f16`.
  Rounding,
  /// A `tx.tile` ends the process.
  Crash
};

/// What a compiler with `fault` would make of `program`, if it would err.
std::optional<Program> plant(const Program &program, Planted fault);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_PLANTED_H
