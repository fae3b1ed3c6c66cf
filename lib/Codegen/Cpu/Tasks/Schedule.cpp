// Chooses how a kernel's loops are unrolled and blocked.

#include "Schedule.h"

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Kernel.h"
#include "SharedTaps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tx;

/// More streams of stores than this evict each other from the cache.
constexpr int64_t kMaxFactor = 4;
constexpr int64_t kMaxJammedOps = 512;
/// Sharing fewer ops does not pay for the longer compilation.
constexpr int64_t kMinSharedOps = 8;
/// What it takes to find the lanes of a load through a computed index.
constexpr int64_t kGatherOps = 8;
/// A cache line of `f32`, and 128 bits of bytes.
constexpr int64_t kTransposedRows = 16;
/// Each window keeps a total in a register.
constexpr int64_t kMaxWindows = 8;

/// The most lanes that a vector has.
constexpr int64_t kMinBlockSize = 64;
constexpr int64_t kMaxBlockSize = 4096;
/// The ops in a block, beside which its set-up does not count.
constexpr int64_t kBlockWork = 1 << 17;
/// Threads share this many rows evenly, without blocks.
constexpr int64_t kEnoughRows = 256;

namespace {
class Scheduler {
public:
  explicit Scheduler(linalg::GenericOp kernel)
      : kernel(kernel), body(*kernel.getBody()), sizes(getLoopSizes(kernel)),
        lane(getLaneLoop(sizes)),
        unrolled(llvm::product_of(sizes.drop_front(lane + 1))),
        maxFactor(kMaxJammedOps / (countOps(kernel) * unrolled)),
        inner(body, getDirection(sizes.size(), lane)) {}

  std::optional<Jam> findTransposingJam(size_t firstLoop);
  std::optional<Jam> findOverlappingJam(size_t firstLoop);
  Jam findSharingJam(size_t firstLoop);
  Schedule blockWindows(const Jam &jam);
  int64_t chooseTileWidth();
  int64_t chooseBlockSize(const Jam &jam);

private:
  int64_t chooseTileHeight(int64_t size);
  int64_t countSharedOps(size_t loop);

  linalg::GenericOp kernel;
  Block &body;
  ArrayRef<int64_t> sizes;
  size_t lane;
  int64_t unrolled;
  int64_t maxFactor;
  AccessAnalysis inner;
};
} // namespace

/// The size of the fewest groups of up to `limit` that cover `size`.
static int64_t divideEvenly(int64_t size, int64_t limit) {
  return llvm::divideCeilSigned(size, llvm::divideCeilSigned(size, limit));
}

/// The rows that a transposition takes at once, from an axis of `size`.
int64_t Scheduler::chooseTileHeight(int64_t size) {
  int64_t rows = unrolled > 1 ? kMaxFactor : kTransposedRows;
  // The last group should not repeat much of the one before.
  bool isStatic = ShapedType::isStatic(size);
  if (unrolled == 1 &&
      (rows > maxFactor || (isStatic && size < 2 * rows && size != rows)))
    rows /= 2;
  return isStatic ? std::min(rows, size) : rows;
}

std::optional<Jam> Scheduler::findTransposingJam(size_t firstLoop) {
  auto isDense = [&](Step stride) {
    return stride == unrolled || stride == -unrolled;
  };
  for (size_t loop : llvm::reverse(llvm::seq(firstLoop, lane))) {
    AccessAnalysis outer(body, getDirection(sizes.size(), loop));
    for (auto load : body.getOps<memref::LoadOp>()) {
      MemRefType type = load.getMemRefType();
      ValueRange indices = load.getIndices();
      Step stride = inner.getStride(type, indices);
      if (inner.isUniform(load) || !inner.isStrided(indices) ||
          (stride && *stride >= -unrolled && *stride <= unrolled) ||
          !isDense(outer.getStride(type, indices)))
        continue;
      int64_t factor = chooseTileHeight(sizes[loop]);
      if (factor > 1 && factor <= maxFactor && !movesBranch(kernel, loop))
        return Jam{loop, factor, /*transposes=*/true};
    }
  }
  return std::nullopt;
}

std::optional<Jam> Scheduler::findOverlappingJam(size_t firstLoop) {
  // Half of the ops find the taps, and neighbours share those.
  int64_t limit = std::min(kMaxWindows, 2 * maxFactor);
  size_t loop = lane - 1;
  if (lane <= firstLoop || limit < 2 || sizes[loop] == 1 ||
      !hasOverlappingTaps(kernel, loop) || movesBranch(kernel, loop))
    return std::nullopt;
  int64_t factor = ShapedType::isDynamic(sizes[loop])
                       ? std::min(limit, kMaxFactor)
                       : divideEvenly(sizes[loop], limit);
  return Jam{loop, factor, /*transposes=*/false, /*overlaps=*/true};
}

/// The vector ops that are the same in each iteration of `loop`.
int64_t Scheduler::countSharedOps(size_t loop) {
  AccessAnalysis outer(body, getDirection(sizes.size(), loop));
  auto isShared = [&](Value value) {
    return !inner.getStep(value) && outer.isUniform(value);
  };
  int64_t shared = 0;
  body.walk([&](Operation *op) {
    if (op->getNumResults() == 1 && isShared(op->getResult(0))) {
      ++shared;
      return;
    }
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load || inner.isStrided(load.getIndices()) ||
        !llvm::all_of(load.getIndices(), [&](Value index) {
          return inner.getStep(index) || isShared(index);
        }))
      return;
    // Rows share the lanes' addresses, and a pixel's channels their loads too.
    Step stride = outer.getStride(load.getMemRefType(), load.getIndices());
    bool walksPixel = isShuffled(stride) && ShapedType::isStatic(sizes[loop]) &&
                      sizes[loop] <= kMaxFactor;
    shared += kGatherOps * (walksPixel ? 3 : 1);
  });
  return shared;
}

/// The loop whose jam saves the most ops, or the innermost of several.
Jam Scheduler::findSharingJam(size_t firstLoop) {
  int64_t limit = std::min(kMaxFactor / unrolled, maxFactor);
  Jam best;
  double mostSaved = 0;
  for (size_t loop : llvm::seq(firstLoop, lane)) {
    bool isDynamic = ShapedType::isDynamic(sizes[loop]);
    // Above whole planes, a dynamic first axis is a batch, which is often 1.
    if (limit < 2 || sizes[loop] == 1 || (isDynamic && loop == 0 && lane > 1))
      continue;
    int64_t shared = countSharedOps(loop);
    int64_t factor = isDynamic ? limit : divideEvenly(sizes[loop], limit);
    // Two pairs for three iterations would repeat a third of the work.
    if (factor == 2 && sizes[loop] == 3 && unrolled == 1)
      factor = 3;
    double saved = static_cast<double>(shared * (factor - 1)) /
                   static_cast<double>(factor);
    if (shared >= kMinSharedOps && saved >= mostSaved &&
        !movesBranch(kernel, loop)) {
      mostSaved = saved;
      best = {loop, factor};
    }
  }
  return best;
}

/// The lanes of a transposition read one row each. Those of a block stay in the
/// first cache from one group to the next. A short lane loop is better whole,
/// since its stores are then in order.
int64_t Scheduler::chooseTileWidth() {
  constexpr int64_t kLinesOfStores = 4;
  constexpr int64_t kMaxWholeBlocks = 4;
  int64_t width = std::max(kMinBlockSize, kLinesOfStores * kCacheLineBytes /
                                              getOutputBytes(kernel));
  bool isShort = ShapedType::isStatic(sizes[lane]) &&
                 sizes[lane] <= kMaxWholeBlocks * width;
  return isShort ? 0 : width;
}

/// With many channels, the first cache keeps the weights, and the rows that the
/// next windows read again, only for a block of them. Bands let threads still
/// share the image by rows, as they do in the kernels before and after.
Schedule Scheduler::blockWindows(const Jam &jam) {
  constexpr int64_t kBandRows = 8;
  int64_t rows = jam.loop == 0 ? 1 : sizes[jam.loop - 1];
  if (rows == 1 || sizes[lane] < 2 * kMinBlockSize)
    return {jam, chooseBlockSize(jam)};
  if (ShapedType::isDynamic(rows))
    return {jam, kMinBlockSize, kBandRows};
  return {jam, kMinBlockSize, divideEvenly(rows, kBandRows)};
}

/// Blocks give the threads something to share where there may be few rows.
int64_t Scheduler::chooseBlockSize(const Jam &jam) {
  int64_t rows = 1;
  for (int64_t size : sizes.take_front(lane))
    if (ShapedType::isStatic(size))
      rows = std::min(rows * std::min<int64_t>(size, INT32_MAX),
                      kEnoughRows * jam.factor);
  int64_t work = estimateWork(kernel) * unrolled * jam.factor;
  int64_t size = std::clamp<int64_t>(
      static_cast<int64_t>(llvm::bit_floor<uint64_t>(kBlockWork / work)),
      kMinBlockSize, kMaxBlockSize);
  bool isShort = ShapedType::isStatic(sizes[lane]) && sizes[lane] < 2 * size;
  return isShort || rows / jam.factor == kEnoughRows ? 0 : size;
}

Schedule tx::chooseSchedule(linalg::GenericOp kernel, size_t sharedLoops,
                            bool mayJamShared) {
  Scheduler scheduler(kernel);
  std::optional<Jam> jam = scheduler.findTransposingJam(sharedLoops);
  if (jam && jam->factor != getLoopSizes(kernel)[jam->loop])
    return {*jam, scheduler.chooseTileWidth()};
  if (!jam)
    jam = scheduler.findOverlappingJam(sharedLoops);
  if (jam && jam->overlaps && sharedLoops == 0)
    return scheduler.blockWindows(*jam);
  if (!jam)
    jam = scheduler.findSharingJam(mayJamShared ? 0 : sharedLoops);
  return {*jam, sharedLoops == 0 ? scheduler.chooseBlockSize(*jam) : 0};
}
