// Fusion through `tensor.extract`, which upstream does not do.

#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tx {
#define GEN_PASS_DEF_FUSEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static llvm::SetVector<Operation *> getConsumers(Operation *producer) {
  llvm::SetVector<Operation *> consumers;
  for (tensor::ExtractOp read : getKernelReads(producer))
    consumers.insert(getKernelOf(read));
  return consumers;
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
