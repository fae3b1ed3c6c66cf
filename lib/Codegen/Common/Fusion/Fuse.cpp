// Fusion through `tensor.extract`, which upstream does not do.

#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Fusion.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Codegen/Passes.h"
#include "tensor-opt/Conversion/Attributes.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tx {
#define GEN_PASS_DEF_FUSEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static bool isView(Operation *op) {
  return isa_and_nonnull<tensor::CastOp, tensor::ExtractSliceOp,
                         tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op);
}

/// Lowers `first` to the first op after `point` that may overwrite `tensor`.
static void findUpdate(Value tensor, Operation *point, Operation *&first) {
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    if (isView(user)) {
      findUpdate(user->getResult(0), point, first);
      continue;
    }
    auto update = dyn_cast<DestinationStyleOpInterface>(user);
    if (update ? !update.isDpsInit(&use)
               : !isa<LoopLikeOpInterface, scf::YieldOp>(user))
      continue;
    Operation *op = point->getBlock()->findAncestorOpInBlock(*user);
    if (op && point->isBeforeInBlock(op) && op->isBeforeInBlock(first))
      first = op;
  }
}

/// The last op of its block that may read in place of `op`.
static Operation *findLastReader(Operation *op) {
  Operation *last = &op->getBlock()->back();
  if (!op->getParentOfType<LoopLikeOpInterface>())
    return last;
  op->walk([&](Operation *reader) {
    if (!isView(reader) && !isa<tensor::ExtractOp>(reader))
      return;
    Value tensor = reader->getOperand(0);
    while (isView(tensor.getDefiningOp()))
      tensor = tensor.getDefiningOp()->getOperand(0);
    findUpdate(tensor, op, last);
  });
  return last;
}

linalg::GenericOp tx::getKernelOf(Operation *op) {
  return op->getParentOfType<linalg::GenericOp>();
}

SmallVector<tensor::ExtractOp> tx::getKernelReads(Operation *op) {
  Operation *last = findLastReader(op);
  SmallVector<tensor::ExtractOp> reads;
  for (Operation *user : op->getUsers()) {
    auto read = dyn_cast<tensor::ExtractOp>(user);
    Operation *kernel = read ? getKernelOf(read) : nullptr;
    if (kernel && kernel->getBlock() == op->getBlock() && isKernel(kernel) &&
        !last->isBeforeInBlock(kernel))
      reads.push_back(read);
  }
  return reads;
}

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

static void formKernels(RewriterBase &rewriter, func::FuncOp function) {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) { ops.push_back(op); });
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

static llvm::SetVector<Operation *> getConsumers(Operation *producer) {
  llvm::SetVector<Operation *> consumers;
  for (tensor::ExtractOp read : getKernelReads(producer))
    consumers.insert(getKernelOf(read));
  return consumers;
}

SmallVector<Evaluation> tx::getEvaluations(Operation *producer,
                                           Operation *consumer) {
  SmallVector<Evaluation> evaluations;
  consumer->walk([&](tensor::ExtractOp read) {
    if (read.getTensor().getDefiningOp() != producer)
      return;
    auto *same = llvm::find_if(evaluations, [&](Evaluation &other) {
      return other.front()->getBlock() == read->getBlock() &&
             llvm::equal(other.front().getIndices(), read.getIndices());
    });
    if (same == evaluations.end())
      evaluations.push_back({read});
    else
      same->push_back(read);
  });
  return evaluations;
}

void tx::fuse(RewriterBase &rewriter, linalg::GenericOp producer,
              Operation *consumer) {
  for (Evaluation &evaluation : getEvaluations(producer, consumer)) {
    rewriter.setInsertionPoint(evaluation.front());
    SmallVector<Value> elements =
        cloneIteration(rewriter, producer, evaluation.front().getIndices());
    for (tensor::ExtractOp read : evaluation)
      rewriter.replaceOp(
          read, elements[cast<OpResult>(read.getTensor()).getResultNumber()]);
  }
  tidyBody(rewriter, consumer);
}

/// A GPU's kernels are cut last, when their bodies are known.
static void settleBranches(RewriterBase &rewriter, linalg::GenericOp kernel,
                           Machine machine) {
  if (machine == Machine::Cpu)
    splitAtBorders(rewriter, kernel);
  else
    simplifyBranches(rewriter, kernel);
}

static void cutForGpu(RewriterBase &rewriter, Block &block) {
  for (auto kernel : llvm::to_vector(block.getOps<linalg::GenericOp>())) {
    if (!isKernel(kernel) || !kernel.hasPureTensorSemantics())
      continue;
    if (isWorthCutting(kernel, simplifyBranches(rewriter, kernel)))
      splitAtBorders(rewriter, kernel);
    else
      chooseIndices(rewriter, kernel);
  }
}

/// Fuses `producer` into all the kernels that read it, or into none.
static void fuseIfCheaper(RewriterBase &rewriter, linalg::GenericOp producer,
                          bool onlyIfFree, Machine machine) {
  tidyBody(rewriter, producer);
  SmallVector<Operation *> consumers = getConsumers(producer).takeVector();
  if (consumers.empty() || producer->hasAttr(kStoredAttr))
    return;
  for (Operation *consumer : consumers)
    tidyBody(rewriter, consumer);
  bool staysAnyway =
      static_cast<size_t>(llvm::range_size(producer->getUses())) >
      getKernelReads(producer).size();

  if (onlyIfFree) {
    // A piece waits until it is known which kernel will choose it.
    if (staysAnyway || hasBranches(consumers.front()) ||
        !isFreeToFuse(producer, consumers, machine))
      return;
  } else if (std::optional<std::string> reason = findReasonToStore(
                 rewriter, producer, consumers, staysAnyway, machine)) {
    return remarkMissed(producer, "tx-fuse", *reason);
  }
  for (Operation *consumer : consumers) {
    fuse(rewriter, producer, consumer);
    settleBranches(rewriter, cast<linalg::GenericOp>(consumer), machine);
  }
}

/// Goes from consumers to producers, so that each body is copied only once and
/// each decision knows the loops in which the work would end up. Loops are
/// split only in the last round, when the kernel that has them is sure to stay.
static void fuseBlock(RewriterBase &rewriter, Block &block, bool onlyIfFree,
                      Machine machine) {
  for (Operation *op = block.empty() ? nullptr : &block.back(); op;) {
    auto kernel = isKernel(op) ? cast<linalg::GenericOp>(op) : nullptr;
    if (kernel)
      fuseIfCheaper(rewriter, kernel, onlyIfFree, machine);
    else
      readThroughView(rewriter, op);
    if (auto view = dyn_cast<tensor::CollapseShapeOp>(op);
        view && !onlyIfFree) {
      splitAtFactors(rewriter, view, machine);
      if (machine == Machine::Gpu)
        divideThroughView(rewriter, view);
    }

    Operation *done = std::exchange(op, op->getPrevNode());
    if (isOpTriviallyDead(done))
      rewriter.eraseOp(done);
    else if (kernel && !onlyIfFree && kernel.hasPureTensorSemantics())
      settleBranches(rewriter, kernel, machine);
  }
}

namespace {
struct FusePass : tx::impl::FusePassBase<FusePass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    auto forEachBlock = [&](function_ref<void(Block &)> visit) {
      getOperation().walk([&](Block *block) {
        if (!block->getParent()->getParentOfType<linalg::GenericOp>())
          visit(*block);
      });
    };
    mergeEqualOps(rewriter, getOperation());
    formKernels(rewriter, getOperation());
    forEachBlock([&](Block &block) { unifySizes(rewriter, block); });
    getOperation().walk([](linalg::GenericOp op) {
      if (isKernel(op) && hasBranches(op))
        noteShares(op);
    });
    Machine machine = forGpu ? Machine::Gpu : Machine::Cpu;
    // Free fusions go first, so that a chain is priced as a whole.
    for (bool onlyIfFree : {true, false})
      forEachBlock([&](Block &block) {
        fuseBlock(rewriter, block, onlyIfFree, machine);
      });
    if (forGpu)
      forEachBlock([&](Block &block) { cutForGpu(rewriter, block); });
  }
};
} // namespace
