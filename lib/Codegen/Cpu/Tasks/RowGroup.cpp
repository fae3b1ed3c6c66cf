#include "RowGroup.h"

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::tx;

/// A smaller buffer stays in the cache as it is.
constexpr double kMinElements = 8192;
/// Fewer rows would not keep the threads busy.
constexpr double kMinRows = 16;

/// The op whose body has `load`, outside any inner loops. A branch counts as
/// such an op, since it may keep the load within its buffer.
static Operation *getReader(memref::LoadOp load) {
  Operation *parent = load->getParentOp();
  while (isa<scf::ForOp>(parent))
    parent = parent->getParentOp();
  return parent;
}

static SmallVector<memref::LoadOp> getLoads(linalg::GenericOp kernel) {
  SmallVector<memref::LoadOp> loads;
  kernel.walk([&](memref::LoadOp load) { loads.push_back(load); });
  return loads;
}

/// How many leading indices of `load` are its kernel's own loop indices.
static size_t countOwnIndices(memref::LoadOp load) {
  ArrayRef<int64_t> sizes =
      getLoopSizes(cast<linalg::GenericOp>(getReader(load)));
  size_t count = 0;
  for (auto [index, size] : llvm::zip(load.getIndices(), sizes)) {
    auto loop = index.getDefiningOp<linalg::IndexOp>();
    if (!(loop ? loop.getDim() == count : size == 1 && isZeroInteger(index)))
      break;
    ++count;
  }
  return count;
}

/// Whether nothing after `point` in its block can write to `buffer` or a view
/// of it.
static bool isFinalAt(Value buffer, Operation *point) {
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<ViewLikeOpInterface>(user))
      return isFinalAt(user->getResult(0), point);
    if (!isa<linalg::LinalgOp, memref::StoreOp, func::CallOp>(user))
      return isa<memref::LoadOp, memref::DimOp, func::ReturnOp>(user);
    Operation *write = point->getBlock()->findAncestorOpInBlock(*user);
    return !write || write->isBeforeInBlock(point);
  });
}

bool tx::canSink(linalg::GenericOp producer) {
  return llvm::all_of(getLoads(producer), [&](memref::LoadOp load) {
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
    if (load && llvm::is_contained(group.kernels, getReader(load)))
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
      ShapedType::isDynamic(rows[0]) &&
      estimateIterations(sizes.drop_front()) >= kMinElements)
    rows = rows.drop_front();
  return estimateIterations(rows) >= kMinRows;
}

static bool addProducer(RowGroup &group) {
  for (linalg::GenericOp kernel : group.kernels) {
    for (memref::LoadOp load : getLoads(kernel)) {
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

/// Whether each iteration of `loop` in `consumer` reads whole rows of `buffer`
/// on that axis, several that lie close together.
static bool slidesOver(linalg::GenericOp consumer, Value buffer, size_t loop) {
  Block &body = *consumer.getBody();
  if (llvm::any_of(body, [](Operation &op) { return op.getNumRegions() > 0; }))
    return false;
  SmallVector<Step> direction(loop + 1, 0);
  direction.resize(consumer.getNumLoops());
  AccessAnalysis withinRow(body, direction);
  Value first;
  Interval reach;
  for (auto load : body.getOps<memref::LoadOp>()) {
    if (load.getMemref() != buffer)
      continue;
    Value row = load.getIndices()[loop];
    first = first ? first : row;
    std::optional<Interval> distance = boundDifference(first, row);
    if (!distance || !withinRow.isUniform(row) || withinRow.isUniform(load))
      return false;
    reach = {std::min(reach.min, distance->min),
             std::max(reach.max, distance->max)};
  }
  return reach.max > reach.min && reach.max - reach.min <= kRingRows / 2;
}

/// Takes a producer that has no more rows than the consumer, which then is
/// likely to need them all, and in order.
static bool addSlidingProducer(RowGroup &group) {
  linalg::GenericOp consumer = group.kernels.back();
  for (auto load : consumer.getBody()->getOps<memref::LoadOp>()) {
    auto [producer, loop] = findProducer(load.getMemref(), group);
    if (!producer || loop >= group.sharedLoops ||
        loop >= getLaneLoop(getLoopSizes(producer)))
      continue;
    int64_t rows = getLoopSizes(consumer)[loop];
    if ((ShapedType::isStatic(rows) && rows < getLoopSizes(producer)[loop]) ||
        !hasEnoughRows(consumer, loop + 1) ||
        !slidesOver(consumer, load.getMemref(), loop))
      continue;
    group = {{producer, consumer}, loop + 1, /*slides=*/true};
    return true;
  }
  return false;
}

RowGroup tx::findRowGroup(linalg::GenericOp consumer) {
  RowGroup group{{consumer}, getLaneLoop(getLoopSizes(consumer))};
  while (addProducer(group)) {
  }
  // A single pair would keep a whole plane, where a ring stays in the cache.
  RowGroup pair{{consumer}, getLaneLoop(getLoopSizes(consumer))};
  if (group.kernels.size() <= 2 && addSlidingProducer(pair))
    return pair;
  return group;
}
