// Loads whose lanes are far apart, but which have neighbours in every lane:
// short rows are loaded, and transposed in registers.

#include "VectorLoop.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <map>

using namespace mlir;
using namespace mlir::tx;

/// A tile's side. For 32-bit elements no shuffle then crosses 128 bits.
constexpr int64_t kSide = 4;

/// How far past `from` the load `to` reads, if that is a constant in one row.
static std::optional<int64_t> getDistance(memref::LoadOp from,
                                          memref::LoadOp to) {
  if (from.getMemref() != to.getMemref() ||
      !llvm::equal(from.getIndices().drop_back(), to.getIndices().drop_back()))
    return std::nullopt;
  LinearForm first = LinearForm::get(from.getIndices().back());
  LinearForm second = LinearForm::get(to.getIndices().back());
  if (first.terms != second.terms)
    return std::nullopt;
  return llvm::checkedSub(second.constant, first.constant);
}

/// The loads of `kSide` consecutive elements, of which `load` is one, or none.
static SmallVector<memref::LoadOp> findRow(memref::LoadOp load) {
  std::map<int64_t, memref::LoadOp> near;
  for (auto other : load->getBlock()->getOps<memref::LoadOp>())
    if (std::optional<int64_t> distance = getDistance(load, other))
      near[*distance] = other;
  // Rows are counted from the start of the run, so that all its loads agree.
  int64_t before = 0;
  while (near.contains(-before - 1))
    ++before;
  SmallVector<memref::LoadOp> row;
  for (int64_t k : llvm::seq(kSide)) {
    auto found = near.find(k - before % kSide);
    if (found == near.end())
      return {};
    row.push_back(found->second);
  }
  return row;
}

Value VectorLoop::loadTransposed(memref::LoadOp load) {
  SmallVector<memref::LoadOp> row = findRow(load);
  if (row.empty() || !load.getMemRefType().isLastDimUnitStride())
    return {};
  Value buffer = load.getMemref();
  SmallVector<Value> addresses =
      getLaneAddresses(buffer, row.front().getIndices());
  SmallVector<Value, kSide> tiles;
  for (int64_t k : llvm::seq(kSide)) {
    SmallVector<Value> pieces;
    for (int64_t lane = k; lane < lanes; lane += kSide)
      pieces.push_back(loadVector(buffer, addresses[lane], kSide));
    tiles.push_back(concatenate(pieces));
  }

  // Applies `pattern`, over two rows of a tile, to every tile.
  auto shuffle = [&](Value lhs, Value rhs, ArrayRef<int64_t> pattern) -> Value {
    return vector::ShuffleOp::create(
        b, lhs, rhs, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          int64_t from = pattern[lane % kSide];
          return from / kSide * lanes + lane / kSide * kSide + from % kSide;
        }));
  };
  for (int64_t k : {0, 2}) {
    Value upper = shuffle(tiles[0], tiles[1], {k, k + 4, k + 1, k + 5});
    Value lower = shuffle(tiles[2], tiles[3], {k, k + 4, k + 1, k + 5});
    vectors[row[k]] = shuffle(upper, lower, {0, 1, 4, 5});
    vectors[row[k + 1]] = shuffle(upper, lower, {2, 3, 6, 7});
  }
  return vectors.lookup(load);
}
