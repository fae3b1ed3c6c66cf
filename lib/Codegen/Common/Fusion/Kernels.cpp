// Makes kernels on tensors, from upstream's ops and from other kernels.

#include "Codegen/Common/Kernel.h"
#include "Fusion.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

linalg::GenericOp
tx::reindexKernel(linalg::GenericOp kernel, ArrayRef<SizeExpr> sizes,
                  function_ref<void(OpBuilder &, SmallVector<Value> &)> remap) {
  OpBuilder builder(kernel);
  Location loc = kernel.getLoc();
  SmallVector<OpFoldResult> shape =
      llvm::map_to_vector(sizes, [&](const SizeExpr &size) {
        // A negative size follows a check that always fails.
        return (size.getConstant().value_or(0) < 0 ? 0 : size)
            .materialize(builder, loc);
      });
  SmallVector<Value> outputs;
  for (Type type : kernel.getResultTypes())
    outputs.push_back(tensor::EmptyOp::create(builder, loc, shape,
                                              getElementTypeOrSelf(type)));
  return createKernel(builder, loc, outputs,
                      [&](OpBuilder &body, ValueRange own) {
                        SmallVector<Value> indices = own;
                        remap(body, indices);
                        return cloneIteration(body, kernel, indices);
                      });
}

void tx::discardKernel(RewriterBase &rewriter, linalg::GenericOp kernel) {
  SetVector<Value> outputs(llvm::from_range, kernel.getOutputs());
  rewriter.eraseOp(kernel);
  for (Value output : outputs)
    if (output.use_empty() && output.getDefiningOp<tensor::EmptyOp>())
      rewriter.eraseOp(output.getDefiningOp());
}

/// Sharing an empty tensor would tie the buffers of unrelated kernels.
static void giveEachUseItsOwn(RewriterBase &rewriter, tensor::EmptyOp empty) {
  for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
    // A slice of it is written and then inserted, as one buffer.
    if (!isa<linalg::LinalgOp, tensor::InsertSliceOp, LoopLikeOpInterface>(
            use.getOwner()))
      continue;
    rewriter.setInsertionPoint(use.getOwner());
    use.set(rewriter.clone(*empty)->getResult(0));
  }
}

static void replaceInputsByReads(RewriterBase &rewriter, linalg::GenericOp op) {
  Block *body = op.getBody();
  rewriter.setInsertionPointToStart(body);
  SmallVector<Value> loops;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    loops.push_back(linalg::IndexOp::create(rewriter, op.getLoc(), loop));
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value element = input->get();
    if (isa<TensorType>(element.getType()))
      element = tensor::ExtractOp::create(
          rewriter, op.getLoc(), element,
          *affine::expandAffineMap(rewriter, op.getLoc(),
                                   op.getMatchingIndexingMap(input), loops));
    rewriter.replaceAllUsesWith(op.getMatchingBlockArgument(input), element);
  }
  size_t count = op.getInputs().size();
  op.setIndexingMapsAttr(
      rewriter.getArrayAttr(op.getIndexingMaps().getValue().drop_front(count)));
  op.getInputsMutable().clear();
  body->eraseArguments(0, count);
}

/// Copies the source into its place with a kernel, for its producer to join.
static void computeInPlace(RewriterBase &rewriter, tensor::InsertSliceOp op) {
  if (op.getSourceType().getRank() != op.getDestType().getRank())
    return;
  rewriter.setInsertionPoint(op);
  Value place = tensor::ExtractSliceOp::create(
      rewriter, op.getLoc(), op.getSourceType(), op.getDest(),
      op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides());
  op.getSourceMutable().assign(
      createCopyKernel(rewriter, op.getLoc(), op.getSource(), place)
          .getResult(0));
}

void tx::formKernels(RewriterBase &rewriter, Operation *function) {
  SmallVector<Operation *> ops;
  function->walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (auto empty = dyn_cast<tensor::EmptyOp>(op))
      giveEachUseItsOwn(rewriter, empty);
    else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
      computeInPlace(rewriter, insert);
    else if (generic && generic.hasPureTensorSemantics() &&
             isKernelWithInputs(generic))
      replaceInputsByReads(rewriter, generic);
  }
}
