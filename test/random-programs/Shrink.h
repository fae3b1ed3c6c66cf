// Makes a program that shows a fault as small as it can.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_SHRINK_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_SHRINK_H

#include "Program.h"

namespace mlir::tx::test {

/// Starts from the program of `seed`. `showsFault` gets only valid programs.
Program shrink(MLIRContext &context, uint64_t seed,
               function_ref<bool(const Program &)> showsFault);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_SHRINK_H
