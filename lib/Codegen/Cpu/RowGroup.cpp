#include "RowGroup.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "tensor-opt/Codegen/Common/Kernel.h"

using namespace mlir;
using namespace mlir::tx;

/// A smaller buffer stays in the cache as it is.
constexpr double kMinElements = 8192;
/// Fewer rows would not keep the threads busy.
constexpr double kMinRows = 16;

/// How many leading indices of `load` are its kernel's own loop indices.
static size_t countOwnIndices(memref::LoadOp load) {
  ArrayRef<int64_t> sizes =
      getLoopSizes(cast<linalg::GenericOp>(load->getParentOp()));
  size_t count = 0;
  for (auto [index, size] : llvm::zip(load.getIndices(), sizes)) {
    auto loop = index.getDefiningOp<linalg::IndexOp>();
    if (!(loop ? loop.getDim() == count : size == 1 && isZeroInteger(index)))
      break;
    ++count;
  }
  return count;
}

/// Whether nothing after `point` can write to `buffer` or a view of it.
static bool isFinalAt(Value buffer, Operation *point) {
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<ViewLikeOpInterface>(user))
      return isFinalAt(user->getResult(0), point);
    if (!isa<linalg::LinalgOp, memref::StoreOp>(user))
      return isa<memref::LoadOp, memref::DimOp, func::ReturnOp>(user);
    Operation *write = point->getBlock()->findAncestorOpInBlock(*user);
    return write && write->isBeforeInBlock(point);
  });
}

/// Whether `producer` would read the same values if it ran later.
static bool canSink(linalg::GenericOp producer) {
  SmallVector<memref::LoadOp> loads;
  producer.walk([&](memref::LoadOp load) { loads.push_back(load); });
  return llvm::all_of(loads, [&](memref::LoadOp load) {
    Value root = memref::skipViewLikeOps(load.getMemref());
    bool isRoot =
        root.getDefiningOp()
            ? isa<memref::AllocOp, memref::GetGlobalOp>(root.getDefiningOp())
            : isa<func::FuncOp>(root.getParentBlock()->getParentOp());
    return isRoot && isFinalAt(root, producer);
  });
}

/// The kernel that fills `buffer`, and how many loops it could share with
/// `group`, if the group alone reads the buffer.
static std::pair<linalg::GenericOp, size_t>
findProducer(Value buffer, const RowGroup &group) {
  linalg::GenericOp producer;
  size_t shared = std::numeric_limits<size_t>::max();
  for (Operation *user : buffer.getUsers()) {
    auto load = dyn_cast<memref::LoadOp>(user);
    if (load && llvm::is_contained(group.kernels, load->getParentOp()))
      shared = std::min(shared, countOwnIndices(load));
    else if (!producer && isKernel(user) && user->getNumOperands() == 1)
      producer = cast<linalg::GenericOp>(user);
    else
      return {};
  }
  if (!buffer.getDefiningOp<memref::AllocOp>() || !producer ||
      producer->getBlock() != group.kernels.back()->getBlock() ||
      !producer->isBeforeInBlock(group.kernels.front()) ||
      estimateIterations(getLoopSizes(producer)) < kMinElements ||
      !canSink(producer))
    return {};
  return {producer, std::min(shared, getLaneLoop(getLoopSizes(producer)))};
}

static bool hasEnoughRows(linalg::GenericOp producer, size_t shared) {
  ArrayRef<int64_t> sizes = getLoopSizes(producer);
  ArrayRef<int64_t> rows = sizes.take_front(shared);
  // Above whole planes, a dynamic first axis is a batch, which is often 1.
  if (shared > 0 && shared < getLaneLoop(sizes) &&
      ShapedType::isDynamic(rows[0]))
    rows = rows.drop_front();
  return estimateIterations(rows) >= kMinRows;
}

static bool addProducer(RowGroup &group) {
  for (linalg::GenericOp kernel : group.kernels) {
    for (auto load : kernel.getBody()->getOps<memref::LoadOp>()) {
      auto [producer, shared] = findProducer(load.getMemref(), group);
      shared = std::min(shared, group.sharedLoops);
      if (!producer || !hasEnoughRows(producer, shared))
        continue;
      group.kernels.insert(group.kernels.begin(), producer);
      group.sharedLoops = shared;
      return true;
    }
  }
  return false;
}

RowGroup tx::findRowGroup(linalg::GenericOp consumer) {
  RowGroup group{{consumer}, getLaneLoop(getLoopSizes(consumer))};
  while (addProducer(group)) {
  }
  return group;
}
