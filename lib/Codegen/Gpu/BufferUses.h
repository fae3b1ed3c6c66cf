// Which buffers an op reads and writes.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_BUFFERUSES_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_BUFFERUSES_H

#include "mlir/IR/Operation.h"

namespace mlir::tx {

struct BufferUse {
  OpOperand *operand;
  /// What the operand is a view of.
  Value root;
  bool writes;
};

/// The accesses of `op` and of the ops in it. A call does what its callee does.
SmallVector<BufferUse> getBufferUses(Operation *op);

/// What `buffer` is a view of, or else itself.
Value getRootBuffer(Value buffer);

/// Whether `buffer` has so few elements that copying them or computing them
/// takes no longer than a launch.
bool isTinyBuffer(Value buffer);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_BUFFERUSES_H
