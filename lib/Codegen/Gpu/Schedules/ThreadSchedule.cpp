// Chooses which iterations of a kernel one thread runs.

#include "ThreadSchedule.h"

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Bytes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/Conventions.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <cstdlib>
#include <numeric>

using namespace mlir;
using namespace mlir::tx;

/// A wide item spreads the addresses of a warp's scattered loads over more
/// cache lines. Vectors pay for that with this many such loads for each store.
constexpr double kMaxScatteredLoads = 2;
/// Tables of wider elements do not narrow an item, but take several vectors.
constexpr int64_t kMaxLoadedBytes = 4;

constexpr int64_t kMaxJam = 8;
/// A dynamic loop may be shorter than its jam, whose rest is then wasted.
constexpr int64_t kMaxDynamicJam = 4;
/// What one thread's registers and the instruction cache hold.
constexpr int64_t kMaxItemElements = 16;
constexpr int64_t kMaxPhaseElements = 32;
constexpr int64_t kMaxItemLoads = 64;
constexpr int64_t kMaxItemOps = 1024;
/// Sharing fewer ops does not pay for the longer compilation.
constexpr double kMinOpsToShare = 6;
/// What a load counts for, if it is saved or becomes part of a vector.
constexpr double kOpsOfLoad = 6;
/// So many threads still cover a cache line with their vectors.
constexpr int64_t kMinLaneThreads = 8;
/// A jam leaves each multiprocessor of a large GPU a block.
constexpr double kMinJammedThreads = 1 << 15;

/// A thread that only moves data stores so much, to keep the memory busy.
constexpr int64_t kBytesInFlight = 32;
constexpr int64_t kMaxRepeats = 4;
constexpr int64_t kMaxRepeatedOps = 32;
/// Repeats leave a large GPU full.
constexpr double kMinRepeatedThreads = 1 << 18;

namespace {
class ThreadScheduler {
public:
  explicit ThreadScheduler(linalg::GenericOp kernel)
      : kernel(kernel), body(*kernel.getBody()), sizes(getLoopSizes(kernel)),
        lane(getLaneLoop(sizes)),
        unrolled(llvm::product_of(sizes.drop_front(lane + 1))),
        inner(body, getDirection(sizes.size(), lane)) {}

  int64_t chooseWidth();
  void chooseJam(ThreadSchedule &schedule);
  int64_t chooseRepeats(const ThreadSchedule &schedule);

private:
  double countItems(int64_t elements) {
    return estimateIterations(sizes) / static_cast<double>(elements);
  }
  /// The ops of this kind that each iteration needs for itself, or else 1.
  template <typename OpTy>
  int64_t countMovingOps(const AccessAnalysis &along) {
    int64_t count = 0;
    body.walk([&](OpTy op) {
      count += op->getNumResults() == 1 && !along.isUniform(op->getResult(0));
    });
    return std::max<int64_t>(count, 1);
  }
  bool picksPhases(size_t loop, const AccessAnalysis &along);
  double countSharedOps(size_t loop, const AccessAnalysis &along);
  int64_t chooseFactor(size_t loop, const AccessAnalysis &along, int64_t width);

  linalg::GenericOp kernel;
  Block &body;
  ArrayRef<int64_t> sizes;
  size_t lane;
  int64_t unrolled;
  AccessAnalysis inner;
};
} // namespace

int64_t ThreadScheduler::chooseWidth() {
  int64_t bytes = 1;
  for (Type output : kernel.getOutputs().getTypes())
    bytes = std::max(bytes, getElementBytes(cast<MemRefType>(output)));
  double scattered = 0;
  body.walk([&](memref::LoadOp load) {
    Step stride = inner.getStride(load.getMemRefType(), load.getIndices());
    if (stride == 0)
      return;
    bytes = std::max(bytes, std::min(getElementBytes(load.getMemRefType()),
                                     kMaxLoadedBytes));
    if (!isShuffled(stride))
      scattered += estimateRuns(load);
  });
  if (scattered >
      kMaxScatteredLoads * static_cast<double>(kernel.getNumDpsInits()))
    return 1;
  int64_t elements = std::max<int64_t>(kVectorBytes / bytes, 1);
  int64_t width = elements / std::gcd(elements, unrolled);
  int64_t ops = countMovingOps<Operation *>(inner);
  while (width > 1 && width * unrolled * ops > kMaxItemOps)
    width /= 2;
  return ShapedType::isStatic(sizes[lane]) ? std::gcd(width, sizes[lane])
                                           : width;
}

/// Whether the lanes skip elements, and `loop` is short and picks among pieces,
/// as the channels of a concat of strided slices do. Its other iterations are
/// then likely to want what was skipped.
bool ThreadScheduler::picksPhases(size_t loop, const AccessAnalysis &along) {
  if (loop == lane || sizes[loop] < 2 ||
      sizes[loop] * unrolled > kMaxItemElements)
    return false;
  bool branches = movesBranch(kernel, loop);
  auto visit = [&](memref::LoadOp load) {
    Step stride = inner.getStride(load.getMemRefType(), load.getIndices());
    bool skips = isShuffled(stride) && std::abs(*stride) > unrolled;
    return skips && (branches || !along.isStrided(load.getIndices()))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return body.walk(visit).wasInterrupted() &&
         sizes[loop] * unrolled * countOps(kernel) <= kMaxItemOps;
}

/// The ops that an iteration of `loop` need not run if its neighbour has.
double ThreadScheduler::countSharedOps(size_t loop,
                                       const AccessAnalysis &along) {
  bool isTiny = ShapedType::isStatic(sizes[loop]) && isShuffled(sizes[loop]);
  double shared = 0;
  body.walk([&](Operation *op) {
    if (op->getNumResults() != 1 || op->getNumOperands() == 0)
      return;
    bool isShared = along.isUniform(op->getResult(0));
    auto load = dyn_cast<memref::LoadOp>(op);
    // The channels of a pixel share their vectors, or at least a cache line.
    if (load && isTiny)
      isShared |=
          isShuffled(along.getStride(load.getMemRefType(), load.getIndices()));
    if (isShared)
      shared += estimateRuns(op) * (load ? kOpsOfLoad : 1);
  });
  return shared;
}

int64_t ThreadScheduler::chooseFactor(size_t loop, const AccessAnalysis &along,
                                      int64_t width) {
  int64_t size = sizes[loop];
  int64_t elements = width * unrolled;
  int64_t limit =
      std::min(kMaxItemOps / countMovingOps<Operation *>(along),
               kMaxItemLoads / countMovingOps<memref::LoadOp>(along)) /
      elements;
  limit = std::min({limit, kMaxJam, kMaxItemElements / elements});
  while (limit > 1 && countItems(elements * std::min<uint64_t>(limit, size)) <
                          kMinJammedThreads)
    limit /= 2;
  if (limit < 2)
    return 1;
  if (ShapedType::isDynamic(size))
    // Above whole planes, a dynamic first axis is a batch, which is often 1.
    return loop == lane || (loop == 0 && lane > 1)
               ? 1
               : std::min(limit, kMaxDynamicJam);
  if (loop != lane)
    return llvm::divideCeilSigned(size, llvm::divideCeilSigned(size, limit));
  while (limit > 1 && size % (limit * width * kMinLaneThreads) != 0)
    --limit;
  return limit;
}

/// The loop whose jam saves the most ops, or the innermost of several.
void ThreadScheduler::chooseJam(ThreadSchedule &schedule) {
  double mostSaved = 0;
  for (size_t loop : llvm::seq(lane + 1)) {
    AccessAnalysis along(body, getDirection(sizes.size(), loop));
    if (picksPhases(loop, along)) {
      schedule.jamLoop = loop;
      schedule.jam = sizes[loop];
      while (schedule.width * schedule.jam * unrolled > kMaxPhaseElements)
        schedule.width /= 2;
      return;
    }
    double shared = countSharedOps(loop, along);
    // An item's width has shared them already.
    if (loop == lane)
      shared /= static_cast<double>(schedule.width);
    int64_t factor = chooseFactor(loop, along, schedule.width);
    double saved = shared - shared / static_cast<double>(factor);
    if (factor > 1 && shared >= kMinOpsToShare && saved >= mostSaved &&
        (factor == sizes[loop] || !movesBranch(kernel, loop))) {
      mostSaved = saved;
      schedule.jamLoop = loop;
      schedule.jam = factor;
    }
  }
}

int64_t ThreadScheduler::chooseRepeats(const ThreadSchedule &schedule) {
  if (schedule.jam > 1 || estimateWork(kernel) > kMaxRepeatedOps)
    return 1;
  int64_t elements = schedule.width * unrolled;
  int64_t bytes = elements * getOutputBytes(kernel) * kernel.getNumDpsInits();
  int64_t repeats = std::clamp<int64_t>(kBytesInFlight / bytes, 1, kMaxRepeats);
  while (repeats > 1 && countItems(elements * repeats) < kMinRepeatedThreads)
    repeats /= 2;
  return repeats;
}

ThreadSchedule tx::chooseThreadSchedule(linalg::GenericOp kernel,
                                        bool useVectors) {
  ThreadSchedule schedule;
  if (kernel.getNumLoops() == 0)
    return schedule;
  ThreadScheduler scheduler(kernel);
  if (useVectors)
    schedule.width = scheduler.chooseWidth();
  scheduler.chooseJam(schedule);
  schedule.repeats = scheduler.chooseRepeats(schedule);
  return schedule;
}
