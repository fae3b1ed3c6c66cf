// What a producer costs when it is fused, and when it is stored. The unit is
// one simple op, per element: of a vector on a CPU, and of a thread on a GPU.

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Common/TypicalSizes.h"
#include "Conversion/Pixels.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;

/// An op on one element at a time.
constexpr double kScalarCost = 8;
/// Includes getting the element back from memory.
constexpr double kStoreCost = 4;
/// What an op costs when there is one more version of its loop, to compile and
/// to start.
constexpr double kVersionCost = 256;
/// These keep compile time linear in the size of the program.
constexpr int64_t kMaxKernelOps = 768;
constexpr double kMaxVersions = 12;

/// A GPU does about ten ops in the time that a byte of memory takes.
constexpr double kGpuStoreCost = 48;
constexpr double kGpuLaunchCost = 2e7;
/// A read where neighbouring threads share cache lines, and where they do not.
constexpr double kGpuNearCost = 4;
constexpr double kGpuFarCost = 24;
/// A thread computes a few neighbours, which share what is uniform.
constexpr double kGpuHoistedCost = 0.25;

SmallVector<int64_t> tx::estimateDomain(linalg::GenericOp kernel) {
  Operation *output = kernel.getOutputs().front().getDefiningOp();
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  if (auto empty = dyn_cast_or_null<tensor::EmptyOp>(output))
    return llvm::map_to_vector(empty.getMixedSizes(), estimateSize);
  auto slice = dyn_cast_or_null<tensor::ExtractSliceOp>(output);
  if (slice && slice.getStaticSizes().size() == sizes.size())
    return llvm::map_to_vector(slice.getMixedSizes(), estimateSize);
  return llvm::map_to_vector(sizes, [](int64_t size) {
    return ShapedType::isDynamic(size) ? kTypicalSize : size;
  });
}

/// `ranges` has the iterations of each loop in which `block` runs.
static void noteSharesIn(Block &block, ArrayRef<Interval> ranges) {
  for (auto branch : block.getOps<scf::IfOp>()) {
    auto compare = branch.getCondition().getDefiningOp<arith::CmpIOp>();
    auto index =
        compare ? compare.getLhs().getDefiningOp<linalg::IndexOp>() : nullptr;
    if (!index || compare.getPredicate() != arith::CmpIPredicate::slt ||
        !branch.elseBlock())
      continue;
    auto [begin, end] = ranges[index.getDim()];
    if (begin >= end)
      continue;
    int64_t cut = std::clamp(estimateSize(compare.getRhs()), begin, end);
    branch->setAttr(kShareAttr, Builder(branch).getF64FloatAttr(
                                    static_cast<double>(cut - begin) /
                                    static_cast<double>(end - begin)));
    SmallVector<Interval> inside(ranges);
    inside[index.getDim()] = {begin, cut};
    noteSharesIn(*branch.thenBlock(), inside);
    inside[index.getDim()] = {cut, end};
    noteSharesIn(*branch.elseBlock(), inside);
  }
}

void tx::noteShares(linalg::GenericOp kernel) {
  noteSharesIn(*kernel.getBody(),
               llvm::map_to_vector(estimateDomain(kernel), [](int64_t size) {
                 return Interval{0, size};
               }));
}

namespace {
/// A kernel's inner loop.
struct InnerLoop {
  InnerLoop(linalg::GenericOp kernel, Machine machine) : machine(machine) {
    ArrayRef<int64_t> sizes = getLoopSizes(kernel);
    SmallVector<int64_t> typical = estimateDomain(kernel);
    iterations = estimateIterations(typical);
    if (sizes.empty())
      return;
    size_t lane = getLaneLoop(sizes);
    direction = getDirection(sizes.size(), lane);
    hoistedCost =
        machine == Machine::Gpu
            ? kGpuHoistedCost
            : kScalarCost / std::max(estimateIterations(typical[lane]), 1.0);
  }

  Machine machine;
  SmallVector<Step> direction;
  /// Of the whole kernel.
  double iterations;
  /// What an op outside the loop adds to each iteration.
  double hoistedCost = kScalarCost;
};

struct FusionCost {
  double fused = 0;
  double stored = 0;
};
} // namespace

static double getGpuReadCost(const AccessAnalysis &accesses,
                             tensor::ExtractOp read) {
  ArrayRef<int64_t> sizes = read.getTensor().getType().getShape();
  for (auto [axis, index] : llvm::enumerate(read.getIndices()))
    if (!accesses.isUniform(index))
      return estimateIterations(sizes.drop_front(axis + 1)) <= kMaxPixelChannels
                 ? kGpuNearCost
                 : kGpuFarCost;
  return kGpuNearCost * kGpuHoistedCost;
}

static double getReadCost(const AccessAnalysis &accesses,
                          tensor::ExtractOp read, const InnerLoop &loop) {
  if (loop.machine == Machine::Gpu)
    return getGpuReadCost(accesses, read);
  if (accesses.isUniform(read))
    return loop.hoistedCost;
  Step stride =
      accesses.getStride(read.getTensor().getType(), read.getIndices());
  // Lanes that each gather from an image of their own share no cache line.
  ValueRange indices = read.getIndices();
  if (!accesses.isStrided(indices) &&
      accesses.getStep(indices.front()).value_or(0) != 0)
    return 3 * kScalarCost;
  if (!isShuffled(stride))
    return kScalarCost;
  return stride == 1 ? 1 : 2;
}

static double getOpCost(Operation &op) {
  // Reading fewer bytes pays for widening them.
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp, arith::SIToFPOp,
          arith::UIToFPOp>(op) &&
      op.getResult(0).getType().isIntOrFloat() &&
      op.getOperand(0).getType().getIntOrFloatBitWidth() <
          op.getResult(0).getType().getIntOrFloatBitWidth())
    return 0;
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
  kernel.getBody()->walk([&](Operation *op) {
    if (isa<linalg::IndexOp, scf::IfOp>(op) ||
        op->hasTrait<OpTrait::ConstantLike>() || op->getNumResults() == 0 ||
        llvm::all_of(op->getUsers(), llvm::IsaPred<scf::IfOp>))
      return;
    Step step = accesses.getStep(op->getResult(0));
    double own = 0;
    if (auto read = dyn_cast<tensor::ExtractOp>(op))
      own = getReadCost(accesses, read, loop);
    else if (!step)
      own = getOpCost(*op);
    else if (step == 0 && !op->getResult(0).getType().isIndex())
      own = getOpCost(*op) * loop.hoistedCost;
    cost += own * estimateRuns(op);
  });
  return cost;
}

bool tx::hasLoop(linalg::GenericOp kernel) {
  return kernel.walk([](scf::ForOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static int64_t countFusedOps(linalg::GenericOp producer, Operation *consumer) {
  // A copy has neither the loops' indices nor the yield, and replaces a read.
  int64_t added =
      countOps(producer) - 2 -
      llvm::count_if(*producer.getBody(), llvm::IsaPred<linalg::IndexOp>);
  return countOps(consumer) +
         std::ssize(getEvaluations(producer, consumer)) * added;
}

/// Whether a GPU runs the kernel in tiles, if it has the shape for them.
static bool hasFactors(linalg::GenericOp kernel) {
  return llvm::any_of(
      kernel.getBody()->getOps<scf::ForOp>(),
      [](scf::ForOp loop) { return loop->hasAttr(kFactorsAttr); });
}

/// A tile's thread has many copies of all else in the kernel, and runs any
/// other loop alone.
static bool spoilsTiles(linalg::GenericOp producer,
                        linalg::GenericOp consumer) {
  constexpr int64_t kMaxTiledOps = 256;
  return (hasFactors(producer) || hasFactors(consumer)) &&
         ((hasLoop(producer) && hasLoop(consumer)) ||
          countFusedOps(producer, consumer) > kMaxTiledOps);
}

/// On a GPU, a kernel that has taken all it can still has room for the views
/// behind its reads, which would be the most costly to store.
static int64_t getMaxOps(linalg::GenericOp producer, Machine machine) {
  constexpr int64_t kMaxGpuOps = 1024;
  constexpr int64_t kMaxViewOps = 24;
  if (machine == Machine::Cpu)
    return kMaxKernelOps;
  return countOps(producer) <= kMaxViewOps ? 2 * kMaxGpuOps : kMaxGpuOps;
}

/// How the loops of the kernel that `read` reads move along the lanes.
static SmallVector<Step> getSteps(const AccessAnalysis &accesses,
                                  tensor::ExtractOp read) {
  return llvm::map_to_vector(
      read.getIndices(), [&](Value index) { return accesses.getStep(index); });
}

bool tx::isFreeToFuse(linalg::GenericOp producer,
                      ArrayRef<Operation *> consumers, Machine machine) {
  // The branches around a factor go wherever its loop does.
  if (consumers.size() != 1 || (hasBranches(producer) && !hasFactors(producer)))
    return false;
  auto consumer = cast<linalg::GenericOp>(consumers.front());
  SmallVector<Evaluation> evaluations = getEvaluations(producer, consumer);
  if (evaluations.size() != 1 || spoilsTiles(producer, consumer) ||
      countFusedOps(producer, consumer) > kMaxKernelOps)
    return false;
  tensor::ExtractOp read = evaluations.front().front();
  InnerLoop loop(consumer, machine);
  AccessAnalysis accesses(*consumer.getBody(), loop.direction);
  // Joined, the two stages of a reduction would lose their order.
  if (read->getParentOp() != consumer && hasLoop(producer))
    return false;
  InnerLoop own(producer, machine);
  if (loop.iterations * estimateRuns(read) > own.iterations)
    return false;
  // A transposition is free too if it undoes another, or joins it.
  return accesses.getStride(read.getTensor().getType(), read.getIndices()) ==
             1 ||
         (accesses.isStrided(read.getIndices()) && !hasLoop(producer) &&
          getBodyCost(producer, getSteps(accesses, read), loop) <=
              getBodyCost(producer, own.direction, own));
}

static void addEvaluationCosts(FusionCost &cost, linalg::GenericOp producer,
                               linalg::GenericOp consumer, Machine machine) {
  InnerLoop loop(consumer, machine);
  AccessAnalysis accesses(*consumer.getBody(), loop.direction);
  for (const Evaluation &evaluation : getEvaluations(producer, consumer)) {
    tensor::ExtractOp first = evaluation.front();
    double runs = loop.iterations * estimateRuns(first);
    for (tensor::ExtractOp read : evaluation)
      cost.stored += runs * getReadCost(accesses, read, loop);
    cost.fused += runs * getBodyCost(producer, getSteps(accesses, first), loop);
  }
}

/// Only the reader's indices tell what becomes of a producer's branches, so
/// this fuses into a copy. Returns why that is no good, if it is not.
static std::optional<std::string> addVersionCosts(RewriterBase &rewriter,
                                                  FusionCost &cost,
                                                  linalg::GenericOp producer,
                                                  Operation *consumer) {
  auto trial = cast<linalg::GenericOp>(OpBuilder(consumer).clone(*consumer));
  fuse(rewriter, producer, trial);
  std::optional<double> versions = countVersions(rewriter, trial);
  rewriter.eraseOp(trial);
  if (!versions)
    return "fused, it would choose a piece in the inner loop";
  auto ops = static_cast<double>(countOps(consumer));
  if (*versions > kMaxVersions || (*versions - 1) * ops > kMaxKernelOps)
    return llvm::formatv("fused, a kernel would have {0:f0} versions",
                         *versions);
  cost.fused += (*versions - 1) * ops * kVersionCost;
  return std::nullopt;
}

/// Whether `kernel` can run on the tiles of a product, which are stored anyway.
static bool followsProduct(linalg::GenericOp kernel) {
  return llvm::any_of(kernel.getBody()->getOps<tensor::ExtractOp>(),
                      [](tensor::ExtractOp read) {
                        Operation *source = read.getTensor().getDefiningOp();
                        return source && source->hasAttr(kProductAttr) &&
                               source->hasOneUse();
                      });
}

std::optional<std::string>
tx::findReasonToStore(RewriterBase &rewriter, linalg::GenericOp producer,
                      ArrayRef<Operation *> consumers, bool staysAnyway,
                      Machine machine) {
  if (!staysAnyway && isFreeToFuse(producer, consumers, machine))
    return std::nullopt;
  if (hasLoop(producer))
    return "it has a loop, and is not read in order";
  if (followsProduct(producer) && llvm::any_of(consumers, [](Operation *op) {
        return hasLoop(cast<linalg::GenericOp>(op));
      }))
    return "a loop would repeat what a product's tiles do once";
  FusionCost cost;
  bool isGpu = machine == Machine::Gpu;
  if (!staysAnyway) {
    InnerLoop loop(producer, machine);
    double store = isGpu ? kGpuStoreCost : kStoreCost;
    cost.stored =
        loop.iterations * (getBodyCost(producer, loop.direction, loop) +
                           store * producer->getNumResults());
    if (isGpu)
      cost.stored += kGpuLaunchCost;
  }
  for (Operation *consumer : consumers) {
    if (int64_t ops = countFusedOps(producer, consumer);
        ops > getMaxOps(producer, machine))
      return llvm::formatv("fused, a kernel would have {0} ops", ops);
    if (spoilsTiles(producer, cast<linalg::GenericOp>(consumer)))
      return "fused, it would be too much for a tile";
    if (!isGpu && hasBranches(producer))
      if (auto reason = addVersionCosts(rewriter, cost, producer, consumer))
        return reason;
    addEvaluationCosts(cost, producer, cast<linalg::GenericOp>(consumer),
                       machine);
  }
  if (cost.fused <= cost.stored)
    return std::nullopt;
  return llvm::formatv("fused, it would cost {0:f1} times as much",
                       cost.fused / cost.stored);
}

bool tx::isWorthCutting(linalg::GenericOp kernel, size_t cuts) {
  // Each piece may have an input of its own, and parameters are limited.
  constexpr size_t kMaxBranches = 32;
  // What vector loads save on an element, by which they must pay for launches.
  constexpr double kGain = 6;
  if (cuts == 0 || cuts > kMaxBranches)
    return cuts != 0;
  InnerLoop loop(kernel, Machine::Gpu);
  bool isCopy = getBodyCost(kernel, loop.direction, loop) <= 2 * kGpuNearCost;
  return isCopy && ShapedType::isStaticShape(getLoopSizes(kernel)) &&
         loop.iterations * kGain > static_cast<double>(cuts) * kGpuLaunchCost;
}
