// A thread for each lane of a result. Each runs the part of its iteration that
// needs no other, and leaves the outcome in shared memory. After a barrier, a
// thread for each result runs the rest, in order.

#include "BlockBuilder.h"
#include "Codegen/Common/Access.h"
#include "Codegen/Common/Kernel.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Schedules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

/// Each takes up to 3 KB of shared memory.
constexpr size_t kMaxSharedTerms = 10;

namespace {
struct LaneLoop {
  LaneLoop(scf::ForOp loop, int64_t lanes);

  scf::ForOp loop;
  int64_t lanes;
  /// The ops that depend on no earlier iteration.
  SmallVector<Operation *> independent;
  /// What the other ops use of them, and a shared buffer for each.
  SetVector<Value> terms;
  SmallVector<Value> buffers;
};
} // namespace

LaneLoop::LaneLoop(scf::ForOp loop, int64_t lanes) : loop(loop), lanes(lanes) {
  DenseSet<Value> carried(llvm::from_range, loop.getRegionIterArgs());
  for (Operation &op : *loop.getBody()) {
    SetVector<Value> used;
    op.walk([&](Operation *inner) { used.insert_range(inner->getOperands()); });
    if (!isa<scf::YieldOp>(op) &&
        llvm::none_of(used, [&](Value v) { return carried.contains(v); })) {
      independent.push_back(&op);
      continue;
    }
    carried.insert_range(op.getResults());
    for (Value value : used)
      if (llvm::is_contained(independent, value.getDefiningOp()))
        terms.insert(value);
  }
}

static SmallVector<LaneLoop, 1> findLaneLoops(linalg::GenericOp kernel) {
  SmallVector<LaneLoop, 1> found;
  size_t terms = 0;
  for (auto loop : kernel.getBody()->getOps<scf::ForOp>()) {
    int64_t lanes = getConstantIntValue(loop.getUpperBound()).value_or(0);
    if (!loop->hasAttr(kLanesAttr) || !isZeroInteger(loop.getLowerBound()) ||
        !isOneInteger(loop.getStep()) || lanes <= 1 ||
        kBlockThreads % lanes != 0)
      continue;
    LaneLoop candidate(loop, lanes);
    terms += candidate.terms.size();
    if (terms <= kMaxSharedTerms)
      found.push_back(std::move(candidate));
  }
  return found;
}

/// Whether neighbouring results read neighbouring elements, as columns do.
static bool readsSideBySide(linalg::GenericOp kernel, scf::ForOp loop) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  while (!sizes.empty() && sizes.back() == 1)
    sizes = sizes.drop_back();
  if (sizes.empty())
    return false;
  AccessAnalysis accesses(*kernel.getBody(),
                          getDirection(kernel.getNumLoops(), sizes.size() - 1));
  auto visit = [&](memref::LoadOp load) {
    Step stride = accesses.getStride(load.getMemRefType(), load.getIndices());
    return WalkResult(success(stride == 0 || isShuffled(stride)));
  };
  return !loop.walk(visit).wasInterrupted();
}

LogicalResult tx::formBlockReduction(linalg::GenericOp kernel) {
  SmallVector<LaneLoop, 1> loops = findLaneLoops(kernel);
  if (loops.empty())
    return failure();
  int64_t lanes = 1;
  for (const LaneLoop &loop : loops)
    lanes = std::max(lanes, loop.lanes);
  // The results of one block. An odd pitch spreads the lanes over the banks.
  int64_t slots = kBlockThreads / lanes;
  while (estimateIterations(getLoopSizes(kernel)) * 2 <=
         static_cast<double>(slots))
    slots /= 2;
  int64_t pitch = slots | 1;

  BlockBuilder b(kernel, "reduce", lanes * slots);
  for (LaneLoop &loop : loops)
    for (Value term : loop.terms)
      loop.buffers.push_back(b.addShared(loop.lanes * pitch, term.getType()));
  Shape sizes = b.getLoopSizes(kernel);
  Size results = countElements(sizes);
  Size thread = b.getThread();
  Size first = b.getBlock() * slots;
  auto inSlot = [&](Size slot, Condition isActive,
                    function_ref<void(const Shape &, IRMapping &)> finish) {
    Size result = first + slot;
    b.ifThen(result < b.onDevice(results) && isActive, [&] {
      Shape position = b.unflatten(result, sizes);
      IRMapping iteration = b.cloneIteration(kernel, position);
      finish(position, iteration);
    });
  };

  bool isColumnar = readsSideBySide(kernel, loops.front().loop);
  Size slot = isColumnar ? thread % slots : thread / lanes;
  Size lane = isColumnar ? thread / slots : thread % lanes;
  inSlot(slot, true, [&](const Shape &, IRMapping &iteration) {
    for (LaneLoop &loop : loops) {
      b.ifThen(loop.lanes == lanes ? true : lane < loop.lanes, [&] {
        IRMapping own;
        visitUsedValuesDefinedAbove(loop.loop.getRegion(), [&](OpOperand *use) {
          own.map(use->get(), iteration.lookupOrDefault(use->get()));
        });
        own.map(loop.loop.getInductionVar(), b.materialize(lane));
        for (Operation *op : loop.independent)
          b.device.clone(*op, own);
        for (auto [term, buffer] : llvm::zip_equal(loop.terms, loop.buffers))
          b.storeShared(own.lookup(term), buffer, lane * pitch + slot);
      });
    }
  });
  gpu::BarrierOp::create(b.device);
  inSlot(
      thread, thread < slots, [&](const Shape &position, IRMapping &iteration) {
        b.storeResults(kernel, position, iteration);
        for (LaneLoop &loop : loops) {
          Value counter = iteration.lookup(loop.loop.getInductionVar());
          b.device.setInsertionPointAfterValue(counter);
          Size index = b.onDevice(counter) * pitch + thread;
          for (auto [term, buffer] : llvm::zip_equal(loop.terms, loop.buffers))
            b.loadShared(term, iteration, buffer, index);
        }
      });
  b.launch(countPieces(results, slots));
  return success();
}
