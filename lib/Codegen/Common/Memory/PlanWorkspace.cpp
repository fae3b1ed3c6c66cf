// Turns a function's temporaries into views of one allocation.

#include "Codegen/Common/Bytes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Common/TypicalSizes.h"
#include "EarlyValues.h"
#include "Packing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::tx {
#define GEN_PASS_DEF_PLANWORKSPACEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

constexpr StringLiteral kPlanRemarks = "tx-plan-workspace";
/// That of `TxContext::allocate`.
constexpr int64_t kBufferAlignment = 64;

namespace {
class WorkspacePlanner {
public:
  explicit WorkspacePlanner(Block &body)
      : body(body), early(body),
        b(body.getParentOp()->getLoc(), body.getParentOp()->getContext()) {}

  /// Returns whether there is now a workspace.
  bool run();

private:
  struct Allocation {
    memref::AllocOp alloc;
    /// Null unless it is in the same block.
    Operation *free = nullptr;
  };

  void findLifetimes();
  int64_t estimateBytes(memref::AllocOp alloc) const;
  bool isCandidate(Allocation allocation) const;
  void rewrite(const Packing &packing);

  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 64);
  }
  Value toIndex(Value bytes) {
    return b.createOrFold<arith::IndexCastOp>(b.getIndexType(), bytes);
  }
  Value getEnd(Value offset, memref::AllocOp alloc);

  Block &body;
  EarlyValues early;
  ImplicitLocOpBuilder b;
  /// These two run in parallel, in program order.
  SmallVector<Allocation> allocations;
  SmallVector<Lifetime> lifetimes;
};
} // namespace

int64_t WorkspacePlanner::estimateBytes(memref::AllocOp alloc) const {
  uint64_t bytes = getElementBytes(alloc.getType());
  for (OpFoldResult size : alloc.getMixedSizes()) {
    std::optional<int64_t> known = getConstantIntValue(size);
    bytes = llvm::SaturatingMultiply<uint64_t>(
        bytes, known ? *known : estimateSize(size));
  }
  return static_cast<int64_t>(llvm::alignTo(
      std::clamp<uint64_t>(bytes, 1, Lifetime::kMaxBytes), kBufferAlignment));
}

bool WorkspacePlanner::isCandidate(Allocation allocation) const {
  auto [alloc, free] = allocation;
  MemRefType type = alloc.getType();
  if (!free || alloc->getBlock() != &body || !type.getLayout().isIdentity() ||
      type.getMemorySpace())
    return false;
  if (llvm::all_of(alloc.getDynamicSizes(),
                   [&](Value size) { return early.isEarly(size); }))
    return true;
  remarkMissed(alloc, kPlanRemarks, "its size is not known from the start");
  return false;
}

/// Each allocation is a step. One that is not freed in its block is taken to
/// live until the function returns.
void WorkspacePlanner::findLifetimes() {
  DenseMap<Value, size_t> positions;
  body.walk([&](Operation *op) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      positions[alloc] = allocations.size();
      allocations.push_back({alloc});
      lifetimes.push_back({lifetimes.size(), 0, estimateBytes(alloc), false});
    } else if (auto free = dyn_cast<memref::DeallocOp>(op)) {
      auto found = positions.find(free.getMemref());
      if (found == positions.end() ||
          found->first.getParentBlock() != free->getBlock())
        return;
      allocations[found->second].free = free;
      lifetimes[found->second].end = lifetimes.size();
    }
  });
  for (auto [allocation, lifetime] : llvm::zip_equal(allocations, lifetimes)) {
    lifetime.isCandidate = isCandidate(allocation);
    if (!allocation.free)
      lifetime.end = lifetimes.size();
  }
}

/// An empty buffer takes space too: addresses tell `--tx-free-buffers` which
/// allocation a value is in.
Value WorkspacePlanner::getEnd(Value offset, memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  Value bytes =
      countBytes(b, type, getAllSizes(b, type, alloc.getDynamicSizes()));
  bytes = b.createOrFold<arith::MaxUIOp>(bytes, constant(1));
  bytes = b.createOrFold<arith::AddIOp>(bytes, constant(kBufferAlignment - 1));
  bytes = b.createOrFold<arith::AndIOp>(bytes, constant(-kBufferAlignment));
  // Neither term exceeds 2^63, so the sum does not wrap.
  Value end = b.createOrFold<arith::AddIOp>(offset, bytes);
  return b.createOrFold<arith::MinUIOp>(end, constant(kTooManyBytes));
}

void WorkspacePlanner::rewrite(const Packing &packing) {
  SmallVector<Allocation> members =
      llvm::map_to_vector(packing.buffers, [&](const PackedBuffer &buffer) {
        return allocations[buffer.index];
      });
  Operation *first = members.front().alloc;
  Operation *lastFree = members.front().free;
  Operation *lastDynamic = nullptr;
  for (auto [alloc, free] : members) {
    if (alloc->isBeforeInBlock(first))
      first = alloc;
    if (lastFree->isBeforeInBlock(free))
      lastFree = free;
    if (!alloc.getType().hasStaticShape() &&
        (!lastDynamic || lastDynamic->isBeforeInBlock(alloc)))
      lastDynamic = alloc;
  }
  if (lastDynamic)
    early.hoist(first, lastDynamic);

  // The largest was placed first. It takes the blame if memory runs out.
  b.setLoc(members.front().alloc.getLoc());
  b.setInsertionPoint(first);
  SmallVector<Value> offsets, ends;
  auto getHighestEnd = [&](ArrayRef<size_t> positions) {
    Value highest = constant(0);
    for (size_t position : positions)
      highest = b.createOrFold<arith::MaxUIOp>(ends[position], highest);
    return highest;
  };
  for (auto [buffer, member] : llvm::zip_equal(packing.buffers, members)) {
    offsets.push_back(getHighestEnd(buffer.below));
    ends.push_back(getEnd(offsets.back(), member.alloc));
  }
  Value workspace = memref::AllocOp::create(
      b, getAsOpFoldResult(ValueRange(toIndex(getHighestEnd(packing.top)))),
      b.getI8Type());
  b.setInsertionPoint(lastFree);
  memref::DeallocOp::create(b, workspace);

  for (auto [member, offset] : llvm::zip_equal(members, offsets)) {
    auto [alloc, free] = member;
    b.setLoc(alloc.getLoc());
    b.setInsertionPoint(alloc);
    alloc.replaceAllUsesWith(memref::ViewOp::create(b, alloc.getType(),
                                                    workspace, toIndex(offset),
                                                    alloc.getDynamicSizes())
                                 .getResult());
    free->erase();
    alloc.erase();
  }
}

bool WorkspacePlanner::run() {
  findLifetimes();
  Packing packing = packBuffers(lifetimes);
  for (const PackedBuffer &buffer : packing.buffers)
    lifetimes[buffer.index].isCandidate = false;
  for (auto [allocation, lifetime] : llvm::zip_equal(allocations, lifetimes))
    if (lifetime.isCandidate)
      remarkMissed(allocation.alloc, kPlanRemarks,
                   "in the workspace it would raise the peak of memory");
  if (packing.buffers.size() < 2)
    return false;
  rewrite(packing);
  return true;
}

namespace {
struct PlanWorkspacePass : tx::impl::PlanWorkspacePassBase<PlanWorkspacePass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.getBody().hasOneBlock() ||
        function.getOps<memref::AllocOp>().empty() ||
        !WorkspacePlanner(function.front()).run())
      markAllAnalysesPreserved();
  }
};
} // namespace
