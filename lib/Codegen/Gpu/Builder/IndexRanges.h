// The ranges of the integers in a device function.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_INDEXRANGES_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_INDEXRANGES_H

#include "DeviceBody.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tx {

/// What an index of the host is taken not to exceed, so that the sum of two
/// still has 32 bits.
inline constexpr int64_t kMaxHostIndex = (1 << 30) - 1;

/// The ranges suppose that the host's indices and the launch are of moderate
/// size. The host tests that only for the values that `relyOn` was given.
class IndexRanges {
public:
  IndexRanges(DeviceBody &body, Value blocks);

  ConstantIntRanges get(Value value);
  /// Makes the function assume what the range of `value` follows from.
  void relyOn(Value value);

private:
  void infer(Operation *op);
  void assumeAtMost(Value value, int64_t limit);

  DeviceBody &body;
  Value blocks;
  int64_t maxBlocks;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseSet<Value> reliable;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_INDEXRANGES_H
