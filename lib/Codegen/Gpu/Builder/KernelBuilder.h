// Makes a `gpu.func` and its launch from a body that uses the host's values.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_KERNELBUILDER_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_KERNELBUILDER_H

#include "Codegen/Gpu/Conventions.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Builders.h"

namespace mlir::tx {

/// Builds the body of one device function. The body computes with `index`, uses
/// any value of the host, and accesses any strided view of the host's buffers
/// with `memref.load`, `store`, `atomic_rmw` and `dim`, and `vector.load` and
/// `store`. A pass that uses this depends on the dialects arith, gpu, math,
/// memref, scf, ub and vector.
class KernelBuilder : public ImplicitLocOpBuilder {
public:
  /// The launch will be at the insertion point of `host`. The function is named
  /// after the host's function and `kind`, and has `threads` in each block.
  KernelBuilder(ImplicitLocOpBuilder &host, StringRef kind, int64_t threads);

  /// Counts through the whole launch, however many grids that takes.
  Value getBlockNumber() const { return block; }
  Value getThreadNumber() const { return thread; }
  Value getStatus();
  /// A flat buffer that the threads of a block share.
  Value addSharedBuffer(int64_t size, Type elementType);

  /// Ends the body, and launches `blocks` blocks of it. Views become flat
  /// buffers, the host's values become parameters, neighbouring accesses that
  /// are known to be aligned become vectors, and indices take 32 bits. Division
  /// by a value of the host becomes a multiplication. If only run-time sizes
  /// tell whether 32 bits suffice, the host chooses between two functions.
  void launch(Value blocks);
  /// The same, but only with 64-bit indices, for a body whose speed does not
  /// matter.
  void launchWide(Value blocks);
  /// The same as `launch`, but with one function, which may also assume that
  /// the host's strides and offsets are aligned. It runs if `isValid` and all
  /// its assumptions hold; `otherwise` emits the host's code for other cases.
  void launchOr(Value blocks, Value isValid, function_ref<void()> otherwise);

private:
  ImplicitLocOpBuilder &host;
  gpu::GPUFuncOp function;
  Value block;
  Value thread;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_KERNELBUILDER_H
