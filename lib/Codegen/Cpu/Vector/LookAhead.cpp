// Computes the addresses of a loop's gathers for several iterations ahead. The
// way from a grid to an address is longer than the processor can see itself.

#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Tasks/Schedule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPULOOKAHEADPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// The iterations of a batch.
constexpr int64_t kBatch = 16;
/// More tables than this would crowd the first cache.
constexpr size_t kMaxTables = 32;

/// The ops of `body` from which `values` are computed.
static DenseSet<Operation *> findSources(Block &body,
                                         SmallVector<Value> values) {
  DenseSet<Operation *> sources;
  while (!values.empty()) {
    Operation *op = values.pop_back_val().getDefiningOp();
    if (op && op->getBlock() == &body && sources.insert(op).second)
      llvm::append_range(values, op->getOperands());
  }
  return sources;
}

/// The ops that compute the vectors whose lanes become addresses.
static DenseSet<Operation *> findEarlyOps(Block &body) {
  SmallVector<Value> addresses;
  for (auto load : body.getOps<memref::LoadOp>())
    llvm::append_range(addresses, load.getIndices());
  for (auto load : body.getOps<vector::LoadOp>())
    llvm::append_range(addresses, load.getIndices());
  DenseSet<Operation *> sources = findSources(body, addresses);
  SmallVector<Value> offsets;
  for (auto lane : body.getOps<vector::ExtractOp>())
    if (sources.contains(lane))
      offsets.push_back(lane.getSource());
  return findSources(body, offsets);
}

/// Flags and indices have another form in memory, and scalars are cheaper to
/// compute again.
static bool isWorthStoring(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type && type.getElementType().isIntOrFloat() &&
         type.getElementTypeBitWidth() % 32 == 0 &&
         !value.getDefiningOp<vector::BroadcastOp>();
}

/// The results of `early` ops that the rest of the body needs.
static SmallVector<Value> findStored(Block &body,
                                     const DenseSet<Operation *> &early) {
  DenseSet<Operation *> repeated;
  SmallVector<Value> stored;
  for (Operation &op : llvm::reverse(body)) {
    if (!early.contains(&op))
      continue;
    for (Value result : op.getResults()) {
      if (llvm::all_of(result.getUsers(), [&](Operation *user) {
            return early.contains(user) && !repeated.contains(user);
          }))
        continue;
      if (isWorthStoring(result))
        stored.push_back(result);
      else
        repeated.insert(&op);
    }
  }
  return stored;
}

/// Replaces `value` by loads from `table` at `start`. A lane comes straight
/// from memory, which is cheaper than out of a register.
static void readFromTable(Value value, Value table, Value start) {
  for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
    ImplicitLocOpBuilder b(value.getLoc(), use.getOwner());
    auto lane = dyn_cast<vector::ExtractOp>(use.getOwner());
    if (!lane || lane.hasDynamicPosition()) {
      use.set(vector::LoadOp::create(b, cast<VectorType>(value.getType()),
                                     table, start));
      continue;
    }
    Value at = b.createOrFold<arith::AddIOp>(
        start, arith::ConstantIndexOp::create(b, lane.getStaticPosition()[0]));
    lane.replaceAllUsesWith(memref::LoadOp::create(b, table, at).getResult());
  }
}

/// Cuts `loop` into batches. For each, a loop of the early ops fills tables on
/// the stack, from which the rest of the body reads.
static void lookAhead(scf::ForOp loop) {
  Block &body = *loop.getBody();
  DenseSet<Operation *> early = findEarlyOps(body);
  SmallVector<Value> stored = findStored(body, early);
  if (loop.getNumResults() > 0 || stored.empty() ||
      stored.size() > kMaxTables ||
      llvm::any_of(early, [](Operation *op) { return op->getNumRegions(); }))
    return;

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto scale = [&](Value value, int64_t factor) {
    return b.createOrFold<arith::MulIOp>(
        value, arith::ConstantIndexOp::create(b, factor));
  };
  Value step = loop.getStep();
  Value length = scale(step, kBatch);
  auto batches =
      scf::ForOp::create(b, loop.getLowerBound(), loop.getUpperBound(), length);
  b.setInsertionPointToStart(batches.getBody());
  Value begin = batches.getInductionVar();
  Value end = arith::MinSIOp::create(b, arith::AddIOp::create(b, begin, length),
                                     loop.getUpperBound());
  auto ahead = scf::ForOp::create(b, begin, end, step);
  loop->moveAfter(ahead);
  loop.setLowerBound(begin);
  loop.setUpperBound(end);
  auto countSteps = [&](scf::ForOp inner) -> Value {
    b.setInsertionPointToStart(inner.getBody());
    return arith::DivUIOp::create(
        b, arith::SubIOp::create(b, inner.getInductionVar(), begin), step);
  };
  Value read = countSteps(loop);
  Value written = countSteps(ahead);
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), ahead.getInductionVar());
  for (Operation &op : body)
    if (early.contains(&op))
      b.clone(op, mapping);

  for (Value value : stored) {
    auto type = cast<VectorType>(value.getType());
    int64_t lanes = type.getNumElements();
    b.setInsertionPointToStart(&loop->getParentOfType<func::FuncOp>().front());
    Value table = memref::AllocaOp::create(
        b, MemRefType::get(kBatch * lanes, type.getElementType()),
        b.getI64IntegerAttr(kCacheLineBytes));
    b.setInsertionPoint(ahead.getBody()->getTerminator());
    vector::StoreOp::create(b, mapping.lookup(value), table,
                            scale(written, lanes));
    b.setInsertionPointAfterValue(read);
    readFromTable(value, table, scale(read, lanes));
  }
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

namespace {
struct CpuLookAheadPass : tx::impl::CpuLookAheadPassBase<CpuLookAheadPass> {
  void runOnOperation() override {
    SmallVector<scf::ForOp> loops;
    getOperation().walk([&](scf::ForOp loop) {
      if (loop->removeAttr(kLookAheadAttr))
        loops.push_back(loop);
    });
    for (scf::ForOp loop : loops)
      lookAhead(loop);
  }
};
} // namespace
