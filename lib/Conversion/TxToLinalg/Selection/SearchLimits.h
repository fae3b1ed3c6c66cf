// Detectors suppress all their boxes, and then keep the first few. The search
// can stop when it has those.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SELECTION_SEARCHLIMITS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SELECTION_SEARCHLIMITS_H

#include "mlir/IR/Operation.h"

namespace mlir::tx {

/// Lowers the limit of each `tx.nms` to the rows that are used.
void limitSearches(Operation *root);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SELECTION_SEARCHLIMITS_H
