// The one form in which code generation sees a parallel loop nest.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_KERNEL_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_KERNEL_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// A kernel is a `linalg.generic` without inputs, which has one parallel loop
/// for each axis of its outputs and does not read them. Its body writes
/// nothing, and has no regions but `scf.for` and `scf.if` on scalars; it reads
/// with `tensor.extract` or `memref.load`.
bool isKernel(Operation *op);

/// Whether `op` is a kernel but for its inputs.
bool isKernelWithInputs(linalg::GenericOp op);

/// Whether the body of `op` is one that a kernel may have.
bool hasKernelBody(linalg::GenericOp op);

/// The sizes of a kernel's loops, as far as they are static.
ArrayRef<int64_t> getLoopSizes(linalg::GenericOp kernel);

/// The loop that vector lanes run along: the innermost, after tiny ones that
/// are better unrolled. `sizes` must not be empty.
size_t getLaneLoop(ArrayRef<int64_t> sizes);

/// The product of `sizes`, with a typical image size for each dynamic one.
double estimateIterations(ArrayRef<int64_t> sizes);

/// How often `op`, which is in a kernel's body, runs in one iteration.
double estimateRuns(Operation *op);

/// The ops that one iteration runs.
int64_t estimateWork(linalg::GenericOp kernel);

/// What an element of the first output takes.
int64_t getOutputBytes(linalg::GenericOp kernel);

/// Whether iterations of `loop` may take different sides of a branch.
bool movesBranch(linalg::GenericOp kernel, size_t loop);

/// The size of a kernel's body, with the loops in it.
int64_t countOps(Operation *kernel);

/// A kernel that fills `outputs`, tensors or memrefs, with what `buildElements`
/// makes of its indices.
linalg::GenericOp createKernel(
    OpBuilder &builder, Location loc, ValueRange outputs,
    function_ref<SmallVector<Value>(OpBuilder &, ValueRange)> buildElements);

/// A kernel that fills `target`, a tensor or memref, from `source`.
linalg::GenericOp createCopyKernel(OpBuilder &builder, Location loc,
                                   Value source, Value target);

/// Clones `op`, of a kernel's body, for the iteration `indices`. A
/// `linalg.index` is only mapped, and gives null.
Operation *cloneAt(OpBuilder &builder, Operation &op, ValueRange indices,
                   IRMapping &mapping);

/// `value` in that iteration, from clones of just the ops that it needs and
/// `mapping` lacks. It must not depend on an op with a region.
Value computeAt(OpBuilder &builder, Value value, linalg::GenericOp kernel,
                ValueRange indices, IRMapping &mapping);

/// Clones the kernel's body for the iteration `indices`, and returns what it
/// yields. `onClone` sees each new op that does not fold away. A body that uses
/// its arguments needs their `elements`.
SmallVector<Value> cloneIteration(OpBuilder &builder, linalg::GenericOp kernel,
                                  ValueRange indices,
                                  function_ref<void(Operation *)> onClone = {},
                                  ValueRange elements = {});

/// The same for a kernel on buffers, followed by the stores of that iteration,
/// which `onClone` sees too.
void emitIteration(OpBuilder &builder, Location loc, linalg::GenericOp kernel,
                   ValueRange indices,
                   function_ref<void(Operation *)> onClone = {});

/// Replaces a kernel on buffers of rank 0 by its body and stores.
void inlineScalarKernel(linalg::GenericOp kernel);

/// Explains a declined optimization under `--remarks-filter=<category>`.
void remarkMissed(Operation *op, StringRef category, const Twine &reason);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_KERNEL_H
