// Loads whose lanes are apart, but which have neighbours in every lane. All are
// loaded together, and transposed in registers.

#include "Codegen/Common/Bytes.h"
#include "VectorLoop.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <map>

using namespace mlir;
using namespace mlir::tx;

/// A tile's longest side. No shuffle then crosses 128 bits.
constexpr int64_t kSideBytes = 16;

/// The loads of consecutive elements, of which `load` is one, in order.
static SmallVector<memref::LoadOp> findRun(memref::LoadOp load) {
  std::map<int64_t, memref::LoadOp> near;
  for (auto other : load->getBlock()->getOps<memref::LoadOp>())
    if (std::optional<int64_t> distance = getDistance(load, other))
      near[*distance] = other;
  near[0] = load;
  int64_t next = 0;
  while (near.contains(next - 1))
    --next;
  SmallVector<memref::LoadOp> run;
  for (; near.contains(next); ++next)
    run.push_back(near[next]);
  return run;
}

/// The `count` loads of `run` that go together with `load`. Pieces are counted
/// from the start, so that all loads agree; the last overlaps the one before.
static ArrayRef<memref::LoadOp> getPiece(ArrayRef<memref::LoadOp> run,
                                         memref::LoadOp load, int64_t count) {
  int64_t place = llvm::find(run, load) - run.begin();
  return run.slice(std::min(place - place % count, std::ssize(run) - count),
                   count);
}

/// `row` reads every element between two lanes, so one load covers it all. LLVM
/// knows good sequences for the shuffles of such a load.
void VectorLoop::deinterleave(ArrayRef<memref::LoadOp> row, int64_t stride) {
  memref::LoadOp first = row.front();
  int64_t lowest = std::min<int64_t>(0, stride * (lanes - 1));
  Value all = loadVector(
      first.getMemref(),
      offsetBy(getAddress(first.getMemref(), first.getIndices()), lowest),
      std::ssize(row) * lanes);
  for (int64_t k : llvm::seq(std::ssize(row))) {
    SmallVector<int64_t> mask =
        llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          return lane * stride - lowest + k;
        });
    vectors[row[k]->getResult(0)] =
        vector::ShuffleOp::create(b, all, all, mask);
  }
}

/// Each vector holds one row of several square tiles, side by side.
void VectorLoop::transposeTiles(ArrayRef<memref::LoadOp> row) {
  int64_t side = std::ssize(row);
  memref::LoadOp first = row.front();
  Value buffer = first.getMemref();
  SmallVector<Value> addresses = getLaneAddresses(buffer, first.getIndices());
  SmallVector<Value> tiles;
  for (int64_t k : llvm::seq(side)) {
    SmallVector<Value> pieces;
    for (int64_t lane = k; lane < lanes; lane += side)
      pieces.push_back(loadVector(buffer, addresses[lane], side));
    tiles.push_back(concatenate(pieces));
  }

  // Interleaves the low or high halves of two rows, in units of `width`.
  auto zip = [&](Value lhs, Value rhs, int64_t half, int64_t width) -> Value {
    return vector::ShuffleOp::create(
        b, lhs, rhs, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          int64_t unit = lane % side / width;
          return unit % 2 * lanes + lane / side * side + half * side / 2 +
                 unit / 2 * width + lane % width;
        }));
  };
  for (int64_t width = 1; width < side; width *= 2) {
    SmallVector<Value> zipped;
    for (int64_t k : llvm::seq(side))
      if (!(k & width))
        for (int64_t half : {0, 1})
          zipped.push_back(zip(tiles[k], tiles[k + width], half, width));
    tiles = std::move(zipped);
  }
  for (auto [load, column] : llvm::zip_equal(row, tiles))
    vectors[load->getResult(0)] = column;
}

Value VectorLoop::loadTransposed(memref::LoadOp load, Step stride) {
  SmallVector<memref::LoadOp> run = findRun(load);
  int64_t longest = kSideBytes / getElementBytes(load.getMemRefType());
  auto side = static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::min({std::ssize(run), longest, lanes})));
  bool isNear = isShuffled(stride);
  if (side > 1 && (!isNear || (side == longest && side <= std::abs(*stride))))
    transposeTiles(getPiece(run, load, side));
  else if (isNear && std::ssize(run) >= std::abs(*stride))
    deinterleave(getPiece(run, load, std::abs(*stride)), *stride);
  return vectors.lookup(load);
}
