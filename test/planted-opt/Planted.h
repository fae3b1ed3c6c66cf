// Rules with known faults, each beside its correct version.

#ifndef TENSOR_OPT_TEST_PLANTED_OPT_PLANTED_H
#define TENSOR_OPT_TEST_PLANTED_OPT_PLANTED_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tx::test {

/// Whether the rules take their faulty form.
bool isFaulty();

void populatePlantedPatterns(RewritePatternSet &patterns);

/// A dialect that stands for a downstream project's, with planted folds.
void registerToyDialect(DialectRegistry &registry);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_PLANTED_OPT_PLANTED_H
