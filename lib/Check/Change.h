// Finds what differs between two snapshots, and judges it.

#ifndef TENSOR_OPT_LIB_CHECK_CHANGE_H
#define TENSOR_OPT_LIB_CHECK_CHANGE_H

#include "Compare.h"
#include "Snapshot.h"

#include <optional>

namespace mlir::tx::check {

/// Whether `op`, of `from`, is in `to` with the same attributes, types and
/// operands.
bool isUntouched(const Snapshot &from, Operation *op, const Snapshot &to);

/// `root` is the op of `before` that a rule was applied to, or null if the edit
/// is not one rule's. Returns nothing if no value that is used was replaced.
std::optional<Verdict> judgeChange(const Snapshot &before,
                                   const Snapshot &after, Operation *root,
                                   uint64_t seed);

} // namespace mlir::tx::check

#endif // TENSOR_OPT_LIB_CHECK_CHANGE_H
