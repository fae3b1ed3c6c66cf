// Makes a valid program from a seed.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_GENERATE_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_GENERATE_H

#include "Program.h"

namespace mlir::tx::test {

/// Under a `maxSize`, it is mostly the same
/// ops on smaller tensors.
Program generate(MLIRContext &context, uint64_t seed,
                 int64_t maxSize = INT64_MAX);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_GENERATE_H
