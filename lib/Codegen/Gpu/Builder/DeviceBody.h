// The steps that finish a device function while it still uses the host's
// values, in the order in which `KernelBuilder` takes them.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_DEVICEBODY_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_DEVICEBODY_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Builders.h"

namespace mlir::tx {

struct DeviceBody {
  bool isFromHost(Value value) {
    return !function.getBody().isAncestor(value.getParentRegion());
  }
  /// `value`, computed by the host. Null if it depends on the thread or on
  /// memory.
  Value computeOnHost(Value value);
  /// Lets the function run only if `condition`, a value of the host, holds.
  void assume(Value condition);

  gpu::GPUFuncOp function;
  /// Inserts before the launch.
  ImplicitLocOpBuilder &host;
  /// All that was assumed so far.
  Value assumptions;
};

/// The buffer and the indices of an op that accesses elements.
struct ElementAccess {
  static std::optional<ElementAccess> get(Operation *op);

  OpOperand &buffer;
  MutableOperandRange indices;
};

/// Whether some op of `function` may change `buffer`.
bool isWrittenIn(gpu::GPUFuncOp function, Value buffer);

/// Makes each access to a view of the host's one to the flat buffer of its
/// whole allocation.
void flattenViews(DeviceBody &body);

/// Joins the loads, and the stores, that fall into one aligned vector. The
/// addresses must have the form that `IndexSimplifier` gives them.
void joinAccesses(DeviceBody &body, bool mayAssumeAlignment);

/// Computes with 32 bits wherever that gives the same result. The launch has
/// `blocks` blocks.
void narrowIndices(DeviceBody &body, Value blocks);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_DEVICEBODY_H
