// The parts of `--tx-fuse`.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_FUSION_FUSION_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_FUSION_FUSION_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"

#include <optional>
#include <string>

namespace mlir::tx {

/// What the kernels will run on.
enum class Machine : uint8_t { Cpu, Gpu };

/// Eliminates common subexpressions, in linear time.
void mergeEqualOps(RewriterBase &rewriter, Operation *function);

/// Turns each parallel `linalg.generic` on tensors, and the source of each
/// `tensor.insert_slice`, into a kernel.
void formKernels(RewriterBase &rewriter, Operation *function);

/// Makes all that follows a check of two sizes use one of them, and folds what
/// that decides. Tensors of rank 0 that only hold such arithmetic become
/// scalars.
void unifySizes(RewriterBase &rewriter, Block &block);

/// The kernel whose body holds `op`, directly or in a region; or null.
linalg::GenericOp getKernelOf(Operation *op);

/// The reads of `op`'s results by kernels in its own block. In a loop, those
/// after an update of what `op` reads are left out: were they to read that
/// tensor themselves, each iteration would have to copy it.
SmallVector<tensor::ExtractOp> getKernelReads(Operation *op);

/// The sizes of a kernel's loops.
inline SmallVector<SizeExpr, 4> getDomain(linalg::GenericOp kernel) {
  return SizeExpr::getShape(kernel.getOutputs().front());
}

/// The same on typical inputs.
SmallVector<int64_t> estimateDomain(linalg::GenericOp kernel);

/// A new kernel with loops of `sizes` and outputs of its own. Each iteration
/// does what `kernel` does at the indices that `remap` makes of its own.
linalg::GenericOp
reindexKernel(linalg::GenericOp kernel, ArrayRef<SizeExpr> sizes,
              function_ref<void(OpBuilder &, SmallVector<Value> &)> remap);

/// Erases a kernel that nothing uses, with the outputs that it alone had.
void discardKernel(RewriterBase &rewriter, linalg::GenericOp kernel);

/// If `op` is a reshape, slice or cast, points the kernels that read it at its
/// source wherever that keeps divisions out of their inner loops.
void readThroughView(RewriterBase &rewriter, Operation *op);

/// The same at the price of any division, if a kernel without loops computes
/// the source. That is less than a GPU pays to store it.
void divideThroughView(RewriterBase &rewriter, tensor::CollapseShapeOp view);

/// A loop as two, of `outer` and `inner` iterations.
struct Factoring {
  size_t loop;
  SizeExpr outer;
  SizeExpr inner;
};

/// Points `read` at the source of `view` if that needs no division in the inner
/// loop, and otherwise returns the factoring that would help, if any.
std::optional<Factoring> readThroughCollapse(RewriterBase &rewriter,
                                             tensor::ExtractOp read,
                                             tensor::CollapseShapeOp view);

/// Splits the loops of the kernel that reads `view` into the axes that it
/// merges, if the producer behind it is then worth fusing.
void splitAtFactors(RewriterBase &rewriter, tensor::CollapseShapeOp view,
                    Machine machine);

/// Notes the share of each branch that compares a loop's index with a size,
/// while the kernel still has its own loops to tell it by.
void noteShares(linalg::GenericOp kernel);

/// Whether `value` can be computed before the loop that the lanes run along.
bool isLaneInvariant(linalg::GenericOp kernel, Value value);

/// Replaces each branch whose sides read one tensor, and move alike along the
/// lanes, by one read at selected indices.
void chooseIndices(RewriterBase &rewriter, linalg::GenericOp kernel);

/// Removes the branches that the kernel's loops decide, if need be by replacing
/// it with a kernel for each piece of its domain.
void splitAtBorders(RewriterBase &rewriter, linalg::GenericOp kernel);

/// Removes only those that take one side throughout. Returns how many are left
/// at which the kernel could be cut.
size_t simplifyBranches(RewriterBase &rewriter, linalg::GenericOp kernel);

/// How many loops without branches the kernel will become. Absent if one would
/// keep a branch.
std::optional<double> countVersions(RewriterBase &rewriter,
                                    linalg::GenericOp kernel);

/// Reads of a producer's results at the same indices, which one copy of its
/// body serves. They are in one block of a kernel, and in order.
using Evaluation = SmallVector<tensor::ExtractOp, 2>;

SmallVector<Evaluation> getEvaluations(Operation *producer,
                                       Operation *consumer);

/// Replaces the reads of `producer` in `consumer` by copies of its body.
void fuse(RewriterBase &rewriter, linalg::GenericOp producer,
          Operation *consumer);

/// Whether fusing repeats no work and keeps every access as regular as it was.
bool isFreeToFuse(linalg::GenericOp producer, ArrayRef<Operation *> consumers,
                  Machine machine);

/// Why `producer` is better stored than fused into `consumers`, if it is.
/// `staysAnyway` says that some other use needs its result.
std::optional<std::string> findReasonToStore(RewriterBase &rewriter,
                                             linalg::GenericOp producer,
                                             ArrayRef<Operation *> consumers,
                                             bool staysAnyway, Machine machine);

/// Whether a GPU is better off with a launch for each piece of `kernel`.
bool isWorthCutting(linalg::GenericOp kernel, size_t cuts);

bool hasLoop(linalg::GenericOp kernel);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_FUSION_FUSION_H
