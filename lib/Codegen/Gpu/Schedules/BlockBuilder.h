// What a schedule builds with, if a block's threads run parts of one another's
// iterations.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_BLOCKBUILDER_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_BLOCKBUILDER_H

#include "Codegen/Gpu/Builder/KernelBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"

namespace mlir::tx {

/// Arithmetic on a `Size` of the host stays on the host, so `onDevice` must
/// come first where it meets one of the device.
class BlockBuilder {
public:
  BlockBuilder(Operation *op, StringRef kind, int64_t threads);

  ImplicitLocOpBuilder host;
  KernelBuilder device;

  Size onHost(Value index) { return hostSizes.get(index); }
  /// The sizes of a kernel's loops, on the host.
  Shape getLoopSizes(linalg::GenericOp kernel);
  Size onDevice(Value index) { return deviceSizes.get(index); }
  Size onDevice(Size size) { return onDevice(hostSizes.materialize(size)); }
  Value materialize(Size size) { return deviceSizes.materialize(size); }
  Value materialize(Condition test) { return deviceSizes.materialize(test); }
  Size getBlock() { return onDevice(device.getBlockNumber()); }
  Size getThread() { return onDevice(device.getThreadNumber()); }

  /// The position that is `index`th in row-major order, in `sizes` of the host.
  Shape unflatten(Size index, ArrayRef<Size> sizes);
  void ifThen(Condition condition, function_ref<void()> body);

  /// Clones the body of `kernel`. What is then not used goes away at the
  /// launch.
  IRMapping cloneIteration(linalg::GenericOp kernel, ArrayRef<Size> position);
  /// Stores what that iteration yields.
  void storeResults(linalg::GenericOp kernel, ArrayRef<Size> position,
                    const IRMapping &iteration);

  /// The bytes that a scalar of `type` takes in shared memory.
  static int64_t getSharedBytes(Type type);
  Value addShared(int64_t size, Type type);
  void storeShared(Value scalar, Value buffer, Size index);
  /// Loads `original`, a value in a kernel, in place of its clone in
  /// `iteration`, whose uses must all follow.
  void loadShared(Value original, IRMapping &iteration, Value buffer,
                  Size index);

  void launch(Size blocks) { device.launch(hostSizes.materialize(blocks)); }

private:
  SmallVector<Value> materializeAll(ArrayRef<Size> position) {
    return llvm::map_to_vector(position,
                               [&](Size index) { return materialize(index); });
  }

  SizeBuilder hostSizes;
  SizeBuilder deviceSizes;
};

Size countElements(ArrayRef<Size> sizes);

inline Size countPieces(Size size, Size piece) {
  Size past = size + (piece - 1);
  return past / piece;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_BLOCKBUILDER_H
