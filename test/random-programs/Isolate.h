// Runs code in a child process, so that a crash is one more kind of fault.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_ISOLATE_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_ISOLATE_H

#include "Comparer.h"

namespace mlir::tx::test {

/// Zeroed memory that this process shares with its children, for all its life.
void *allocateShared(size_t bytes);

/// The fault that `work` returns, or the way in which it ends its process.
std::optional<Fault> runIsolated(function_ref<std::optional<Fault>()> work);

/// From within `work`: starts the time limit afresh.
void restartTimeLimit();

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_ISOLATE_H
