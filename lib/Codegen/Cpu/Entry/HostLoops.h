// The loops that an entry function runs itself.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_HOSTLOOPS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_HOSTLOOPS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::tx {

/// The outermost loops in `function` that `accepts` takes. A linalg op counts
/// as one.
inline SmallVector<Operation *>
findOutermostLoops(Operation *function,
                   function_ref<bool(Operation *)> accepts) {
  SmallVector<Operation *> loops;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<LoopLikeOpInterface, linalg::LinalgOp>(op) || !accepts(op))
      return WalkResult::advance();
    loops.push_back(op);
    return WalkResult::skip();
  });
  return loops;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_HOSTLOOPS_H
