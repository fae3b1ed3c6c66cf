#include "Jam.h"

#include "tensor-opt/Codegen/Common/Access.h"
#include "tensor-opt/Codegen/Common/Kernel.h"

using namespace mlir;
using namespace mlir::tx;

/// More streams of stores than this evict each other from the cache.
constexpr int64_t kMaxFactor = 4;
constexpr int64_t kMaxJammedOps = 512;
/// Sharing fewer ops does not pay for the longer compilation.
constexpr int64_t kMinSharedOps = 8;

Jam tx::chooseJam(linalg::GenericOp kernel) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  size_t lane = getLaneLoop(sizes);
  Block &body = *kernel.getBody();
  int64_t ops = std::ssize(body.getOperations()) *
                llvm::product_of(sizes.drop_front(lane + 1));
  AccessAnalysis inner(body, getDirection(sizes.size(), lane));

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
