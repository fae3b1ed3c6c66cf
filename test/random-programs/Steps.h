// The steps from which programs grow, by the family of their op.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_STEPS_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_STEPS_H

#include "Draft.h"

namespace mlir::tx::test {

struct WeightedStep {
  Step step;
  /// How often it is tried, beside those of all families.
  int weight;
};

ArrayRef<WeightedStep> getShapeSteps();
ArrayRef<WeightedStep> getIndexSteps();
ArrayRef<WeightedStep> getMathSteps();
ArrayRef<WeightedStep> getReductionSteps();
ArrayRef<WeightedStep> getSelectionSteps();
ArrayRef<WeightedStep> getSamplingSteps();
ArrayRef<WeightedStep> getFlowSteps();

/// Adds up to `count` random steps. Most use the result of the one before, the
/// first of them `x`. Returns the last result.
Value grow(Draft &d, Value x, int64_t count);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_STEPS_H
