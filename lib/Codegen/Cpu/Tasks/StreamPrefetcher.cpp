// Prefetches what a kernel's regular accesses will touch a little later. Past
// the end of a loop that may be outside the buffer, which is harmless.

#include "StreamPrefetcher.h"

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Bytes.h"
#include "Codegen/Common/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tx;

/// In a transposition.
constexpr int64_t kRowsAhead = 32;
/// A loop must be this many times the distance, or most prefetches would miss.
constexpr int64_t kMinDistances = 8;
constexpr size_t kMaxStreams = 8;

/// Whether `index` can be computed for any iteration, even one past the end of
/// the loop that `accesses` follows.
static bool isComputableAhead(Value index, linalg::GenericOp kernel,
                              const AccessAnalysis &accesses, int depth = 0) {
  // Bounds the work on a graph that shares its subexpressions.
  constexpr int kMaxDepth = 10;
  Operation *op = index.getDefiningOp();
  if (!op || !kernel->isProperAncestor(op))
    return true;
  return depth < kMaxDepth && op->getNumRegions() == 0 &&
         (accesses.isUniform(index) || isPure(op)) &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) {
               return isComputableAhead(operand, kernel, accesses, depth + 1);
             });
}

StreamPrefetcher::StreamPrefetcher(ImplicitLocOpBuilder &b,
                                   linalg::GenericOp kernel,
                                   const Schedule &schedule,
                                   ArrayRef<Value> sizes,
                                   const RowBuffers &rows)
    : kernel(kernel), schedule(schedule), shape(getLoopSizes(kernel)),
      lane(getLaneLoop(shape)),
      hasTiles(schedule.jam.transposes &&
               schedule.jam.factor != shape[schedule.jam.loop]),
      distances(shape.size()) {
  if (hasTiles)
    lookAheadInTiles(b);
  else
    lookAheadInRows(b, sizes);

  SmallVector<AccessAnalysis, 0> loops;
  for (size_t loop : llvm::seq(shape.size()))
    loops.emplace_back(*kernel.getBody(), getDirection(shape.size(), loop));
  // An index may come from a row buffer, which `computeAt` cannot read.
  bool readsRows = llvm::any_of(
      kernel.getBody()->getOps<memref::LoadOp>(), [&](memref::LoadOp load) {
        return rows.contains(load.getMemref()) && loops[lane].isUniform(load);
      });
  for (auto load : kernel.getBody()->getOps<memref::LoadOp>()) {
    ValueRange indices = load.getIndices();
    bool isRegular = !readsRows && !rows.contains(load.getMemref()) &&
                     loops[lane].isStrided(indices);
    Stream stream{load.getMemref(), load, {}};
    for (auto [accesses, distance] : llvm::zip_equal(loops, distances)) {
      stream.strides.push_back(
          accesses.getStride(load.getMemRefType(), indices));
      for (Value index : indices)
        isRegular &= !distance || isComputableAhead(index, kernel, accesses);
    }
    if (isRegular)
      addStream(std::move(stream));
  }
  for (Value output : kernel.getOutputs()) {
    Stream stream{output, {}, {}};
    for (int64_t stride :
         cast<MemRefType>(output.getType()).getStridesAndOffset().first)
      stream.strides.push_back(ShapedType::isStatic(stride) ? Step(stride)
                                                            : Step());
    if (!rows.contains(output))
      addStream(std::move(stream));
  }
}

/// A few groups ahead, or in the next block if this one has few.
void StreamPrefetcher::lookAheadInTiles(ImplicitLocOpBuilder &b) {
  const Jam &jam = schedule.jam;
  if (schedule.blockSize && ShapedType::isStatic(shape[jam.loop]) &&
      shape[jam.loop] <= kMinDistances * kRowsAhead)
    distances[lane] = arith::ConstantIndexOp::create(b, schedule.blockSize);
  else
    distances[jam.loop] = arith::ConstantIndexOp::create(b, kRowsAhead);
}

/// Along a long row, or else along the innermost loop that is long enough.
void StreamPrefetcher::lookAheadInRows(ImplicitLocOpBuilder &b,
                                       ArrayRef<Value> sizes) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  int64_t wanted = kBytesAhead / getOutputBytes(kernel) /
                   llvm::product_of(shape.drop_front(lane + 1));
  int64_t enough = kMinDistances * wanted;
  if (lane == 0 || shape[lane] >= enough) {
    distances[lane] = constant(wanted);
    return;
  }
  size_t loop = lane - 1;
  while (loop > 0 && shape[loop] < kMinDistances &&
         ShapedType::isStatic(shape[loop]))
    --loop;
  while (loop > 0 && estimateIterations(shape.slice(loop, lane + 1 - loop)) <
                         static_cast<double>(enough))
    --loop;
  Value step = b.createOrFold<arith::MaxSIOp>(
      multiplyAll(b, sizes.slice(loop + 1, lane - loop)), constant(1));
  Value &distance = distances[loop];
  distance = b.createOrFold<arith::CeilDivUIOp>(constant(wanted), step);
  if (loop == schedule.jam.loop)
    distance = multiplyAll(b, {distance, constant(schedule.jam.factor)});
  if (ShapedType::isStatic(shape[lane]))
    return;
  Value isLong = arith::CmpIOp::create(b, arith::CmpIPredicate::sge,
                                       sizes[lane], constant(enough));
  Value zero = constant(0);
  distance = arith::SelectOp::create(b, isLong, zero, distance);
  distances[lane] = arith::SelectOp::create(b, isLong, constant(wanted), zero);
}

void StreamPrefetcher::addStream(Stream stream) {
  auto type = cast<MemRefType>(stream.buffer.getType());
  int64_t bytes = getElementBytes(type);
  double elements = estimateIterations(type.getShape());
  Step stride = stream.strides[lane];
  bool moves = llvm::all_of(llvm::seq(shape.size()), [&](size_t loop) {
    return !distances[loop] || stream.strides[loop] != 0;
  });
  bool isNew = !stream.load || llvm::none_of(streams, [&](const Stream &other) {
    std::optional<int64_t> gap = getDistance(other.load, stream.load);
    return gap && *gap > -kCacheLineBytes / bytes &&
           *gap < kCacheLineBytes / bytes;
  });
  if (moves && isNew && stride != 0 && (hasTiles || isShuffled(stride)) &&
      streams.size() < kMaxStreams &&
      elements * static_cast<double>(bytes) >= kCachedBytes)
    streams.push_back(std::move(stream));
}

/// Whether the tiles that lie ahead are one stretch of the buffer. It is then
/// prefetched in order, which lets the hardware run further ahead.
bool StreamPrefetcher::isDenseInTiles(const Stream &stream) const {
  if (!hasTiles || lane + 1 != shape.size())
    return false;
  size_t loop = schedule.jam.loop;
  if (distances[lane])
    return stream.strides[loop] == 1 && stream.strides[lane] == shape[loop];
  return !schedule.blockSize && stream.strides[lane] == 1 &&
         stream.strides[loop] == shape[lane];
}

void StreamPrefetcher::emit(ImplicitLocOpBuilder &b, const Stream &stream,
                            SmallVector<Value> position, Value begin) const {
  auto add = [&](Value lhs, Value rhs) {
    return b.createOrFold<arith::AddIOp>(lhs, rhs);
  };
  auto scale = [&](Value value, int64_t factor) {
    return multiplyAll(b, {value, arith::ConstantIndexOp::create(b, factor)});
  };
  // The elements that come before this iteration's in the schedule.
  Value done;
  if (isDenseInTiles(stream)) {
    const Jam &jam = schedule.jam;
    done =
        scale(b.createOrFold<arith::SubIOp>(position[lane], begin), jam.factor);
    position[lane] = begin;
    if (distances[lane]) {
      done = add(done, scale(position[jam.loop], schedule.blockSize));
      position[jam.loop] = arith::ConstantIndexOp::create(b, 0);
    }
  }
  for (auto [index, distance] : llvm::zip_equal(position, distances))
    if (distance)
      index = add(index, distance);

  SmallVector<Value> indices = position;
  if (memref::LoadOp load = stream.load) {
    IRMapping mapping;
    indices = llvm::map_to_vector(load.getIndices(), [&](Value index) {
      return computeAt(b, index, kernel, position, mapping);
    });
  }
  if (done)
    indices.back() = add(indices.back(), done);
  memref::PrefetchOp::create(b, stream.buffer, indices,
                             /*isWrite=*/!stream.load, /*localityHint=*/3,
                             /*isDataCache=*/true);
}

void StreamPrefetcher::emit(ImplicitLocOpBuilder &b,
                            ArrayRef<SmallVector<Value>> iterations,
                            Value begin) const {
  for (const Stream &stream : streams) {
    for (const SmallVector<Value> &position : iterations) {
      // The first iteration's prefetch covers those that are beside it.
      bool isCovered = llvm::any_of(llvm::seq(shape.size()), [&](size_t loop) {
        Step stride = stream.strides[loop];
        return !isEqualConstantIntOrValue(position[loop],
                                          iterations.front()[loop]) &&
               (stride == 0 || isShuffled(stride) || isDenseInTiles(stream));
      });
      if (!isCovered)
        emit(b, stream, position, begin);
    }
  }
}
