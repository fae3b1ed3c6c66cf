// Decides which ops of a function on buffers run on the device.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_PLACEMENT_DEVICEOPS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_PLACEMENT_DEVICEOPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tx {

/// Work for the device: a loop nest, a store, or an `scf.if` that only fails.
struct DeviceOp {
  Operation *op;
  /// The loads and the arithmetic before `op` that it must do for itself,
  /// operands first. The host has no use for them.
  SetVector<Operation *> prelude;
};

/// In the order of the function. Leaves a remark for each loop on the host.
SmallVector<DeviceOp, 0> findDeviceOps(func::FuncOp function);

/// Whether `op` is work for a single thread.
bool isScalarWork(Operation *op);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_PLACEMENT_DEVICEOPS_H
