// Splits a reader's loops into the factors of a reshape, which it can then read
// through without a division.

#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::tx;

/// Short of this, a loop that fills no whole vectors wastes too many lanes.
constexpr int64_t kMinFactorLength = 32;
constexpr int64_t kFactorLanes = 8;

static linalg::GenericOp factorLoop(linalg::GenericOp kernel,
                                    const Factoring &factoring) {
  size_t loop = factoring.loop;
  SmallVector<SizeExpr, 4> sizes = getDomain(kernel);
  sizes[loop] = factoring.inner;
  sizes.insert(&sizes[loop], factoring.outer);
  Location loc = kernel.getLoc();
  OpBuilder outside(kernel);
  Value length = getValueOrCreateConstantIndexOp(
      outside, loc, factoring.inner.materialize(outside, loc));
  return reindexKernel(
      kernel, sizes, [&](OpBuilder &body, SmallVector<Value> &indices) {
        Value start = arith::MulIOp::create(body, loc, indices[loop], length);
        indices.erase(&indices[loop]);
        indices[loop] = arith::AddIOp::create(body, loc, start, indices[loop]);
      });
}

static bool fillsVectors(linalg::GenericOp kernel) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  int64_t length = sizes[getLaneLoop(sizes)];
  return ShapedType::isDynamic(length) || length >= kMinFactorLength ||
         length % kFactorLanes == 0;
}

/// Bufferization copies a slice unless it can tell that its axes merge again.
static bool canFactorOutputs(linalg::GenericOp kernel) {
  return llvm::all_of(kernel.getOutputs(), [](Value output) {
    auto slice = output.getDefiningOp<tensor::ExtractSliceOp>();
    return slice ? slice.getType().hasStaticShape() &&
                       slice.getSourceType().hasStaticShape()
                 : isa_and_nonnull<tensor::EmptyOp>(output.getDefiningOp());
  });
}

/// `origins` has, for each loop of `factored`, the one that it is a factor of.
static void replaceByFactored(RewriterBase &rewriter, linalg::GenericOp kernel,
                              linalg::GenericOp factored,
                              ArrayRef<size_t> origins) {
  SmallVector<ReassociationIndices> groups(kernel.getNumLoops());
  for (auto [loop, origin] : llvm::enumerate(origins))
    groups[origin].push_back(static_cast<int64_t>(loop));
  Location loc = kernel.getLoc();
  for (auto [place, output, result, old] :
       llvm::zip_equal(kernel.getOutputs(), factored.getOutputsMutable(),
                       factored.getResults(), kernel.getResults())) {
    rewriter.setInsertionPoint(factored);
    if (place.getDefiningOp<tensor::ExtractSliceOp>())
      rewriter.replaceOpWithNewOp<tensor::ExpandShapeOp>(
          output.get().getDefiningOp(), result.getType(), place, groups);
    rewriter.setInsertionPoint(kernel);
    Value merged =
        tensor::CollapseShapeOp::create(rewriter, loc, result, groups);
    rewriter.replaceAllUsesWith(
        old, rewriter.createOrFold<tensor::CastOp>(loc, old.getType(), merged));
  }
  discardKernel(rewriter, kernel);
}

void tx::splitAtFactors(RewriterBase &rewriter, tensor::CollapseShapeOp view,
                        Machine machine) {
  auto producer = view.getSrc().getDefiningOp<linalg::GenericOp>();
  SmallVector<tensor::ExtractOp> reads = getKernelReads(view);
  if (!isKernel(producer) || !producer->hasOneUse() || reads.empty())
    return;
  linalg::GenericOp consumer = getKernelOf(reads.front());
  if (!canFactorOutputs(consumer) ||
      !llvm::all_of(view->getUsers(), [&](Operation *user) {
        return isa<tensor::ExtractOp>(user) && consumer->isAncestor(user);
      }))
    return;

  // Each round splits one loop of a copy, until all its reads pass the view.
  SmallVector<size_t> origins =
      llvm::to_vector(llvm::seq<size_t>(consumer.getNumLoops()));
  auto trial = cast<linalg::GenericOp>(OpBuilder(consumer).clone(*consumer));
  SmallVector<Evaluation> left;
  for (bool moves = true; moves;) {
    tidyBody(rewriter, trial);
    left = getEvaluations(view, trial);
    if (left.empty())
      break;
    size_t count = getKernelReads(view).size();
    std::optional<Factoring> wanted =
        readThroughCollapse(rewriter, left.front().front(), view);
    moves = wanted || getKernelReads(view).size() < count;
    if (!wanted)
      continue;
    discardKernel(rewriter, std::exchange(trial, factorLoop(trial, *wanted)));
    origins.insert(&origins[wanted->loop], size_t(origins[wanted->loop]));
  }
  if (left.empty() && origins.size() > consumer.getNumLoops() &&
      (machine == Machine::Gpu || fillsVectors(trial)) &&
      !findReasonToStore(rewriter, producer, trial.getOperation(),
                         /*staysAnyway=*/false, machine))
    return replaceByFactored(rewriter, consumer, trial, origins);
  discardKernel(rewriter, trial);
}
