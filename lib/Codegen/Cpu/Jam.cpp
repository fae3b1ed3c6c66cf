#include "Jam.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt/Codegen/Common/Access.h"
#include "tensor-opt/Codegen/Common/Kernel.h"

using namespace mlir;
using namespace mlir::tx;

/// More streams of stores than this evict each other from the cache.
constexpr int64_t kMaxFactor = 4;
constexpr int64_t kMaxJammedOps = 512;
/// Sharing fewer ops does not pay for the longer compilation.
constexpr int64_t kMinSharedOps = 8;
/// Half a cache line of `f32`. A whole one would make too many streams.
constexpr int64_t kTransposedRows = 8;

static std::optional<size_t> findTransposedLoop(linalg::GenericOp kernel,
                                                const AccessAnalysis &inner) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  Block &body = *kernel.getBody();
  for (size_t loop : llvm::reverse(llvm::seq(sizes.size() - 1))) {
    if (ShapedType::isStatic(sizes[loop]) && sizes[loop] < kTransposedRows)
      continue;
    AccessAnalysis outer(body, getDirection(sizes.size(), loop));
    for (auto load : body.getOps<memref::LoadOp>()) {
      MemRefType type = load.getMemRefType();
      ValueRange indices = load.getIndices();
      if (!inner.isUniform(load) && inner.isStrided(indices) &&
          !isShuffled(inner.getStride(type, indices)) &&
          outer.getStride(type, indices) == 1)
        return loop;
    }
  }
  return std::nullopt;
}

Jam tx::chooseJam(linalg::GenericOp kernel) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  size_t lane = getLaneLoop(sizes);
  Block &body = *kernel.getBody();
  int64_t ops = countOps(kernel) * llvm::product_of(sizes.drop_front(lane + 1));
  AccessAnalysis inner(body, getDirection(sizes.size(), lane));
  if (lane + 1 == sizes.size() && ops * kTransposedRows <= kMaxJammedOps)
    if (std::optional<size_t> loop = findTransposedLoop(kernel, inner))
      return {*loop, kTransposedRows, /*transposes=*/true};

  Jam best;
  int64_t mostShared = kMinSharedOps - 1;
  for (size_t loop : llvm::seq(lane)) {
    int64_t factor = std::min(kMaxFactor, kMaxJammedOps / ops);
    while (factor > 1 && sizes[loop] % factor != 0)
      --factor;
    if (ShapedType::isDynamic(sizes[loop]) || factor <= 1)
      continue;
    AccessAnalysis outer(body, getDirection(sizes.size(), loop));
    int64_t shared = llvm::count_if(body, [&](Operation &op) {
      return op.getNumResults() == 1 && !inner.getStep(op.getResult(0)) &&
             outer.isUniform(op.getResult(0));
    });
    if (shared > mostShared) {
      mostShared = shared;
      best = {loop, factor};
    }
  }
  return best;
}
