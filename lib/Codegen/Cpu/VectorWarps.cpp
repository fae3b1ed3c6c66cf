// Vector loads whose row is computed too, as in a warp.

#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

/// A warp tends to move down its image, but too unevenly for the hardware to
/// predict. A prefetch outside the buffer is harmless.
void VectorLoop::prefetchRowsAhead(const Neighbours &group) {
  constexpr int64_t kRowsAhead = 4;
  memref::LoadOp load = group.loads.front();
  auto row = llvm::find_if(load.getIndices().drop_back(), [&](Value index) {
    return !accesses.isUniform(index);
  });
  const FlatBuffer &flat = flatten(group.buffer);
  Value first = arith::IndexCastOp::create(
      b, b.getIndexType(),
      vector::ExtractOp::create(b, group.offsets.front(), 0));
  Value ahead = addProduct(
      group.base, flat.strides[std::distance(load.getIndices().begin(), row)],
      constant(kRowsAhead));
  memref::PrefetchOp::create(
      b, flat.elements, Value(arith::AddIOp::create(b, ahead, first)),
      /*isWrite=*/false, /*localityHint=*/3, /*isDataCache=*/true);
}

void VectorLoop::emitWarpGathers(memref::LoadOp load) {
  Neighbours group = findNeighbours(load);
  prefetchRowsAhead(group);
  for (auto [member, result] : llvm::zip_equal(group.loads, gather(group)))
    vectors[member] = result;
}
