// What a producer costs when it is fused, and when it is stored. The unit is
// one simple vector op, per element.

#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Codegen/Common/Access.h"
#include "tensor-opt/Codegen/Common/Kernel.h"

using namespace mlir;
using namespace mlir::tx;

/// An op on one element at a time.
constexpr double kScalarCost = 8;
/// Includes getting the element back from memory.
constexpr double kStoreCost = 4;

namespace {
/// A kernel's inner loop.
struct InnerLoop {
  explicit InnerLoop(linalg::GenericOp kernel) {
    ArrayRef<int64_t> sizes = getLoopSizes(kernel);
    iterations = estimateIterations(sizes);
    if (sizes.empty())
      return;
    size_t lane = getLaneLoop(sizes);
    direction = getDirection(sizes.size(), lane);
    hoistedCost = kScalarCost / std::max(estimateIterations(sizes[lane]), 1.0);
  }

  SmallVector<Step> direction;
  /// Of the whole kernel.
  double iterations;
  /// What an op outside the loop adds to each iteration.
  double hoistedCost = kScalarCost;
};
} // namespace

static double getReadCost(const AccessAnalysis &accesses,
                          tensor::ExtractOp read, const InnerLoop &loop) {
  if (accesses.isUniform(read))
    return loop.hoistedCost;
  Step stride =
      accesses.getStride(read.getTensor().getType(), read.getIndices());
  if (!isShuffled(stride))
    return kScalarCost;
  return stride == 1 ? 1 : 2;
}

static double getOpCost(Operation &op) {
  if (isa<arith::DivFOp, math::SqrtOp>(op))
    return 4;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return 4 * kScalarCost;
  if (isa<math::ExpOp, math::LogOp, math::TanhOp, math::ErfOp>(op) &&
      op.getResult(0).getType().isF32())
    return 32;
  bool callsLibrary =
      isa<arith::RemFOp>(op) ||
      (isa_and_nonnull<math::MathDialect>(op.getDialect()) &&
       !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::FloorOp,
            math::RoundEvenOp, math::TruncOp>(op));
  return callsLibrary ? 16 * kScalarCost : 1;
}

/// The cost of `kernel`'s body in `loop`, along which its own loops move by
/// `direction`.
static double getBodyCost(linalg::GenericOp kernel, ArrayRef<Step> direction,
                          const InnerLoop &loop) {
  AccessAnalysis accesses(*kernel.getBody(), direction);
  double cost = 0;
  for (Operation &op : kernel.getBody()->without_terminator()) {
    if (isa<linalg::IndexOp>(op) || op.hasTrait<OpTrait::ConstantLike>() ||
        op.getNumResults() == 0)
      continue;
    Step step = accesses.getStep(op.getResult(0));
    if (auto read = dyn_cast<tensor::ExtractOp>(op))
      cost += getReadCost(accesses, read, loop);
    else if (!step)
      cost += getOpCost(op);
    else if (step == 0 && !op.getResult(0).getType().isIndex())
      cost += getOpCost(op) * loop.hoistedCost;
  }
  return cost;
}

bool tx::isFreeToFuse(linalg::GenericOp producer,
                      ArrayRef<Evaluation> evaluations) {
  if (evaluations.size() != 1)
    return false;
  linalg::GenericOp consumer = getKernelOf(evaluations.front().front());
  tensor::ExtractOp read = evaluations.front().front();
  InnerLoop loop(consumer);
  AccessAnalysis accesses(*consumer.getBody(), loop.direction);
  // Joined, the two stages of a reduction would lose their order.
  if (read->getParentOp() != consumer &&
      !producer.getBody()->getOps<scf::ForOp>().empty())
    return false;
  return loop.iterations * estimateRuns(read) <=
             InnerLoop(producer).iterations &&
         accesses.getStride(read.getTensor().getType(), read.getIndices()) == 1;
}

FusionCost tx::estimateFusionCost(linalg::GenericOp producer,
                                  ArrayRef<Evaluation> evaluations,
                                  bool staysAnyway) {
  FusionCost cost;
  if (!staysAnyway) {
    InnerLoop loop(producer);
    cost.stored =
        loop.iterations * (getBodyCost(producer, loop.direction, loop) +
                           kStoreCost * producer->getNumResults());
  }
  for (const Evaluation &evaluation : evaluations) {
    linalg::GenericOp consumer = getKernelOf(evaluation.front());
    InnerLoop loop(consumer);
    AccessAnalysis accesses(*consumer.getBody(), loop.direction);
    double runs = loop.iterations * estimateRuns(evaluation.front());
    for (tensor::ExtractOp read : evaluation)
      cost.stored += runs * getReadCost(accesses, read, loop);

    tensor::ExtractOp first = evaluation.front();
    SmallVector<Step> direction =
        llvm::map_to_vector(first.getIndices(), [&](Value index) {
          return accesses.getStep(index);
        });
    cost.fused += runs * getBodyCost(producer, direction, loop);
  }
  return cost;
}
